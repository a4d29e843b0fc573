/* Atomics, for one lane after another. */
#include "compiler/vectors/emit.h"

static Value is_own(const Emitter *emitter, Value call) {
  return LLVMConstInt(I1, own_memory(emitter->analysis, operand(call, 0)) != NULL, false);
}

static Value build_atomic(Emitter *emitter, Value call, Value *inputs) {
  if (adds_to_sums(emitter->analysis, call))
    return HOOK_CALL("hook_fast_add_to_sums", LLVMGetParam(emitter->function, 0), inputs[0],
                     inputs[1], inputs[3]);
  return HOOK_CALL("hook_fast_atomic", inputs[0], inputs[1], inputs[2], inputs[3],
                   is_own(emitter, call));
}

static void emit_total(Emitter *emitter, Value call) {
  Type type = vector_type(
      emitter, LLVMIntTypeInContext(context, 8 * CUEMU_ATOMIC_BYTES(constant_operand(call, 3))));
  Value values = LLVMBuildTruncOrBitCast(builder, get_vector(emitter, operand(call, 1)), type, "");
  values = LLVMBuildSelect(builder, mask_to_vector(emitter, emitter->mask), values,
                           LLVMConstNull(type), "");
  Value total = build_intrinsic("llvm.vector.reduce.add", VALUES(values), &type, 1);
  build_atomic(emitter, call,
               (Value[]){get_value(emitter, operand(call, 0)),
                         LLVMBuildZExtOrBitCast(builder, total, I64, ""), i64(0),
                         operand(call, 3)});
}

Value vectorise_atomic(Emitter *emitter, Value call) {
  Value pointer = operand(call, 0), how = operand(call, 3);
  if (!is_uniform(emitter->analysis, pointer) || !LLVMIsAConstantInt(how))
    return emit_by_lane(emitter, call, build_atomic);
  if (is_unused_addition(call)) {
    emit_total(emitter, call);
    return NULL;
  }
  Value results = take_buffer(emitter, NULL);
  Value values = take_buffer(emitter, get_vector(emitter, operand(call, 1)));
  Value expected = take_buffer(emitter, get_vector(emitter, operand(call, 2)));
  HOOK_CALL("hook_fast_atomic_together", get_value(emitter, pointer), values, expected, how,
            emitter->mask, results, is_own(emitter, call));
  Value all = LLVMBuildLoad2(builder, vector_type(emitter, I64), results, "");
  LLVMSetAlignment(all, sizeof(uint64_t));
  return all;
}
