/* thread.h: one thread of a block.
 *
 * Compiled code hands off from thread to thread by itself, so this layout is part of the ABI. */
#ifndef CUEMU_EXECUTE_FIBERS_THREAD_H
#define CUEMU_EXECUTE_FIBERS_THREAD_H
#include "abi/abi.h"
#include "emu/execute/fibers/fiber.h"

typedef struct {
  uint32_t op, mask, operand, width;
  Taint taint;
  uint64_t value; /* its result replaces it */
} WarpRequest;

typedef struct Thread {
  /* Once the thread has returned, this may be an idle fiber, which starts it again in a later
   * block.
   */
  _Alignas(64) Fiber fiber;
  uint32_t site;        /* where it waits; 0 before its first wait, and after its end */
  uint16_t polls;       /* reads of flags since it last changed memory */
  uint16_t repeats;     /* how many of the last of those were of the address `polled` */
  uint32_t polled_site; /* of the spin that it is in, if any */
  CuemuThread abi;
  WarpRequest request;
  const void *polled;
} Thread;

static inline Thread *current_thread(void) {
  return (Thread *)((char *)cuemu_now.thread - offsetof(Thread, abi));
}

/* Readies a thread that has ended for the next block. */
static inline void thread_reset(Thread *thread) {
  thread->site = thread->polled_site = thread->abi.excused_site = thread->abi.escaped_count = 0;
  thread->polls = thread->repeats = 0;
}

/* `next`, which has no fiber, will run on that of `ended`. */
static inline void thread_pass_stack(Thread *ended, Thread *next) {
  next->abi.stack_limit = ended->abi.stack_limit;
  ended->fiber = NULL;
}

#endif
