/* proxy_fence.h: ordinary stores that a bulk copy or a wgmma may not see.
 *
 * Those instructions read shared memory through the "async proxy". They are sure to see an ordinary
 * store only if a fence.proxy.async happens after the store and before them. Any thread may run
 * that fence: the writer before a barrier, or the reader after it. For global memory, any
 * fence that the launch has run so far will do, and for a peer's store, any later one by that peer.
 */
#ifndef CUEMU_CHECK_PROXY_FENCE_H
#define CUEMU_CHECK_PROXY_FENCE_H
#include "emu/check/state.h"

/* For a read of whole words of the block's own shared memory, before it is recorded. `reader` names
 * the instruction in the report. */
void proxy_check(CheckedBlock *block, const Access *read, const char *reader);
/* For the source of a bulk copy, which lies within an allocation. */
void proxy_check_global(CheckedBlock *block, const char *source, uint64_t size);
void proxy_end(CheckedBlock *block);
void proxy_free(CheckedBlock *block);

#endif
