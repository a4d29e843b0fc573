/* arithmetic.h: the steps of lower_arithmetic that have files of their own. */
#ifndef CUEMU_LOWER_ARITHMETIC_H
#define CUEMU_LOWER_ARITHMETIC_H
#include "compiler/ir/ir.h"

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
