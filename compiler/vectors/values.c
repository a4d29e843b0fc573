/* Values as scalars, as vectors, and one lane at a time. */
#include "compiler/vectors/emit.h"

enum { VECTOR_ALIGNMENT = 32, WIDEST_LANE = 16 };

Value add_variable(const Emitter *emitter, Type type) {
  return build_alloca(emitter->function, type,
                      smaller(LLVMABIAlignmentOfType(layout, type), VECTOR_ALIGNMENT), "");
}

Type kept_type(const Emitter *emitter, Value value) {
  Type type = LLVMTypeOf(value);
  return shape_of(emitter->analysis, value).kind == SHAPE_LINEAR ? type
                                                                 : vector_type(emitter, type);
}

static Value variable_of(const Emitter *emitter, Value value) {
  Value variable = g_hash_table_lookup(emitter->variables, value);
  if (variable) return variable;
  variable = add_variable(emitter, kept_type(emitter, value));
  g_hash_table_insert(emitter->variables, value, variable);
  return variable;
}

void set_value(Emitter *emitter, Value value, Value kept) {
  g_assert(LLVMTypeOf(kept) == kept_type(emitter, value));
  LLVMBuildStore(builder, kept, variable_of(emitter, value));
}

Value get_value(const Emitter *emitter, Value value) {
  return LLVMIsAConstant(value) ? value : load_variable(variable_of(emitter, value));
}

Value build_splat(const Emitter *emitter, Value scalar) {
  Value none = LLVMGetPoison(vector_type(emitter, LLVMTypeOf(scalar)));
  return LLVMBuildShuffleVector(builder, LLVMBuildInsertElement(builder, none, scalar, i32(0), ""),
                                none, LLVMConstNull(vector_type(emitter, I32)), "");
}

static Value wrapped_constant(Type type, uint64_t number) {
  return LLVMConstTrunc(LLVMConstInt(LLVMInt128TypeInContext(context), number, false), type);
}

Value lane_steps(const Emitter *emitter, Type type, int64_t stride) {
  Value steps[FAST_MAX_LANES];
  for (uint64_t lane = 0; lane < emitter->analysis->lanes; lane++)
    steps[lane] = wrapped_constant(type, lane * stride);
  return LLVMConstVector(steps, emitter->analysis->lanes);
}

Value get_vector(const Emitter *emitter, Value value) {
  Shape shape = shape_of(emitter->analysis, value);
  Value kept = get_value(emitter, value);
  if (shape.kind != SHAPE_LINEAR) return kept;
  if (!shape.stride) return build_splat(emitter, kept);
  if (is_pointer(value)) return build_offset(kept, lane_steps(emitter, I64, shape.stride));
  return LLVMBuildAdd(builder, build_splat(emitter, kept),
                      lane_steps(emitter, LLVMTypeOf(value), shape.stride), "");
}

/* Shifts each lane's bit of the mask into that lane's sign bit, which is what blends and masked
 * accesses test. A bit cast would be simpler, but LLVM expands it one lane at a time unless the
 * processor has mask registers. */
Value mask_to_vector(const Emitter *emitter, Value mask) {
  if (native_has("avx512bw")) return LLVMBuildBitCast(builder, mask, vector_type(emitter, I1), "");
  Value distances =
      LLVMBuildSub(builder, build_splat(emitter, i32(31)), lane_steps(emitter, I32, 1), "");
  Value signs = LLVMBuildShl(
      builder, build_splat(emitter, LLVMBuildZExtOrBitCast(builder, mask, I32, "")), distances, "");
  return LLVMBuildICmp(builder, LLVMIntSLT, signs, LLVMConstNull(LLVMTypeOf(signs)), "");
}

/* Without the freeze, poison in an idle lane would spread to all. */
Value vector_to_mask(const Emitter *emitter, Value vector) {
  return LLVMBuildBitCast(builder, LLVMBuildFreeze(builder, vector, ""), mask_type(emitter), "");
}

