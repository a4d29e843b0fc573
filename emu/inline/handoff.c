/* Switching from one thread to the next without the scheduler. See emu/execute/fibers/handoff.h. */
#include "emu/execute/fibers/handoff.h"
#include "emu/inline/hooks.h"

HOOK static inline void switch_to(Fiber *from, Fiber to) {
#if defined(__x86_64__)
  /* As cuemu_switch, but the compiler saves only the registers that are in use. The frame fits the
   * red zone. */
  __asm__ volatile("lea 1f(%%rip), %%rax; mov %%rax, -8(%%rsp); mov %%rbp, -16(%%rsp)\n"
                   "lea -56(%%rsp), %%rax; mov %%rax, (%%rdi); lea 56(%%rsi), %%rsp\n"
                   "mov (%%rsi), %%r15; mov 8(%%rsi), %%r14; mov 16(%%rsi), %%r13\n"
                   "mov 24(%%rsi), %%r12; mov 32(%%rsi), %%rbx; mov 40(%%rsi), %%rbp\n"
                   "jmp *48(%%rsi)\n"
                   "1:"
                   : "+D"(from), "+S"(to)
                   :
                   : "memory", "cc", "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12",
                     "r13", "r14", "r15", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6",
                     "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15",
                     "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23",
                     "xmm24", "xmm25", "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31", "k0",
                     "k1", "k2", "k3", "k4", "k5", "k6", "k7");
#else
  cuemu_switch(from, to);
#endif
}

static inline bool may_hand_off(uint32_t site) {
  if (RARELY(cuemu_now.handoff_site != site) ||
      RARELY(cuemu_now.thread == cuemu_now.handoff_last)) {
    ASIDE;
    return false;
  }
  return true;
}

static inline void step_to(Thread *next) {
  cuemu_now.thread = &next->abi;
  cuemu_now.stamp += (Stamp)1 << STAMP_THREAD_SHIFT;
  cuemu_now.budget = cuemu_now.full_budget;
}

/* The stacks of a whole block fit neither the first cache nor its TLB. */
static inline void warm_up(const Thread *later) {
  uintptr_t frame = (uintptr_t)later->fiber;
  __builtin_prefetch((const char *)frame + 32);
  __builtin_prefetch((const char *)frame + 96);
  __builtin_prefetch((const char *)frame + 160);
  __builtin_prefetch(later + 2);
}

/* False if the scheduler has to do it. */
HOOK static inline bool wait_and_hand_off(Thread *thread, uint32_t site) {
  if (!may_hand_off(site)) return false;
  Fiber next = thread[1].fiber;
  if (RARELY(!next)) return false;
  thread->site = site;
  step_to(thread + 1);
  warm_up(thread + 2);
  switch_to(&thread->fiber, next);
  return true;
}

HOOK void hook_barrier(uint32_t site) {
  if (wait_and_hand_off(current_thread(), site)) return;
  cuemu_now.site = site;
  __cuemu_barrier(CUEMU_BARRIER_SYNC, 0);
}

HOOK uint64_t hook_warp(uint32_t op, uint32_t mask, uint64_t value, uint32_t operand,
                        uint32_t width, Taint taint, uint32_t site) {
  Thread *thread = current_thread();
  thread->request = (WarpRequest){op, mask, operand, width, taint, value};
  if (RARELY(mask != cuemu_now.handoff_mask) || !wait_and_hand_off(thread, site))
    cuemu_warp_request(site);
  return current_thread()->request.value;
}

HOOK Taint hook_warp_taint(void) { return current_thread()->request.taint; }

/* At the end of a kernel. Returns true if it should start over, as another thread. */
HOOK bool hook_next_thread(void) {
  if (!may_hand_off(HANDOFF_RETURN_SITE)) return false;
  Thread *thread = current_thread();
  Fiber next = thread[1].fiber;
  thread_reset(thread);
  step_to(thread + 1);
  if (next) {
    warm_up(thread + 2);
    switch_to(&thread->fiber, next);
  } else {
    thread_pass_stack(thread, thread + 1);
  }
  return true;
}
