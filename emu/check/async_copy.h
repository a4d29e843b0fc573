/* async_copy.h: bytes of shared memory that an asynchronous copy has yet to deliver.
 *
 * The copy itself was made at once. Until it is waited for, any access to its bytes races with it,
 * even one by the same thread or after a barrier. See __cuemu_note_copy in cuemu/primitives.h. */
#ifndef CUEMU_ASYNC_COPY_H
#define CUEMU_ASYNC_COPY_H
#include "emu/check/races/shadow.h"

/* For every access of a block that has copies in flight. */
void copies_check(const Access *access);
void copies_end(Block *block);
void copies_free(Block *block);

#endif