static Value lowest_lane(Value mask) {
  Value number = build_intrinsic("llvm.cttz", VALUES(mask, LLVMConstAllOnes(I1)),
                                 (Type[]){LLVMTypeOf(mask)}, 1);
  return LLVMBuildZExt(builder, number, I64, "");
}

Lane first_lane(const Emitter *emitter) { return (Lane){lowest_lane(emitter->mask), NULL}; }

Value take_buffer(Emitter *emitter, Value vector) {
  if (emitter->buffers_used == emitter->buffers->len) {
    Type type = LLVMArrayType2(I8, (uint64_t)WIDEST_LANE * emitter->analysis->lanes);
    g_ptr_array_add(emitter->buffers, build_alloca(emitter->function, type, VECTOR_ALIGNMENT, ""));
  }
  Value buffer = emitter->buffers->pdata[emitter->buffers_used++];
  if (vector) LLVMSetAlignment(LLVMBuildStore(builder, vector, buffer), VECTOR_ALIGNMENT);
  return buffer;
}

/* A vector in memory packs its elements bit by bit, so odd sizes are widened to whole words. */
static Type buffered_type(Type type) {
  bool is_integer = LLVMGetTypeKind(type) == LLVMIntegerTypeKind;
  return is_integer ? LLVMIntTypeInContext(context, 8 * size_of(type)) : type;
}

static Value buffer_element(Value buffer, Type type, Lane lane) {
  return LLVMBuildGEP2(builder, type, buffer, &lane.number, 1, "");
}

static Value pick_from_vector(Emitter *emitter, Value value, Lane lane) {
  if (!lane.before)
    return LLVMBuildExtractElement(builder, get_value(emitter, value), lane.number, "");
  Type type = buffered_type(LLVMTypeOf(value));
  BasicBlock here = LLVMGetInsertBlock(builder);
  LLVMPositionBuilderBefore(builder, lane.before);
  Value buffer = take_buffer(emitter, LLVMBuildZExtOrBitCast(builder, get_value(emitter, value),
                                                             vector_type(emitter, type), ""));
  build_in(here);
  Value element = LLVMBuildLoad2(builder, type, buffer_element(buffer, type, lane), "");
  return LLVMBuildTruncOrBitCast(builder, element, LLVMTypeOf(value), "");
}

static Value *lane_inputs(Emitter *emitter, Value instruction, Lane lane) {
  Value *inputs = g_new0(Value, input_count(instruction) + 1);
  for (unsigned i = 0; i < input_count(instruction); i++)
    inputs[i] = get_lane(emitter, operand(instruction, i), lane);
  return inputs;
}

Value get_lane(Emitter *emitter, Value value, Lane lane) {
  Shape shape = shape_of(emitter->analysis, value);
  if (shape.kind != SHAPE_LINEAR) {
    bool is_redone = is_redone_by_lane(emitter->analysis, value) ||
                     (!lane.before && varying_term(emitter->analysis, value));
    if (!is_redone) return pick_from_vector(emitter, value, lane);
    g_autofree Value *inputs = lane_inputs(emitter, value, lane);
    return build_like(value, inputs);
  }
  Value base = get_value(emitter, value);
  if (!shape.stride || lane.number == i64(0)) return base;
  Value distance = LLVMBuildMul(builder, lane.number, i64(shape.stride), "");
  if (is_pointer(value)) return build_offset(base, distance);
  return LLVMBuildAdd(builder, base,
                      LLVMBuildTruncOrBitCast(builder, distance, LLVMTypeOf(base), ""), "");
}

