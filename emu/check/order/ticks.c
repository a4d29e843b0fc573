#include "emu/check/order/ticks.h"
#include "base/os.h"
#include "base/util.h"
#include "emu/memory/address_space.h"

enum {
  SHARE_OF_ADDRESSES = 16, /* the owners take one part in this many of a limited address space */
  FIRST_CHUNK = 1,         /* tick 0 means "long ago" */
  LARGEST_STOCK = 64,
  MANY_OWNERS = (64 << 20) / sizeof(ChunkOwner),
  FORGET_STEP = 1 << 16 /* chunks; a whole number of pages */
};

ChunkOwner *cuemu_chunk_owners;
static atomic_uint next_chunk = FIRST_CHUNK;
static uint32_t chunk_limit, forgotten;

__attribute__((constructor(102))) static void reserve_owners(void) {
  chunk_limit = smaller(TICK_LIMIT / TICKS_PER_CHUNK,
                        os_address_limit() / SHARE_OF_ADDRESSES / sizeof(ChunkOwner));
  cuemu_chunk_owners = address_space_reserve(chunk_limit * sizeof(ChunkOwner), "the checks");
}

static uint32_t take(uint32_t count) {
  uint32_t first = atomic_fetch_add_explicit(&next_chunk, count, memory_order_relaxed);
  if (first + count > chunk_limit)
    emu_fail(
        "too much work to check without a cudaDeviceSynchronize in between: the limit is about "
        "%u million blocks, or %u million barriers and fences, and 'ulimit -v' lowers it. Run it "
        "with --fast",
        chunk_limit / 2000000, chunk_limit / 2000000 * TICKS_PER_CHUNK);
  return first;
}

uint64_t ticks_take_chunk(ChunkStock *stock, uint32_t task, uint32_t actor, uint32_t block) {
  if (stock && stock->next == stock->end) {
    stock->size = smaller(2 * stock->size + 1, LARGEST_STOCK);
    stock->next = take(stock->size);
    stock->end = stock->next + stock->size;
  }
  uint32_t chunk = stock ? stock->next++ : take(1);
  ChunkOwner *owner = &cuemu_chunk_owners[chunk];
  atomic_store_explicit(&owner->task, task, memory_order_relaxed);
  atomic_store_explicit(&owner->actor, actor == NEW_ACTOR ? chunk : actor, memory_order_relaxed);
  atomic_store_explicit(&owner->block, block, memory_order_relaxed);
  atomic_store_explicit(&owner->is_retired, false, memory_order_relaxed);
  /* Another worker finds the owner through a stamp, which is stored without any order. */
  atomic_thread_fence(memory_order_release);
  return (uint64_t)chunk * TICKS_PER_CHUNK;
}

uint64_t ticks_now(void) {
  return (uint64_t)atomic_load_explicit(&next_chunk, memory_order_relaxed) * TICKS_PER_CHUNK;
}

bool ticks_have_owners_to_forget(void) {
  return next_chunk / FORGET_STEP * FORGET_STEP > forgotten;
}

bool ticks_have_many_owners(void) { return next_chunk - forgotten > MANY_OWNERS; }

void ticks_forget_owners(void) {
  uint32_t until = next_chunk / FORGET_STEP * FORGET_STEP;
  if (until <= forgotten) return;
  os_discard(cuemu_chunk_owners + forgotten,
             (size_t)(until - forgotten) * sizeof *cuemu_chunk_owners);
  forgotten = until;
}

bool ticks_running_low(void) { return next_chunk > chunk_limit / 2; }

void ticks_restart(void) {
  next_chunk = FIRST_CHUNK;
  forgotten = 0;
}

void ticks_skip_to(uint64_t tick) { next_chunk = larger(next_chunk, tick / TICKS_PER_CHUNK); }
