/* fiber.h: switching between stacks on one worker. A fiber never moves to another worker. */
#ifndef CUEMU_FIBER_H
#define CUEMU_FIBER_H

/* A suspended fiber is its stack pointer; its callee-saved registers lie just above. */
typedef struct FiberFrame *Fiber;

/* A fiber that will call `body`, which must not return, on the stack that ends at `top`. */
Fiber fiber_new(char *top, void (*body)(void));
/* Suspends the caller into `*from`, and resumes `to`. */
void fiber_switch(Fiber *from, Fiber to);

#endif
