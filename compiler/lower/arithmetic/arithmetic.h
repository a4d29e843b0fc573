/* arithmetic.h: the steps of lower_arithmetic that have files of their own. */
#ifndef CUEMU_LOWER_ARITHMETIC_H
#define CUEMU_LOWER_ARITHMETIC_H
#include "compiler/ir/program.h"

/* The lowering pass. The functions below are its steps. */
void lower_arithmetic(Program *program);

/* arithmetic_integers.c: gives a GPU's result to each integer operation that LLVM leaves undefined
 * for some operands. Running it again changes only the code that has been added since. */
void define_integer_results(Module module);
/* The same, for a module that no pass has folded yet. */
void define_clangs_results(Module module);

/* arithmetic_overflow.c: makes signed arithmetic wrap. Call it before inlining. */
void make_wrapping(Value instruction);
/* After inlining, takes that back for loop counters and array indices. */
void assume_counters_and_indices_fit(Value function);
/* arithmetic_subnormals.c: under -ftz=true, makes the function's float arithmetic take subnormals
 * for zeros.
 */
void flush_subnormals(Value function);
#endif
