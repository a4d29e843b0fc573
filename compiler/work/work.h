/* work.h: estimates what a GPU would execute, for --counters. See abi/work.h. */
#ifndef CUEMU_WORK_WORK_H
#define CUEMU_WORK_WORK_H
#include "compiler/ir/program.h"

/* A lowering pass, which changes no code. It has to see math functions as calls, and sums with
 * their products fused. It fills in `program->works`, and marks each branch and function. */
void estimate_work(Program *program);
/* These give sites to a function's entry, and to the outcomes of an instruction that is a branch.
 */
void number_entry(Program *program, Value function);
void number_outcomes(Program *program, Value instruction);
/* Makes the function call `hook` with each of those sites that a thread passes, or with 0. */
void announce_outcomes(const Program *program, Value function, const char *hook);

#endif