static Value build_copy(Value instruction, Value *inputs) {
  Value copy = LLVMInstructionClone(instruction);
  for (unsigned i = 0; i < input_count(instruction); i++) LLVMSetOperand(copy, i, inputs[i]);
  LLVMInsertIntoBuilder(builder, copy);
  if (LLVMIsALoadInst(copy) || LLVMIsAStoreInst(copy)) LLVMSetAlignment(copy, 1);
  if (is_memory_copy(copy) || is_memory_fill(copy)) {
    remove_attribute(copy, 1, "align");
    remove_attribute(copy, 2, "align");
  }
  return copy;
}

/* Arithmetic is built afresh, without promises such as `nsw`: they hold for active lanes only. */
Value build_like(Value instruction, Value *inputs) {
  LLVMOpcode opcode = opcode_of(instruction);
  if (opcode == LLVMOr && LLVMGetIsDisjoint(instruction)) opcode = LLVMAdd;
  /* For active lanes the two extensions agree. Sign extension also keeps lane 0's value linear with
   * theirs if it is idle and negative. */
  if (opcode == LLVMZExt && LLVMGetNNeg(instruction) && LLVMTypeOf(operand(instruction, 0)) == I32)
    opcode = LLVMSExt;
  if (LLVMIsABinaryOperator(instruction))
    return LLVMBuildBinOp(builder, opcode, inputs[0], inputs[1], "");
  if (LLVMIsACastInst(instruction)) {
    Type type = LLVMTypeOf(instruction);
    if (is_kind(inputs[0], LLVMVectorTypeKind))
      type = LLVMVectorType(type, LLVMGetVectorSize(LLVMTypeOf(inputs[0])));
    return LLVMBuildCast(builder, opcode, inputs[0], type, "");
  }
  switch (opcode) {
  case LLVMICmp:
    return LLVMBuildICmp(builder, LLVMGetICmpPredicate(instruction), inputs[0], inputs[1], "");
  case LLVMFCmp:
    return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(instruction), inputs[0], inputs[1], "");
  case LLVMSelect: return LLVMBuildSelect(builder, inputs[0], inputs[1], inputs[2], "");
  case LLVMFNeg: return LLVMBuildFNeg(builder, inputs[0], "");
  case LLVMFreeze: return LLVMBuildFreeze(builder, inputs[0], "");
  case LLVMGetElementPtr:
    return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(instruction), inputs[0], inputs + 1,
                         1, "");
  default: return build_copy(instruction, inputs);
  }
}

Value emit_by_lane(Emitter *emitter, Value instruction, LaneBuilder *build) {
  bool has_results = LLVMGetFirstUse(instruction);
  Type type = has_results ? buffered_type(LLVMTypeOf(instruction)) : NULL;
  Value results = has_results ? take_buffer(emitter, NULL) : NULL;
  BasicBlock before = LLVMGetInsertBlock(builder), body = add_block(emitter),
             after = add_block(emitter);
  Value jump = LLVMBuildBr(builder, body);

  build_in(body);
  Value left = LLVMBuildPhi(builder, mask_type(emitter), "");
  Lane lane = {emitter->lane = lowest_lane(left), jump};
  g_autofree Value *inputs = lane_inputs(emitter, instruction, lane);
  Value result = build ? build(emitter, instruction, inputs) : build_like(instruction, inputs);
  if (has_results)
    LLVMBuildStore(builder, LLVMBuildZExtOrBitCast(builder, result, type, ""),
                   buffer_element(results, type, lane));
  Value rest = LLVMBuildAnd(
      builder, left, LLVMBuildAdd(builder, left, LLVMConstAllOnes(mask_type(emitter)), ""), "");
  LLVMAddIncoming(left, (Value[]){emitter->mask, rest}, (BasicBlock[]){before, body}, 2);
  LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, rest, ""), after, body);

  build_in(after);
  if (!has_results) return NULL;
  Value all = LLVMBuildLoad2(builder, vector_type(emitter, type), results, "");
  LLVMSetAlignment(all, VECTOR_ALIGNMENT);
  return LLVMBuildTruncOrBitCast(builder, all, vector_type(emitter, LLVMTypeOf(instruction)), "");
}
