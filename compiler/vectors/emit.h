/* emit.h: writing the function that takes one group from a barrier to the next.
 *
 * Each value of the thread's function has a variable there: a scalar if its shape is linear, else a
 * vector. Code runs only while some lane is active, and computes anything at all for the others.
 * Masks are integers, with a bit for each lane. */
#ifndef CUEMU_VECTORS_EMIT_H
#define CUEMU_VECTORS_EMIT_H
#include "compiler/vectors/analysis.h"

typedef struct {
  Analysis *analysis;
  Value function;
  GHashTable *variables; /* by value of the thread's function */
  Value mask;            /* the active lanes */
  GPtrArray *buffers;    /* stack space for indexing vectors; each instruction reuses it */
  unsigned buffers_used;
  Value lane;         /* the number of the current one, within emit_by_lane */
  BasicBlock give_up; /* where a failed check goes; NULL until one needs it */
} Emitter;

/* The current lane, in code that handles the active lanes one at a time. */
typedef struct {
  Value number;
  Value before; /* the jump into the loop over the lanes; NULL if there is no loop */
} Lane;

/* ---- values.c ---- */

static inline Type vector_type(const Emitter *emitter, Type element) {
  return LLVMVectorType(element, emitter->analysis->lanes);
}
static inline Type mask_type(const Emitter *emitter) {
  return LLVMIntTypeInContext(context, emitter->analysis->lanes);
}
static inline BasicBlock add_block(const Emitter *emitter) {
  return LLVMAppendBasicBlockInContext(context, emitter->function, "");
}
static inline void build_in(BasicBlock block) { LLVMPositionBuilderAtEnd(builder, block); }
static inline Value load_variable(Value variable) {
  return LLVMBuildLoad2(builder, LLVMGetAllocatedType(variable), variable, "");
}
Value add_variable(const Emitter *emitter, Type type);
/* The type of the value's variable. */
Type kept_type(const Emitter *emitter, Value value);
void set_value(Emitter *emitter, Value value, Value kept);
/* The value as its variable holds it: lane 0's scalar if its shape is linear, else a vector. */
Value get_value(const Emitter *emitter, Value value);
Value get_vector(const Emitter *emitter, Value value);
Value get_lane(Emitter *emitter, Value value, Lane lane);

Value build_splat(const Emitter *emitter, Value scalar);
/* 0, stride, 2 * stride and so on. */
Value lane_steps(const Emitter *emitter, Type type, int64_t stride);
Value mask_to_vector(const Emitter *emitter, Value mask);
Value vector_to_mask(const Emitter *emitter, Value vector);
Lane first_lane(const Emitter *emitter);
/* Returns stack space for one vector, and stores `vector` there unless it is NULL. */
Value take_buffer(Emitter *emitter, Value vector);
/* Does to `inputs`, scalars or vectors, what the instruction does. */
Value build_like(Value instruction, Value *inputs);

/* Does the instruction for one active lane after another. Returns the results, if there are any. */
typedef Value LaneBuilder(Emitter *emitter, Value instruction, Value *inputs);
Value emit_by_lane(Emitter *emitter, Value instruction, LaneBuilder *build);

/* ---- These return the instruction's value as it is kept, or NULL if it has none ---- */

/* arithmetic.c: anything but phis, barriers and terminators. */
Value vectorise_instruction(Emitter *emitter, Value instruction);
/* memory.c */
Value vectorise_access(Emitter *emitter, Value instruction); /* a load or a store */
/* atomics.c */
Value vectorise_atomic(Emitter *emitter, Value call);
/* warp.c */
Value vectorise_warp_operation(Emitter *emitter, Value call);

/* gathers.c: `pointers` is a vector. Lanes outside the mask give 0. */
Value build_gather(const Emitter *emitter, Type element, Value pointers, Value mask);

#endif
