/* block_order.h: the time of one block, and what its barriers order.
 *
 * A block has one tick at a time, and each synchronisation advances it. A barrier only records the
 * new tick, so a kernel that has nothing but barriers pays for no vector clocks. A __syncwarp of
 * some lanes keeps a tick for each pair of lanes. Fences and named barriers use vector clocks,
 * whose entries stand for a thread, a warp or a whole block. */
#ifndef CUEMU_CHECK_ORDER_BLOCK_ORDER_H
#define CUEMU_CHECK_ORDER_BLOCK_ORDER_H
#include "base/array.h"
#include "emu/check/order/clock.h"
#include "emu/check/order/task_order.h"
#include "emu/check/order/ticks.h"

/* A fence or an atomic orders for the threads within its scope. Arrays by scope have an entry for
 * each CuemuScope, and what is put in for one scope is put in for the narrower ones too. */
enum { SCOPES = CUEMU_SCOPE_SYSTEM + 1, MAX_CLUSTER_BLOCKS = 16 };

/* The lock that a thread has taken last; see locks.h. */
typedef struct {
  const void *address; /* NULL if it holds none */
  uint64_t free_value; /* what the lock held before */
  uint64_t taken_at;   /* the tick just after */
  uint64_t fenced_at;  /* the tick of the thread's last releasing fence since then, or 0 */
  /* How many scopes, from the narrowest, the thread has acquired for: by now, and before that
   * fence. */
  uint8_t acquired_scopes, scopes_before_fence;
} HeldLock;

typedef struct {
  History acquired;             /* what happens before the thread's next access */
  History released[SCOPES];     /* what its last fence lets a later atomic publish */
  History pending[SCOPES];      /* what its atomics have read, which its next fence acquires */
  uint64_t last_release;        /* the tick of its last fence or __syncwarp */
  const void *flag;             /* the volatile flag that it used last in this launch */
  struct Pattern *last_pattern; /* see signals.c */
  HeldLock lock;
} ThreadOrder;

/* The blocks of one cluster that have begun, by their `actor`. */
typedef struct {
  uint32_t count, actors[MAX_CLUSTER_BLOCKS];
} ClusterOrder;

typedef struct {
  uint32_t site;
  uint64_t tick;
} WarpBarrier;

typedef struct {
  TaskOrder *task;
  uint64_t rank; /* in the grid */
  uint32_t thread_count;
  uint32_t actor;      /* names this block within the whole run */
  uint64_t first_tick; /* no access has this tick, and those of earlier blocks have smaller ones */
  uint64_t epoch;      /* the tick just after the last barrier */
  uint64_t tick, last_fence;
  bool uses_clocks, has_lane_syncs;
  bool has_locked;             /* some thread may hold a lock */
  uint8_t used_scopes;         /* a bit for each scope that a thread may have a history for */
  const ClusterOrder *cluster; /* NULL if the block is a cluster by itself */
  void *patterns;              /* see signals.c */
  Clock *before_fences;        /* see fence_order.h */
  /* Asks the executor which threads of a warp may still run before the block's next barrier. */
  uint32_t (*unstopped_threads)(void *executor, uint32_t warp);
  void *executor;
  ChunkStock stock;
  ARRAY_OF(uint32_t) private_chunks; /* that the block has not released to other blocks */
  uint64_t warp_syncs[MAX_WARPS];    /* the tick of the last __syncwarp of all its lanes */
  /* Where the last barrier of the block and of each warp stands, for explaining a race. */
  uint32_t barrier_site;
  WarpBarrier warp_barriers[MAX_WARPS];
  ThreadOrder threads[MAX_THREADS];
  /* By thread and lane: the lane's accesses before this tick are ordered before the thread's. */
  uint64_t lane_syncs[MAX_THREADS][WARP_SIZE];
} BlockOrder;

/* The entries of a clock, by the `actor` of a block and a rank in it. */
static inline uint64_t thread_key(uint32_t actor, uint32_t rank) {
  return (uint64_t)actor << 11 | rank;
}
static inline uint64_t warp_key(uint32_t actor, uint32_t rank) {
  return thread_key(actor, MAX_THREADS + rank / WARP_SIZE);
}
static inline uint64_t block_key(uint32_t actor) { return thread_key(actor, 2 * MAX_THREADS - 1); }
/* Of the block's accesses, this entry covers only the stores of mbarrier.init. */
static inline uint64_t inits_key(uint32_t actor) { return block_key(actor) - 1; }
/* Beyond the keys of all actors. Its value is a position in that queue, and not a tick. */
static inline uint64_t queue_key(uint32_t slot) { return thread_key(UINT32_MAX, 0) * 2 + slot; }

/* Returns the first tick of a new chunk, for the block itself or for work that it has started. */
uint64_t order_take_chunk(BlockOrder *block, uint32_t actor);
void order_begin_launch(BlockOrder *block, TaskOrder *task, uint32_t thread_count);
/* Returns true if the ticks have started over since the last block, whose stamps are then void. */
bool order_begin_block(BlockOrder *block, uint64_t rank);
void order_end_block(BlockOrder *block);

void order_block_barrier(BlockOrder *block);
void order_warp_barrier(BlockOrder *block, uint32_t warp, uint32_t lanes);
/* Gives the block's later accesses a later tick than those so far, and returns it. */
uint64_t order_next_tick(BlockOrder *block);
/* Adds to `into` what the thread has acquired, and those of the block's accesses before `tick` that
 * it is ordered after. */
void order_history_before(const BlockOrder *block, uint32_t rank, uint64_t tick, History *into);
/* Notes that the thread releases now. Its accesses so far lie before the tick that is returned. */
uint64_t order_release_tick(BlockOrder *block, uint32_t rank);
/* Adds to `into` all that the thread has done or acquired. */
void order_release_into(BlockOrder *block, uint32_t rank, History *into);
void order_acquire(BlockOrder *block, uint32_t rank, const History *history);
/* The narrowest scope that includes both the block and another, given by its `actor`. */
unsigned order_scope_between(const BlockOrder *block, uint32_t actor);

#endif
