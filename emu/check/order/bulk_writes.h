/* bulk_writes.h: what a block's bulk stores write to global memory.
 *
 * Those writes get their ticks from an actor of their own, so nothing in the launch is ordered
 * after them, not even the thread that has issued them. That thread acquires them with a wait that
 * is not only for the reading of their source, and passes them on as it would anything else. */
#ifndef CUEMU_CHECK_ORDER_BULK_WRITES_H
#define CUEMU_CHECK_ORDER_BULK_WRITES_H
#include "emu/check/order/block_order.h"

/* A wait that leaves more groups than this in flight counts as leaving this many. */
enum { REMEMBERED_COMMITS = 16 };

/* All zeros is a valid start. */
typedef struct {
  uint32_t owner, actor; /* the block that they belong to, and the actor of its writes */
  uint64_t tick;
  struct {
    uint32_t count;
    uint64_t ticks[REMEMBERED_COMMITS]; /* just after each, modulo the length */
  } commits[MAX_THREADS];
} BulkWrites;

/* What a write gets in place of the thread's own stamp. */
Stamp bulk_writes_stamp(BulkWrites *writes, BlockOrder *block, Stamp own);
void bulk_writes_commit(BulkWrites *writes, BlockOrder *block, uint32_t rank);
void bulk_writes_wait(const BulkWrites *writes, BlockOrder *block, uint32_t rank, uint32_t newest);

#endif
