/* flags.h: what the run has done with the volatile variables that threads branch on.
 *
 * They are told apart by a hash of the address. A collision can only turn an error into a warning.
 */
#ifndef CUEMU_FLAGS_H
#define CUEMU_FLAGS_H
#include "emu/check/order/block_order.h"

void flag_note_access(ThreadOrder *thread, const void *address);
void flag_note_fence(const ThreadOrder *thread);
bool flag_is_polled(const void *address);
/* Whether some thread ran a fence before it used the flag, or as the next thing after. */
bool flag_is_fenced(const void *address);

#endif
