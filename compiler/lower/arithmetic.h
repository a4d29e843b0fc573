/* arithmetic.h: the steps of lower_arithmetic that have files of their own. */
#ifndef CUEMU_LOWER_ARITHMETIC_H
#define CUEMU_LOWER_ARITHMETIC_H
#include "compiler/ir/ir.h"

/* arithmetic_integers.c: gives a GPU's result to each integer operation that LLVM leaves undefined
 * for some operands. Running it again changes only the code that has been added since. */
void define_integer_results(Module module);
/* The same, for a module that no pass has folded yet. */
void define_clangs_results(Module module);
/* A division or a remainder with a GPU's result for any operands, at the builder's position. */
Value build_division(LLVMOpcode opcode, Value dividend, Value divisor);
/* arithmetic_overflow.c: makes signed arithmetic wrap. Call it before inlining. */
void make_wrapping(Value instruction);
/* After inlining, takes that back for loop counters and array indices. */
void assume_counters_and_indices_fit(Value function);
/* arithmetic_contraction.c: makes the sums with a product in them round once. */
void contract_sums(Value function);
/* arithmetic_subnormals.c: under -ftz=true, makes the function's float arithmetic take subnormals
 * for zeros.
 */
void flush_subnormals(Value function);
/* Marks the instructions that have no author yet. PTX says for itself whether it flushes. */
typedef enum { BY_CLANG = 1, BY_PTX } Author;
void claim_arithmetic(Value function, Author author);
/* arithmetic_copies.c: the value that a scalar is a copy of, where straight-line code has passed it
 * through local structs and arrays; else the scalar itself. */
Value original_of(Value scalar);

#endif
