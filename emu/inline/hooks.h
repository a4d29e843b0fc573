/* hooks.h: the files of this folder become bitcode, which the compiler links into the programs that
 * it builds. They hold the common cases; everything else calls the machine. */
#ifndef CUEMU_HOOKS_H
#define CUEMU_HOOKS_H
#include "abi/abi.h"

#define HOOK __attribute__((always_inline))
/* The compiler decides whether to inline these: it does unless the program is large or has -G. */
#define ACCESS_HOOK
#define UNUSED __attribute__((unused))
#define RARELY(condition) __builtin_expect(!!(condition), 0)
#define MOSTLY(condition) __builtin_expect_with_probability(!!(condition), 1, 0.9)
/* In a rare branch, this keeps the optimiser from doing its work on the usual path too. */
#define ASIDE __asm__ volatile("")
#define USUALLY(condition) __builtin_expect(!!(condition), 1)

#endif
