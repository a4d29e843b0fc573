/* Warp operations, for a group that is a warp. They give what emu/execute/fibers/warp.c gives. */
#include "compiler/vectors/requests.h"

enum { MASK = 1, VALUE, OPERAND, WIDTH };

static Value all(const Emitter *emitter, uint32_t number) {
  return build_splat(emitter, i32(number));
}
static Value both(Value a, Value b) { return LLVMBuildAnd(builder, a, b, ""); }
static Value either(Value a, Value b) { return LLVMBuildOr(builder, a, b, ""); }
static Value choose(LLVMIntPredicate test, Value a, Value b, Value then, Value otherwise) {
  return LLVMBuildSelect(builder, LLVMBuildICmp(builder, test, a, b, ""), then, otherwise, "");
}

/* The builder folds all of this if the operand and the width are constants. */
static Value source_lanes(const Emitter *emitter, Value call) {
  Value lane = lane_steps(emitter, I32, 1), highest = all(emitter, FAST_MAX_LANES - 1);
  Value within =
      LLVMBuildSub(builder, get_vector(emitter, operand(call, WIDTH)), all(emitter, 1), "");
  within = choose(LLVMIntULT, within, highest, within, highest);
  Value first = both(lane, LLVMBuildNot(builder, within, "")), last = either(first, within);
  Value given = both(get_vector(emitter, operand(call, OPERAND)), highest);
  uint64_t op = constant_operand(call, 0);
  if (op == CUEMU_SHFL_IDX) return either(first, both(given, within));
  if (op == CUEMU_SHFL_UP) {
    Value below = LLVMBuildSub(builder, lane, given, "");
    return choose(LLVMIntSGE, below, first, below, lane);
  }
  Value other = LLVMBuildBinOp(builder, op == CUEMU_SHFL_DOWN ? LLVMAdd : LLVMXor, lane, given, "");
  return choose(LLVMIntSLE, other, last, other, lane);
}

/* For each lane, the mask of the lanes that take part in the operation with it. */
static Value partners(const Emitter *emitter, Value call) {
  return both(get_vector(emitter, operand(call, MASK)), build_splat(emitter, emitter->mask));
}

static Value permute(Emitter *emitter, Value values, Value sources) {
  if (LLVMIsAConstant(sources))
    return LLVMBuildShuffleVector(builder, values, LLVMGetPoison(LLVMTypeOf(values)), sources, "");
  Type element = LLVMGetElementType(LLVMTypeOf(values));
  Value pointers = LLVMBuildGEP2(builder, element, take_buffer(emitter, values), &sources, 1, "");
  return build_gather(emitter, element, pointers, LLVMConstAllOnes(I32));
}

static Value emit_shuffle(Emitter *emitter, Value call) {
  Value value = operand(call, VALUE), values = get_vector(emitter, value);
  if (LLVMIsAZExtInst(value) && size_of(LLVMTypeOf(operand(value, 0))) <= 4)
    values = LLVMBuildTrunc(builder, values, vector_type(emitter, I32), "");
  Value sources = source_lanes(emitter, call), none = LLVMConstNull(LLVMTypeOf(values)), result;
  if (is_uniform(emitter->analysis, operand(call, MASK))) {
    Value present = both(get_value(emitter, operand(call, MASK)), emitter->mask);
    values = LLVMBuildSelect(builder, mask_to_vector(emitter, present), values, none, "");
    result = permute(emitter, values, sources);
  } else {
    Value present =
        both(LLVMBuildLShr(builder, partners(emitter, call), sources, ""), all(emitter, 1));
    result = choose(LLVMIntNE, present, all(emitter, 0), permute(emitter, values, sources), none);
  }
  return LLVMBuildZExtOrBitCast(builder, result, vector_type(emitter, I64), "");
}

static Value emit_vote(Emitter *emitter, Value call) {
  Value votes = LLVMBuildIsNotNull(builder, get_vector(emitter, operand(call, VALUE)), "");
  Value voters = partners(emitter, call);
  Value yes_votes = both(voters, build_splat(emitter, vector_to_mask(emitter, votes)));
  Value none = LLVMBuildIsNull(builder, yes_votes, ""),
        every = LLVMBuildICmp(builder, LLVMIntEQ, yes_votes, voters, "");
  uint64_t op = constant_operand(call, 0);
  Value result = op == CUEMU_VOTE_BALLOT ? yes_votes
                 : op == CUEMU_VOTE_ANY  ? LLVMBuildNot(builder, none, "")
                 : op == CUEMU_VOTE_ALL  ? every
                                         : either(none, every);
  return LLVMBuildZExt(builder, result, vector_type(emitter, I64), "");
}

static Value emit_in_machine(Emitter *emitter, Value call) {
  Value masks = take_buffer(emitter, get_vector(emitter, operand(call, MASK)));
  Value values = take_buffer(emitter, get_vector(emitter, operand(call, VALUE)));
  CALL(VOID, "cuemu_fast_warp", operand(call, 0), emitter->mask, masks, values);
  Value results = LLVMBuildLoad2(builder, vector_type(emitter, I64), values, "");
  LLVMSetAlignment(results, sizeof(uint64_t));
  return results;
}

Value vectorise_warp_operation(Emitter *emitter, Value call) {
  uint64_t op = constant_operand(call, 0);
  if (emitter->analysis->is_checked)
    check_warp_operation(emitter, call,
                         op != CUEMU_WARP_SYNC && op <= CUEMU_SHFL_XOR ? source_lanes(emitter, call)
                                                                       : NULL);
  if (op == CUEMU_WARP_SYNC) return get_vector(emitter, i64(0));
  bool is_inline = op <= CUEMU_VOTE_UNI;
  Value results = op <= CUEMU_SHFL_XOR ? emit_shuffle(emitter, call)
                  : is_inline          ? emit_vote(emitter, call)
                                       : emit_in_machine(emitter, call);
  if (!is_uniform(emitter->analysis, call)) return results;
  return LLVMBuildExtractElement(builder, results, is_inline ? i64(0) : first_lane(emitter).number,
                                 "");
}
