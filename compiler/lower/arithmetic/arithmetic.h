/* arithmetic.h: giving arithmetic the results that a GPU gives. */
#ifndef CUEMU_LOWER_ARITHMETIC_H
#define CUEMU_LOWER_ARITHMETIC_H
#include "compiler/ir/program.h"

/* The lowering pass. The functions below are its steps. */
void fuse_products(Program *program);
void lower_arithmetic(Program *program);

/* integers.c: gives a GPU's result to each integer operation that LLVM leaves undefined for some
 * operands. Running it again changes only the code that has been added since. */
void define_integer_results(Module module);
/* The same, for a module that no pass has folded yet. */
void define_clangs_results(Module module);

/* overflow.c: makes signed arithmetic wrap. Call it before inlining. */
void make_wrapping(Value instruction);
/* After inlining, lets LLVM assume again that loop counters and array indices do not overflow. */
void assume_counters_and_indices_fit(Value function);
/* subnormals.c: under -ftz=true, makes the function's float arithmetic treat subnormals as
 * zeros. */
void flush_subnormals(Value function);
#endif
