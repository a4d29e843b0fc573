/* thread.h: one thread of a block. Compiled code passes from thread to thread by itself, so raise
 * CUEMU_ABI_VERSION with any change here. */
#ifndef CUEMU_THREAD_H
#define CUEMU_THREAD_H
#include "abi/abi.h"
#include "emu/check/order/clock.h"
#include "emu/execute/fibers/fiber.h"

enum { MAX_STRAYS = 8 };

/* What is known to have happened before. `weak` adds what is ordered only by an idiom that GPUs
 * honour and the memory model does not. */
typedef struct {
  Clock *sure, *weak;
} Knowledge;

/* How far a fence or an atomic reaches. */
enum { REACH_BLOCK, REACH_WIDE, REACHES };

typedef struct {
  uint32_t op, mask, operand, width;
  Taint taint;
  uint64_t value; /* its result replaces it */
} WarpRequest;

typedef struct {
  const char *pointer, *origin;
} Stray;

typedef struct Thread {
  /* Once it has returned, this may be an idle fiber, which will start it again in a later block. */
  _Alignas(64) Fiber fiber;
  uint32_t site;           /* where it waits; 0 before its first wait, and after its end */
  uint16_t polls, repeats; /* signs of spinning */
  uint32_t polled_site;    /* of the spin that it is in, if any */
  uint32_t excused_site;   /* its address is known to be bad, so a fault there is no news */
  uint32_t stray_count;
  CuemuThread abi;
  WarpRequest request;
  const void *polled;
  const void *flag; /* the volatile flag that it used last in this launch */
  uint64_t last_release;
  Knowledge known, released[REACHES], pending[REACHES];
  Stray strays[MAX_STRAYS];
} Thread;

static inline Thread *current_thread(void) {
  return (Thread *)((char *)cuemu_now.thread - offsetof(Thread, abi));
}

/* Readies a thread that has ended for the next block. */
static inline void thread_reset(Thread *thread) {
  thread->site = thread->polled_site = thread->excused_site = thread->stray_count = 0;
  thread->polls = thread->repeats = 0;
}

/* `next`, which has no fiber, will run on that of `ended`. */
static inline void thread_pass_stack(Thread *ended, Thread *next) {
  next->abi.stack_limit = ended->abi.stack_limit;
  ended->fiber = NULL;
}

#endif
