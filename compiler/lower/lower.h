/* lower.h: the passes that turn clang's NVPTX module into the form that program.h describes.
 *
 * None of them moves, merges or removes an access to memory that other threads can see. */
#ifndef CUEMU_LOWER_H
#define CUEMU_LOWER_H
#include "compiler/program.h"

/* Runs those below, in order. */
void lower(Program *program);

void find_kernels(Program *program);
void retarget(Program *program);
void inline_and_promote(Program *program);
void lower_assembly(Program *program);
void lower_calls(Program *program);
void lower_guesses(Program *program);
void lower_arithmetic(Program *program);
void split_aggregate_accesses(Program *program);
void describe_function_pointers(Program *program);
void lower_variables(Program *program);
void sign_shared_indices(Program *program);
void lay_out_shared_memory(Program *program);
void number_sites(Program *program);
void describe_combining(Program *program);
void describe_variables(Program *program);

/* Parts of lower_calls. Each replaces the instruction; lower_atomic returns false if it is not
 * atomic. */
bool lower_atomic(Value instruction);
void lower_inline_assembly(Value call);

#endif
