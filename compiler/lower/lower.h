/* lower.h: the passes that turn clang's NVPTX module into the form that program.h describes.
 *
 * None of them moves, merges or removes an access to memory that other threads can see. */
#ifndef CUEMU_LOWER_H
#define CUEMU_LOWER_H
#include "compiler/ir/program.h"

/* Runs those below, in order. */
void lower(Program *program);

void find_kernels(Program *program);
void retarget(Program *program);
void inline_and_promote(Program *program);
void lower_assembly(Program *program);
void lower_calls(Program *program);
void apply_library_rules(Program *program);
void lower_cas_loads(Program *program);
void note_widened_atomics(Program *program);
void split_aggregate_accesses(Program *program);
void describe_function_pointers(Program *program);
void lower_variables(Program *program);
void sign_shared_indices(Program *program);
void lay_out_shared_memory(Program *program);
void number_sites(Program *program);

/* A part of lower_calls. Replaces an atomic instruction by a primitive; returns false for any
 * other. */
bool lower_atomic(Value instruction);

/* widened.c, a part of inline_and_promote. Has the functions inlined that get a pointer which was
 * rounded down to a word, even under -G, so that note_widened_atomics can see their atomics. */
void inline_widened_atomics(Value function);

/* stringified.c, a part of inline_and_promote. */
void restore_stringified_operands(Module module);

#endif
