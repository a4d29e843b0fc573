#include "emu/fiber.h"
#include <stdint.h>

#if defined(__x86_64__)

struct FiberFrame {
  uintptr_t r15, r14, r13, r12, rbx, rbp;
  void (*resume_at)(void);
  uintptr_t no_caller; /* ends backtraces, and aligns the stack as after a call */
};

__asm__(".text\n"
        ".globl fiber_switch\n"
        ".hidden fiber_switch\n"
        ".type fiber_switch, @function\n"
        ".p2align 4\n"
        "fiber_switch:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi)\n"
        "  mov %rsi, %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  ret\n"
        ".size fiber_switch, . - fiber_switch\n");

Fiber fiber_new(char *top, void (*body)(void)) {
  Fiber fiber = (Fiber)top - 1;
  *fiber = (struct FiberFrame){.resume_at = body};
  return fiber;
}

#else
#error "cuemu's fibers are not ported to this processor"
#endif
