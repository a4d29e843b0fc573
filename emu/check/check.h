/* check.h: what an executor tells the checker.
 *
 * The checker sees accesses and synchronisation, by launch, block and thread. It carries out none
 * of them, and does not know how threads are run. The executor gives each block that it runs a
 * CheckedBlock, resumes it before the block's threads run, and keeps `cuemu_now.thread` pointing at
 * the running thread. Functions without a CheckedBlock are about that thread. */
#ifndef CUEMU_CHECK_CHECK_H
#define CUEMU_CHECK_CHECK_H
#include "emu/check/races/access.h"
#include "emu/memory/launch.h"

typedef struct CheckedBlock CheckedBlock;

typedef struct {
  const char *start;
  uint64_t size;
} Span;

/* What stays the same for all the blocks of one launch that use one CheckedBlock. */
typedef struct {
  TaskOrder *task;
  const Launch *launch;
  uint64_t number; /* no other launch has it */
  const char *parameters;
  Region *segment;
  Span stacks;      /* where the local variables of all its threads lie */
  bool is_observed; /* every occurrence of a finding has to reach the listeners */

  /* The two questions that the checker may ask the executor. Answering "all" and "no" is always
   * right, and only makes the checks slower. */
  void *executor;
  /* Which threads of a warp may still run before the block's next barrier. */
  uint32_t (*unstopped_threads)(void *executor, uint32_t warp);
  /* Whether nothing else can ever be unordered with this launch. */
  bool (*is_alone)(void *executor);
} CheckedLaunch;

/* ---- The life of a block. One CheckedBlock serves many, one after another. ---- */

CheckedBlock *check_new(void);
void check_free(CheckedBlock *block);
void check_begin_launch(CheckedBlock *block, const CheckedLaunch *launch);
void check_begin_block(CheckedBlock *block, uint64_t rank);
/* Just before check_end_block, unless the block was cut short. */
void check_threads_returned(CheckedBlock *block);
void check_end_block(CheckedBlock *block);
/* After the last block of the launch has ended, on any worker. */
void check_end_launch(const TaskOrder *task);

/* With `slow_path_only`, compiled code leaves every access to the executor. */
void check_resume(CheckedBlock *block, bool slow_path_only);
void check_suspend(void);

static inline void check_switch_to(const CuemuThread *thread) {
  cuemu_now.stamp = cuemu_now.tick_stamp | (Stamp)thread->rank << STAMP_THREAD_SHIFT;
}

void check_note_pause(void);
/* The thread is about to let others run, although it has not reached a barrier of the block. */
static inline void check_thread_pauses(void) {
  if (cuemu_now.given_tag) check_note_pause();
}

/* Call this only while nothing runs. It keeps what a later task may race with, and returns whether
 * check_forget_history would lose any of that. */
bool check_condense_history(void);
/* Call this only while nothing runs, and all work so far is ordered before all work to come. */
void check_forget_history(void);
/* Some writes to global memory went unseen or undone, so "never written" means nothing any more. */
void check_distrust_global_memory(void);

/* The arrays that the block has carved from its shared memory; see carved/carved.h. The list is
 * kept up to date, but only if the launch is observed. */
const struct CarvedArrays *check_carved_arrays(const CheckedBlock *block);

/* ---- Synchronisation ---- */

/* A program's own named barriers come first, then one for each tile of 64 to 1,024 threads. */
enum { PROGRAM_BARRIERS = 16, NAMED_BARRIERS = PROGRAM_BARRIERS + 32 };

void check_block_barrier(uint32_t site);
void check_warp_barrier(uint32_t warp, uint32_t lanes, uint32_t site);
/* The running thread arrives, for its warp. Then the barrier opens for some lanes of each warp. */
void check_named_arrive(unsigned id);
void check_named_open(unsigned id, const uint32_t lanes[MAX_WARPS]);
void check_fence(unsigned scope, unsigned order);
Actor check_running_actor(void);

typedef struct CheckedCluster CheckedCluster;

CheckedCluster *check_cluster_new(void);
/* Once none of its blocks will run again. They stay reachable until then, even if they have ended.
 */
void check_cluster_free(CheckedCluster *cluster);
/* Just after check_begin_block. */
void check_cluster_join(CheckedCluster *cluster, CheckedBlock *block, uint32_t rank);
/* `order` is CUEMU_RELEASE or CUEMU_RELAXED. */
void check_cluster_arrive(unsigned order);
void check_cluster_open(CheckedCluster *cluster);
void check_cluster_pass(void);
/* For a block that is a cluster by itself. Its threads then wait at the block's own barrier. */
void check_lone_arrival(unsigned order, uint32_t site);
void check_lone_wait(uint32_t site);

/* ---- Accesses that the inline fast paths have not accepted ---- */

typedef enum {
  VERDICT_ALLOWED,
  VERDICT_MISALIGNED, /* it can be carried out, but would stop a GPU */
  VERDICT_REFUSED,
  VERDICT_ILLEGAL_ADDRESS /* it is refused, and would stop a GPU */
} Verdict;

/* Finds the object that `origin` points into, and reports an access that has no right to it. */
Verdict check_bounds(const char *address, const char *origin, uint64_t size, uint32_t site,
                     AccessKind kind, Object *object);
/* Describes an access that the thread makes now. */
Access check_describe(const Object *object, const char *address, uint32_t size, uint32_t site,
                      AccessKind kind);

/* For a volatile or atomic access to global memory, hold the address's lock across both the access
 * and one of these three. `taints` has an entry for every 4 bytes. */
void check_read(const Access *access, Taint *taints);
void check_write(Access *access, Taint *taints);
/* Returns the taint of the value that the atomic found. */
Taint check_atomic(const Access *access, const Signal *signal, unsigned op, Taint operand);

/* Whether an asynchronous copy to some of the access's bytes has yet to be waited for. */
bool check_is_being_copied(const Access *access);
/* Whether an asynchronous read of shared memory may miss the last store to this byte of it. */
bool check_lacks_proxy_fence(const Access *read, const char *address);
/* Where a bulk store that may have yet to read this byte of shared memory puts it; or NULL. */
char *check_pending_destination(const char *source);
/* That store has read the 16 aligned bytes around this one, though it has not been waited for. */
void check_source_is_read(const char *source);

/* As cuemu_try_read, for an atomic that writes. If it returns true, carry the atomic out, and then
 * call check_signal. */
bool check_try_update(const char *address, const char *origin, uint32_t size, uint32_t site);
void check_signal(const Signal *signal);
/* False if check_signal would do nothing for an atomic at `site` that has this order. */
bool check_needs_signal(uint32_t site, unsigned order);

/* The value of a read that was refused. */
void check_poison(CuemuScratch *value, uint32_t size);
/* The taint of what the thread got by a shuffle at `site` from a lane that took no part. If
 * that lane `stayed_apart`, it is missing only because the mask came from __activemask. */
Taint check_absent_lane(const CuemuThread *thread, uint32_t site, uint32_t lane, bool stayed_apart);
/* True for the taint of a local variable that was never set. Using one is only a warning. */
bool taint_is_of_local(Taint taint);
/* Whether an access to shared memory that was just made gave its bytes a value. An atomic that
 * builds on what nothing has written does not. */
bool access_initialises(const Access *access);

#endif
