#include "emu/execute/fibers/fiber.h"
#include <stdint.h>
#include <stdlib.h>

#define SWITCH_ROUTINE(code)                                                                       \
  __asm__(".pushsection .text; .globl cuemu_switch; .type cuemu_switch, %function; .p2align 4\n"   \
          "cuemu_switch:\n" code ".size cuemu_switch, . - cuemu_switch; .popsection\n")

#if defined(__x86_64__)

/* emu/inline/handoff.c knows this layout too. */
struct FiberFrame {
  uintptr_t r15, r14, r13, r12, rbx, rbp;
  void (*resume_at)(void);
  uintptr_t no_caller; /* ends backtraces, and aligns the stack as after a call */
};

SWITCH_ROUTINE("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
               "mov %rsp, (%rdi)\n"
               "mov %rsi, %rsp\n"
               "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
               "ret\n");

static struct FiberFrame first_frame(void (*body)(void)) {
  return (struct FiberFrame){.resume_at = body};
}

#elif defined(__aarch64__)

struct FiberFrame {
  void (*x19)(void);
  uintptr_t x20, x21, x22, x23, x24, x25, x26, x27, x28, x29;
  void (*resume_at)(void);
  double d8_to_d15[8];
};

/* A link register of 0 ends backtraces. A jump through x16 may land on a function's entry, even
 * where branch targets are enforced. */
void cuemu_fiber_start(void);
SWITCH_ROUTINE("stp x19, x20, [sp, -160]!; stp x21, x22, [sp, 16]; stp x23, x24, [sp, 32]\n"
               "stp x25, x26, [sp, 48]; stp x27, x28, [sp, 64]; stp x29, x30, [sp, 80]\n"
               "stp d8, d9, [sp, 96]; stp d10, d11, [sp, 112]\n"
               "stp d12, d13, [sp, 128]; stp d14, d15, [sp, 144]\n"
               "mov x2, sp; str x2, [x0]\n"
               "mov sp, x1\n"
               "ldp d8, d9, [sp, 96]; ldp d10, d11, [sp, 112]\n"
               "ldp d12, d13, [sp, 128]; ldp d14, d15, [sp, 144]\n"
               "ldp x25, x26, [sp, 48]; ldp x27, x28, [sp, 64]; ldp x29, x30, [sp, 80]\n"
               "ldp x21, x22, [sp, 16]; ldp x23, x24, [sp, 32]; ldp x19, x20, [sp], 160\n"
               "ret\n"
               ".globl cuemu_fiber_start; .hidden cuemu_fiber_start\n"
               "cuemu_fiber_start: mov x30, 0; mov x16, x19; br x16\n");

static struct FiberFrame first_frame(void (*body)(void)) {
  return (struct FiberFrame){.x19 = body, .resume_at = cuemu_fiber_start};
}

#else
#error "cuemu's fibers are not ported to this processor"
#endif

static Fiber bare_fiber(char *top, void (*body)(void)) {
  Fiber fiber = (Fiber)top - 1;
  *fiber = first_frame(body);
  return fiber;
}

#if !FIBERS_ARE_ANNOUNCED

Fiber fiber_new(char *stack, size_t size, void (*body)(void)) {
  return bare_fiber(stack + size, body);
}

void fiber_exit(Fiber to) {
  Fiber unused;
  cuemu_switch(&unused, to);
  abort();
}

void fiber_drop(Fiber fiber) { (void)fiber; }

#else

/* For a sanitizer's sake, a Fiber points to one of these instead. */
typedef struct {
  Fiber bare;
  void (*body)(void);
  const void *stack;
  size_t size;
  void *state; /* the sanitizer's own */
} Announced;

static _Thread_local Announced *running, *left;
static _Thread_local Announced worker;

#ifdef FIBERS_FOR_ASAN
#include <sanitizer/asan_interface.h>

static void announce_new(Announced *fiber) {
  __asan_unpoison_memory_region(fiber->stack, fiber->size);
}
static void announce_end(Announced *fiber) { (void)fiber; }
/* ASan frees a fiber's fake stack only as it exits, so one that is dropped hands it on. */
static void announce_switch(Announced *from, Announced *to) {
  __sanitizer_start_switch_fiber(&from->state, to->stack, to->size);
}
static void announce_arrival(void) {
  __sanitizer_finish_switch_fiber(running->state, &left->stack, &left->size);
}
#else
#include <sanitizer/tsan_interface.h>

static void announce_new(Announced *fiber) { fiber->state = __tsan_create_fiber(0); }
static void announce_end(Announced *fiber) { __tsan_destroy_fiber(fiber->state); }
__attribute__((always_inline)) static inline void announce_switch(Announced *from, Announced *to) {
  from->state = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(to->state, 0);
}
static void announce_arrival(void) {}
#endif

static _Thread_local struct Spare {
  Announced fiber;
  struct Spare *next;
} *spares;

static void arrive(void) {
  announce_arrival();
  if (left != &worker && !left->body) fiber_drop((Fiber)left);
}

static void start(void) {
  arrive();
  running->body();
}

Fiber fiber_new(char *stack, size_t size, void (*body)(void)) {
  Announced *fiber = spares ? &spares->fiber : calloc(1, sizeof *spares);
  if (!fiber) abort();
  if (spares) spares = spares->next;
  *fiber = (Announced){NULL, body, stack, size, fiber->state};
  announce_new(fiber);
  fiber->bare = bare_fiber(stack + size, start);
  return (Fiber)fiber;
}

void fiber_switch(Fiber *from, Fiber to) {
  Announced *self = left = running ? running : &worker;
  *from = (Fiber)self;
  running = (Announced *)to;
  announce_switch(self, running);
  cuemu_switch(&self->bare, running->bare);
  arrive();
}

void fiber_exit(Fiber to) {
  Fiber unused;
  running->body = NULL;
  fiber_switch(&unused, to);
  abort();
}

void fiber_drop(Fiber fiber) {
  struct Spare *spare = (struct Spare *)fiber;
  announce_end(&spare->fiber);
  spare->next = spares;
  spares = spare;
}

#endif
