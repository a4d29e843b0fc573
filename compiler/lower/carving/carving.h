/* carving.h: finding the arrays that a kernel carves from one buffer, as in
 *
 *     float *tile = pool, *weights = pool + 64;
 *
 * Once variables are in registers, `tile` and `pool` are the same value. So each assignment to a
 * pointer variable first gets a label: an offset of 0 bytes that carries the variable's name. Only
 * the labels that start a carved array are kept. compiler/instrument/carved.c follows them. */
#ifndef CUEMU_LOWER_CARVING_H
#define CUEMU_LOWER_CARVING_H
#include "compiler/ir/program.h"

/* On a label. Its value is a variable's number once find_carved_arrays has run. */
#define LABEL_METADATA "cuemu.label"
/* On each function that a kernel which carves may run. */
#define CARVING_TAG "cuemu-carving"

/* labels.c. The first two come before and after inlining. */
void label_pointers(Module module);
void finish_labels(Module module);
static inline uint32_t label_of(Value value) {
  return LLVMIsAGetElementPtrInst(value) ? metadata_of(value, LABEL_METADATA) : 0;
}
static inline Value without_labels(Value value) {
  while (label_of(value)) value = operand(value, 0);
  return value;
}
/* Makes a variable for the label's name, or finds the one that a copy of the label has made. */
uint32_t variable_for_label(Program *program, Value label);

/* find.c: a lowering pass. */
void find_carved_arrays(Program *program);
/* The nearest label that `pointer` was computed from; else the start of the computation. */
Value carved_from(Value pointer);
/* The start of the computation, before all labels. */
Value carved_buffer(Value pointer);

/* uniform.c: whether every thread of a block computes the same value, provided that they all have
 * the same `given`, which may be NULL. A value that changes from one round of a loop to the next
 * does not count as the same. */
bool is_block_uniform(Value value, Value given);

#endif
