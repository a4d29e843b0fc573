#include "emu/check/order/bulk_writes.h"

Stamp bulk_writes_stamp(BulkWrites *writes, BlockOrder *block, Stamp own) {
  if (writes->owner != block->actor) {
    writes->owner = block->actor;
    writes->tick = order_take_chunk(block, NEW_ACTOR);
    writes->actor = writes->tick / TICKS_PER_CHUNK;
    for (uint32_t rank = 0; rank < block->thread_count; rank++) writes->commits[rank].count = 0;
  }
  return (own & ~tick_stamp(TICK_LIMIT - 1)) | tick_stamp(writes->tick);
}

/* The groups from before the block's first write are empty, and older than all others. */
void bulk_writes_commit(BulkWrites *writes, BlockOrder *block, uint32_t rank) {
  if (writes->owner != block->actor) return;
  if (++writes->tick % TICKS_PER_CHUNK == 0) writes->tick = order_take_chunk(block, writes->actor);
  writes->commits[rank].ticks[writes->commits[rank].count++ % REMEMBERED_COMMITS] = writes->tick;
}

void bulk_writes_wait(const BulkWrites *writes, BlockOrder *block, uint32_t rank, uint32_t newest) {
  uint32_t count = writes->commits[rank].count;
  if (writes->owner != block->actor || count <= newest) return;
  uint32_t last = count - 1 - smaller(newest, REMEMBERED_COMMITS - 1);
  History done = {0};
  clock_raise(&done.strong, thread_key(writes->actor, rank),
              writes->commits[rank].ticks[last % REMEMBERED_COMMITS]);
  order_acquire(block, rank, &done);
  history_clear(&done);
}
