/* block.h: the threads of one block, taking turns on one worker.
 *
 * A thread runs until it waits or returns, so nothing here needs a lock. Each live thread is either
 * the running one, or in exactly one of its warp's masks. A thread that never waits borrows the
 * stack of the one before it. */
#ifndef CUEMU_BLOCK_H
#define CUEMU_BLOCK_H
#include "emu/check/order/ticks.h"
#include "emu/execute/fibers/thread.h"
#include "emu/execute/tasks/grid.h"
#include "emu/memory/arena.h"

enum { WARP_SIZE = 32, MAX_THREADS = 1024, MAX_WARPS = 32 };
/* A program's own named barriers come first, then one for each tile of 64 to 1,024 threads. */
enum { PROGRAM_BARRIERS = 16, NAMED_BARRIERS = PROGRAM_BARRIERS + 32 };

typedef struct {
  uint32_t live;
  uint32_t ready;
  uint32_t in_turn;   /* could go on, but let the lanes that are behind catch up first */
  uint32_t gathering; /* at __activemask */
  uint32_t resting;   /* gave way, until everything else has had a go */
  uint32_t spinning;  /* in step, and their polls look like a spin */
  uint32_t held;      /* would be ready, but the whole warp gave way */
  uint32_t waited;    /* iterations of loops that may be waiting, while in step */
  uint32_t in_operation, at_barrier, at_named_barrier;
  bool in_step;    /* its lanes have taken turns since the last barrier */
  uint32_t timing; /* have read the clock since the last barrier */
  uint64_t synced; /* the tick of the last __syncwarp of all its lanes */
} Warp;

typedef struct {
  uint32_t arrived, site, votes;
  bool divergent, warned;
  uint32_t last_arrived, last_votes;
} Barrier;

typedef struct {
  uint32_t arrived, waiting_warps;
  uint32_t voters, votes;
  Knowledge known;
} NamedBarrier;

typedef struct {
  char *slab;
  size_t slab_size, stride, headroom;
  unsigned used;
} Stacks;

/* A random schedule's settings for one block. */
typedef struct {
  uint64_t state;
  uint32_t period; /* accesses from one switch to the next, on average */
  bool by_priority, has_priorities;
  uint32_t allowance;  /* accesses that may yet interleave in this launch, apart from samples */
  uint32_t steps_left; /* accesses that may yet interleave before the next barrier */
  uint32_t cursor;
  uint16_t priority[MAX_THREADS]; /* ranks, most urgent first */
} RandomOrder;

typedef struct {
  const char *start;
  uint64_t size;
} Span;

typedef enum { RELAY_RETURN, RELAY_BARRIER, RELAY_WARP } RelayKind;

typedef struct Block {
  Grid *grid;
  uint32_t thread_count, warp_count, live;
  uint32_t current_warp;
  uint32_t switches_left; /* until the worker gets a look in */
  int32_t budget;         /* loop iterations that a thread starts its turn with */
  bool careful;           /* every access has to go through the machine */
  bool settled;           /* since the last barrier no thread has paused or released anything */
  bool uses_clocks, has_lane_syncs;
  bool alone; /* see task_is_alone */
  uint8_t mark;
  RelayKind relay_kind;
  uint32_t relay_first; /* the masks know nothing of what the relay did from this rank on */
  bool spun, advanced, preempted; /* how the last block_run went */
  Barrier barrier;
  uint64_t first_time; /* that a thread has read since the last barrier, or 0 */
  uint64_t tick, epoch, first_tick, last_fence;
  Warp warps[MAX_WARPS];

  uint64_t rank;
  uint32_t actor;
  ChunkStock *stock;
  uint32_t *open_chunks; /* to be sealed at the end */
  uint32_t open_count, open_capacity;
  Region segment;
  /* By thread and lane: the lane's accesses before this tick are ordered before the thread's. */
  uint64_t (*lane_syncs)[WARP_SIZE];
  Span recent_array;     /* the shared one that a pointer was last traced to */
  uint32_t marked_bytes; /* no mark lies beyond */
  uint64_t launch;       /* the number of the last block's launch, plus 1 */
  uint64_t blocks_begun; /* in that launch */
  const CuemuViewTable *plan;
  Fiber worker;
  struct Share *share;
  PrintBuffer printed;
  struct Copies *copies;
  uint32_t copies_in_flight;
  NamedBarrier named[NAMED_BARRIERS];
  CuemuDim shape; /* that the threads' indices are set for */
  Stacks stacks;
  RandomOrder random;
  Thread threads[MAX_THREADS + 4]; /* a relay looks a little ahead */
} Block;

/* NULL outside device code. */
extern _Thread_local Block *current_block __attribute__((tls_model("initial-exec")));

static inline Warp *warp_of(Block *block, const Thread *thread) {
  return &block->warps[thread->abi.rank / WARP_SIZE];
}
static inline uint32_t lane_bit(const Thread *thread) { return 1U << thread->abi.rank % WARP_SIZE; }
static inline Thread *lanes_of(Block *block, const Warp *warp) {
  return &block->threads[(warp - block->warps) * WARP_SIZE];
}
static inline Stamp block_stamp(const Block *block, const Thread *thread) {
  return tick_stamp(block->tick) | (Stamp)thread->abi.rank << STAMP_THREAD_SHIFT;
}
static inline const CuemuSite *block_site(const Block *block, uint32_t site) {
  return &block->grid->launch.module->sites[site];
}

/* A Block is reused for one block after another. */
Block *block_new(void);
void block_free(Block *block);
void block_begin(Block *block, Grid *grid, uint64_t rank, ChunkStock *stock);
/* Returns true once every thread has ended; false if the block gave way. */
bool block_run(Block *block);
void block_end(Block *block);

/* Brings cuemu_now up to date with the block's ticks and flags. */
void block_publish(Block *block);
/* Returns a tick later than all the block's accesses so far. */
uint64_t block_next_tick(Block *block);
/* Makes all marks in shared memory void. */
void block_renew_mark(Block *block);
/* Some thread is about to pause, or has released its accesses, between two barriers. */
static inline void block_unsettle(Block *block) {
  if (!block->settled) return;
  block->settled = false;
  block_renew_mark(block);
}

/* Lets other threads run. The caller has put the running thread into one of the masks. */
void thread_wait(Block *block, Thread *thread);
/* The same, when the threads after it are likely to do as it did. */
void thread_wait_and_relay(Block *block, Thread *thread, RelayKind kind);
/* Ends the whole launch, from device code. */
_Noreturn void grid_abandon(Block *block);

/* segment.c */
void segment_create(Block *block);
void segment_destroy(Block *block);
void segment_prepare(Block *block);
void segment_clear_marks(Block *block);

/* views.c */
void views_begin_block(Block *block);
void views_publish(const Block *block);

/* stacks.c */
void stacks_prepare(Stacks *stacks, const Grid *grid);
void stacks_destroy(Stacks *stacks);

/* barrier.c and warp.c: the waiting threads no longer wait for one that has returned. */
void barrier_after_exit(Block *block);
void warp_after_exit(Block *block, Warp *warp);
/* Lets lanes go that wait for others in vain, with a finding. False if there are none. */
bool warps_break_stalemate(Block *block);

#endif
