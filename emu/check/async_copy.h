/* async_copy.h: bytes of shared memory that an asynchronous copy has yet to deliver.
 *
 * The executor has made the copy at once. Until it is waited for, any access to its bytes races
 * with it, even one by the same thread or after a barrier. See __cuemu_note_copy in
 * cuemu/primitives.h. */
#ifndef CUEMU_CHECK_ASYNC_COPY_H
#define CUEMU_CHECK_ASYNC_COPY_H
#include "emu/check/state.h"

/* The stamp of a copy in flight to bytes that the access touches; else 0. */
Stamp copies_find(const CheckedBlock *block, const Access *access);
/* Reports such a copy. */
void copies_check(const CheckedBlock *block, const Access *access);
void copies_end(CheckedBlock *block);
void copies_free(CheckedBlock *block);

#endif
