/* late_copies.h: asynchronous copies that happen at any time up to their wait.
 *
 * The executor makes each copy at once, and the checker knows which bytes are still in flight. A
 * read of those may find that the copy has not landed, and get the bytes from before it. A
 * store to them may be overwritten when it lands. Each granule lands by itself, and stays landed.
 *
 * A bulk store may read each granule of its source late. A store to that granule then reaches the
 * destination too. */
#ifndef CUEMU_EXECUTE_WEAK_LATE_COPIES_H
#define CUEMU_EXECUTE_WEAK_LATE_COPIES_H
#include "emu/check/races/access.h"
#include "emu/execute/tasks/choice.h"
#include "emu/execute/weak/stores.h"

/* If the store is a part of such a copy, remembers the bytes from before it and returns true. */
bool late_copy_write(const Access *access, const char *before);
/* For a read of bytes in flight. Returns true if it has put some from before the copy in `bytes`.
 */
bool late_copy_read(const Access *access, char *bytes, ChoiceStream *stream);
/* The same for a bulk store's own read, and the stores that no proxy fence has shown it. */
bool late_copy_misses_stores(const Access *access, char *bytes, ChoiceStream *stream);
/* For a plain store. Returns true if it comes before a copy in flight, whose bytes memory keeps. */
bool late_copy_overtaken(const Access *access, ChoiceStream *stream);
/* For a plain store that memory will keep. Passes it on to bulk stores that read it late. */
void late_copy_pass_on(const Access *access, ChoiceStream *stream);

#endif
