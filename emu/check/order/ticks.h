/* ticks.h: the time in stamps.
 *
 * Ticks come from one counter, in chunks. A block, a copy or an interval of host code takes a chunk
 * at its start, and more as it needs them. Each chunk has an owner, so the tick in a stamp also
 * tells which task and block made the access. */
#ifndef CUEMU_TICKS_H
#define CUEMU_TICKS_H
#include "abi/abi.h"
#include <stdatomic.h>

enum { TICKS_PER_CHUNK = 16, HOST_ACTOR = 0 };
#define TICK_LIMIT ((uint64_t)1 << 33)

typedef struct {
  atomic_uint task;
  atomic_uint actor; /* the block's first chunk, which names it within the whole run */
  atomic_uint block; /* its rank in the grid */
  /* The block has ended, and it released nothing to other blocks after this chunk began. So no
   * access in the same launch can ever be ordered after one that has a tick from this chunk. */
  atomic_bool is_retired;
} ChunkOwner;

/* Chunks that were taken in advance, so that workers do not fight over the counter. Zero is empty.
 */
typedef struct {
  uint32_t next, end, size;
} ChunkStock;

extern ChunkOwner *cuemu_chunk_owners;

static inline ChunkOwner *tick_owner(uint64_t tick) {
  return &cuemu_chunk_owners[tick / TICKS_PER_CHUNK];
}
static inline uint64_t stamp_tick(Stamp stamp) {
  return stamp >> STAMP_TICK_SHIFT & (TICK_LIMIT - 1);
}
static inline uint32_t stamp_thread(Stamp stamp) { return stamp >> STAMP_THREAD_SHIFT & 1023; }
static inline uint32_t stamp_site(Stamp stamp) { return stamp & (CUEMU_MAX_SITES - 1); }
static inline Stamp tick_stamp(uint64_t tick) { return tick << STAMP_TICK_SHIFT; }

#define NEW_ACTOR UINT32_MAX
/* Returns the chunk's first tick. `stock` may be NULL. */
uint64_t ticks_take_chunk(ChunkStock *stock, uint32_t task, uint32_t actor, uint32_t block);
/* No tick that is handed out from now on is smaller, if stocks are emptied first. */
uint64_t ticks_now(void);

/* Whether ticks_forget_owners would forget any, and whether they take enough memory to matter. */
bool ticks_have_owners_to_forget(void);
bool ticks_have_many_owners(void);

/* Call these only while nothing runs, and all earlier work is ordered before all later work. */
void ticks_forget_owners(void);
bool ticks_running_low(void);
void ticks_restart(void);

/* For tests: skips ahead. */
void ticks_skip_to(uint64_t tick);

#endif
