/* fiber.h: switching between stacks on one worker. A fiber never moves to another worker. */
#ifndef CUEMU_FIBER_H
#define CUEMU_FIBER_H
#include <stddef.h>

#ifdef __has_feature
#define FIBER_FEATURE(name) __has_feature(name)
#else
#define FIBER_FEATURE(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || FIBER_FEATURE(address_sanitizer)
#define FIBERS_FOR_ASAN
#elif defined(__SANITIZE_THREAD__) || FIBER_FEATURE(thread_sanitizer)
#define FIBERS_FOR_TSAN
#endif
/* Whether a sanitizer has to hear of each switch, so that only fiber_switch may make one. */
#if defined(FIBERS_FOR_ASAN) || defined(FIBERS_FOR_TSAN)
#define FIBERS_ARE_ANNOUNCED 1
#else
#define FIBERS_ARE_ANNOUNCED 0
#endif

/* A suspended fiber is its stack pointer; its callee-saved registers lie just above. */
typedef struct FiberFrame *Fiber;

/* The bare switch, which compiled code uses too. */
void cuemu_switch(Fiber *from, Fiber to);

/* A fiber that will call `body`, which must not return. The stack's ends are multiples of 16. */
Fiber fiber_new(char *stack, size_t size, void (*body)(void));
/* Suspends the caller into `*from`, and resumes `to`. */
#if FIBERS_ARE_ANNOUNCED
void fiber_switch(Fiber *from, Fiber to);
#else
#define fiber_switch cuemu_switch
#endif
/* Ends the calling fiber, and resumes `to`. */
_Noreturn void fiber_exit(Fiber to);
/* Ends a suspended fiber, before its stack is used again. */
void fiber_drop(Fiber fiber);

#endif
