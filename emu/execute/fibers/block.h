/* block.h: the threads of one block, taking turns on one worker.
 *
 * A thread runs until it waits or returns, so nothing here needs a lock. Each live thread is either
 * the running one, or in exactly one of its warp's states. A thread that never waits needs no stack
 * of its own, and runs on that of the thread before it. */
#ifndef CUEMU_EXECUTE_FIBERS_BLOCK_H
#define CUEMU_EXECUTE_FIBERS_BLOCK_H
#include "emu/check/check.h"
#include "emu/execute/fibers/thread.h"
#include "emu/execute/tasks/choice.h"
#include "emu/execute/tasks/grid.h"

typedef struct {
  uint32_t live; /* the lanes that have not returned */

  /* The states, each as a mask of lanes. */
  uint32_t ready;
  uint32_t in_turn;   /* could go on, but let the lanes that are behind catch up first */
  uint32_t gathering; /* wait at __activemask for the lanes that are behind */
  uint32_t resting;   /* have yielded, until every other thread has had its turn */
  uint32_t held;      /* would be ready, but the whole warp has yielded */
  uint32_t in_operation, at_barrier, at_named_barrier;

  bool in_step;      /* its lanes have taken turns since the last barrier */
  uint32_t spinning; /* the lanes that are in step, and whose polls look like a spin */
  uint32_t waited;   /* iterations of loops that may be waiting, while in step */
  uint32_t timing;   /* the lanes that have read the clock since the last barrier */
} Warp;

typedef struct {
  uint32_t arrived, site, votes;
  uint16_t ids; /* a bit for each of PTX's barriers that a waiting thread has named */
  bool divergent, warned;
  uint32_t last_arrived, last_votes;
} Barrier;

typedef struct {
  uint32_t arrived, expected, waiting_warps;
  uint32_t voters, votes;
} NamedBarrier;

/* An mbarrier that a thread of the block has waited for; see deadlock_cause.c. */
typedef struct {
  const void *address;
  bool has_passed;        /* some wait has found its phase over */
  unsigned passed_parity; /* of the last such wait */
} AwaitedMbarrier;

typedef struct {
  char *slab;
  size_t slab_size, stride, headroom;
  unsigned used;
} Stacks;

/* A random schedule's settings for one block. */
typedef struct {
  ChoiceStream stream;
  uint32_t period; /* accesses from one switch to the next, on average */
  bool by_priority, has_priorities;
  uint32_t allowance;     /* accesses that may yet interleave in this launch, apart from samples */
  uint32_t steps_left;    /* accesses that may yet interleave before the next barrier */
  uint32_t meetings[256]; /* by site: accesses in this launch that could have begun a burst */
  const Thread *beginner; /* of the last burst, until its next access */
  uint32_t cursor;
  uint16_t priority[MAX_THREADS]; /* ranks, most urgent first */
} RandomOrder;

/* See divergence.h. */
typedef struct {
  uint64_t hash;
  /* Of the lane's last __activemask: its site, and the lanes that came there at another time. */
  uint32_t gathered_at, apart;
  bool always_meets;
} LanePath;

typedef struct {
  bool are_known, has_split; /* since the last barrier */
  LanePath lanes[MAX_THREADS];
} LanePaths;

/* One call of block_run. */
typedef struct {
  uint32_t switches_left; /* until the block yields to its worker */
  int32_t budget;         /* loop iterations that a thread starts its turn with */
  bool slow_path_only;    /* every access and every switch goes through the executor */
  bool is_weak;           /* reads may return older values; see weak_memory.h */
  bool spun, advanced, preempted;
} TimeSlice;

typedef enum { HANDOFF_RETURN, HANDOFF_BARRIER, HANDOFF_WARP } HandoffKind;

/* See handoff.h. */
typedef struct {
  HandoffKind kind;
  uint32_t first; /* the states lag behind for the threads from this rank to the running one */
} Handoff;

/* The bytes of its word that an atomic is meant for; see __cuemu_note_part. */
typedef struct {
  uint32_t offset, size;
  bool only_stores;
} AtomicPart;

/* The bytes that a thread's recursive calls would take on a GPU; see gpu_stack.c. */
typedef struct {
  uint32_t least, likely;
  uint32_t overflow_site; /* where `likely` has passed the limit, until that is reported */
} GpuStack;

typedef struct Block {
  Grid *grid;
  CheckedBlock *checked; /* NULL until this Block first serves a checked launch */
  uint32_t thread_count, warp_count, live;
  uint32_t current_warp;
  TimeSlice slice;
  Handoff handoff;
  Barrier barrier;
  uint64_t first_time; /* that a thread has read since the last barrier, or 0 */
  Warp warps[MAX_WARPS];

  uint64_t rank;
  uint64_t launch;       /* the number of the last block's launch, plus 1 */
  uint64_t blocks_begun; /* in that launch */
  uint64_t grid_rounds;  /* how often it has arrived at the grid's barrier */
  Region segment;
  Fiber worker;
  bool tells_outcomes;      /* an observer wants to hear of branches and atomics */
  struct StepLog *step_log; /* an observer's, or NULL */
  struct Share *share;
  PrintBuffer printed;
  NamedBarrier named[NAMED_BARRIERS];
  uint32_t mbarrier_count;
  AwaitedMbarrier mbarriers[64];
  AtomicPart noted_part;
  CuemuDim shape; /* that the threads' indices are set for */
  Stacks stacks;
  RandomOrder random;
  Thread threads[MAX_THREADS + 4]; /* a handoff prefetches a few threads ahead */
  GpuStack gpu_stacks[MAX_THREADS];
  LanePaths paths;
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
static inline const CuemuSite *block_site(const Block *block, uint32_t site) {
  return &block->grid->launch.module->sites[site];
}

static inline Place place_in_block(const Block *block, const Thread *thread, uint32_t site,
                                   const char *access) {
  return place_of_thread(&block->grid->task.record, block->rank, &thread->abi, site, access);
}
/* Where the running thread has called the primitive that is being carried out. */
static inline Place place_of_caller(const char *access) {
  return place_in_block(current_block, current_thread(), cuemu_now.site, access);
}

/* A Block is reused for one block after another. */
Block *block_new(void);
void block_free(Block *block);
void block_begin(Block *block, Grid *grid, uint64_t rank);
/* Returns true once every thread has ended; false if the block has yielded. */
bool block_run(Block *block);
void block_end(Block *block);
/* Decides anew whether the running block may use the fast paths. Call it when the deadlock watch
 * or a random schedule starts or stops wanting to see every access. */
void block_choose_paths(Block *block);

/* Lets other threads run. The caller has put the running thread into one of the states. */
void thread_wait(Block *block, Thread *thread);
/* The same, when the threads after it are likely to do as it did. */
void thread_wait_and_hand_off(Block *block, Thread *thread, HandoffKind kind);
/* Ends the whole launch, from device code. */
_Noreturn void grid_abandon(Block *block);

/* stacks.c */
void stacks_prepare(Stacks *stacks, const Grid *grid);
void stacks_destroy(Stacks *stacks);

/* barrier.c and warp.c: the waiting threads no longer wait for one that has returned. */
void barrier_after_exit(Block *block);
void warp_after_exit(Block *block, Warp *warp);
/* Lets lanes go that wait for others in vain, with a finding. False if there are none. */
bool warps_break_stalemate(Block *block);

#endif
