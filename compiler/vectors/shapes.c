/* Which values are the same in all lanes, and which rise by a constant from lane to lane.
 *
 * Every value starts unset and only ever becomes less regular, so repeating the rules ends. A shape
 * speaks of the lanes that compute the value together: a loop's counter is uniform even though
 * lanes leave the loop at different times, and only its value after the loop is not. */
#include "compiler/vectors/analysis.h"

enum { ALL_ZEROS = 64 };

static const Shape varying = {.kind = SHAPE_VARYING}, uniform = {.kind = SHAPE_LINEAR};

static unsigned low_zeros(uint64_t number) { return number ? __builtin_ctzll(number) : ALL_ZEROS; }

static unsigned bits_of(Value value) { return LLVMSizeOfTypeInBits(layout, LLVMTypeOf(value)); }

static bool is_small_constant(Value value) {
  return LLVMIsAConstantInt(value) && bits_of(value) <= 64;
}

Shape shape_of(const Analysis *analysis, Value value) {
  if (is_small_constant(value))
    return (Shape){SHAPE_LINEAR, low_zeros(LLVMConstIntGetZExtValue(value)), 0};
  if (LLVMIsAConstant(value)) return uniform;
  const Shape *shape = g_hash_table_lookup(analysis->shapes, value);
  return shape ? *shape : (Shape){SHAPE_UNSET, 0, 0};
}

static Shape merged(Shape a, Shape b) {
  if (a.kind == SHAPE_UNSET || b.kind == SHAPE_UNSET) return a.kind == SHAPE_UNSET ? b : a;
  if (a.kind == SHAPE_VARYING || b.kind == SHAPE_VARYING || a.stride != b.stride) return varying;
  return (Shape){larger(a.kind, b.kind), smaller(a.zeros, b.zeros), a.stride};
}

static Shape sum(Shape a, Shape b) {
  return (Shape){larger(a.kind, b.kind), smaller(a.zeros, b.zeros),
                 (int64_t)((uint64_t)a.stride + b.stride)};
}

static Shape scaled(Shape shape, uint64_t factor) {
  return (Shape){shape.kind, smaller(shape.zeros + low_zeros(factor), ALL_ZEROS),
                 (int64_t)(shape.stride * factor)};
}

/* If the lanes differ only in their n lowest bits, and those bits are 0 in lane 0, returns n.
 * Otherwise returns ALL_ZEROS. */
static unsigned lane_bits(const Analysis *analysis, Value value) {
  Shape shape = shape_of(analysis, value);
  if (shape.kind != SHAPE_LINEAR || shape.stride <= 0 || shape.stride > UINT16_MAX)
    return ALL_ZEROS;
  unsigned bits = g_bit_storage(shape.stride * (analysis->lanes - 1));
  return bits <= shape.zeros && bits < bits_of(value) ? bits : ALL_ZEROS;
}

static Shape shape_of_extension(const Analysis *analysis, Value extension) {
  Value source = operand(extension, 0);
  Shape shape = shape_of(analysis, source);
  if (is_uniform(analysis, source) || lane_bits(analysis, source) != ALL_ZEROS) return shape;
  if (bits_of(source) != 32 || shape.kind == SHAPE_VARYING) return varying;
  return (Shape){SHAPE_WIDENED, 0, shape.stride};
}

/* Whether a comparison such as `threadIdx.x < 64` gives the same answer in all lanes of a group. */
static bool compares_whole_groups(const Analysis *analysis, Value comparison) {
  Value limit = operand(comparison, 1);
  unsigned bits = lane_bits(analysis, operand(comparison, 0));
  if (bits == ALL_ZEROS || !is_uniform(analysis, limit)) return false;
  switch (LLVMGetICmpPredicate(comparison)) {
  case LLVMIntEQ:
  case LLVMIntNE: return false;
  case LLVMIntULT:
  case LLVMIntSLT:
  case LLVMIntUGE:
  case LLVMIntSGE: return shape_of(analysis, limit).zeros >= bits;
  default:
    return is_small_constant(limit) && low_zeros(constant_operand(comparison, 1) + 1) >= bits;
  }
}

/* `threadIdx.x / 32` and `threadIdx.x % 32`, however they are written. */
static Shape shape_of_bit_field(const Analysis *analysis, Value instruction) {
  Shape source = shape_of(analysis, operand(instruction, 0));
  unsigned bits = lane_bits(analysis, operand(instruction, 0));
  if (bits == ALL_ZEROS || !is_small_constant(operand(instruction, 1))) return varying;
  uint64_t constant = constant_operand(instruction, 1);
  switch (opcode_of(instruction)) {
  case LLVMAnd:
    if (low_zeros(~constant >> low_zeros(source.stride)) + low_zeros(source.stride) >= bits)
      return source;
    return low_zeros(constant) >= bits ? (Shape){SHAPE_LINEAR, low_zeros(constant), 0} : varying;
  case LLVMUDiv: return low_zeros(constant) >= bits ? uniform : varying;
  default: return constant >= bits ? uniform : varying;
  }
}

/* Whether a shift and a mask remove all the bits in which lanes differ. LLVM turns `threadIdx.x /
 * 16 * 4` into `threadIdx.x >> 2 & ~3`, for example. */
static bool masks_lanes_out(const Analysis *analysis, Value instruction) {
  Value shift = operand(instruction, 0);
  if (opcode_of(instruction) != LLVMAnd || !is_small_constant(operand(instruction, 1)) ||
      opcode_of(shift) != LLVMLShr || !is_small_constant(operand(shift, 1)))
    return false;
  unsigned bits = lane_bits(analysis, operand(shift, 0));
  return bits != ALL_ZEROS &&
         constant_operand(shift, 1) + low_zeros(constant_operand(instruction, 1)) >= bits;
}

static bool has_uniform_inputs(const Analysis *analysis, Value instruction) {
  for (unsigned i = 0; i < input_count(instruction); i++)
    if (!is_uniform(analysis, operand(instruction, i))) return false;
  return true;
}

static Shape shape_of_product(const Analysis *analysis, Value product) {
  Shape a = shape_of(analysis, operand(product, 0)), b = shape_of(analysis, operand(product, 1));
  if (is_small_constant(operand(product, 1))) return scaled(a, constant_operand(product, 1));
  if (!has_uniform_inputs(analysis, product)) return varying;
  return (Shape){SHAPE_LINEAR, smaller(a.zeros + b.zeros, ALL_ZEROS), 0};
}

static bool warp_result_is_uniform(const Analysis *analysis, Value call) {
  uint64_t op = constant_operand(call, 0);
  if (!is_uniform(analysis, operand(call, 1))) return false;
  if (op == CUEMU_SHFL_IDX)
    return is_uniform(analysis, operand(call, 3)) && operand(call, 4) == i32(FAST_MAX_LANES);
  return op >= CUEMU_VOTE_BALLOT && op != CUEMU_MATCH_ANY;
}

static Shape shape_of_call(const Analysis *analysis, Value call) {
  if (is_barrier(call) || calls(call, "__cuemu_activemask")) return uniform;
  if (is_warp_operation(call)) return warp_result_is_uniform(analysis, call) ? uniform : varying;
  if (calls(call, "cuemu_defer_atomic")) return varying;
  bool counts_calls = calls_prefix(call, "__cuemu_") && !is_pure(callee_of(call)) &&
                      !calls(call, "__cuemu_mma_scratch") && !calls(call, "__cuemu_mma_multiply");
  return !counts_calls && has_uniform_inputs(analysis, call) ? uniform : varying;
}

static Shape shape_of_phi(const Analysis *analysis, Value phi) {
  if (flow_node_of(&analysis->flow, phi)->is_join) return varying;
  Shape shape = {SHAPE_UNSET, 0, 0};
  for (unsigned i = 0; i < operand_count(phi); i++)
    shape = merged(shape, shape_of(analysis, operand(phi, i)));
  return shape;
}

static Shape apply_rules(const Analysis *analysis, Value instruction) {
  LLVMOpcode opcode = opcode_of(instruction);
  if (opcode == LLVMPHI) return shape_of_phi(analysis, instruction);
  if (opcode == LLVMCall) return shape_of_call(analysis, instruction);
  if (opcode == LLVMAlloca) return uniform; /* only while the lanes are being chosen */
  Shape first = shape_of(analysis, operand(instruction, 0));
  Value last = operand(instruction, operand_count(instruction) - 1);
  Shape second = shape_of(analysis, last);
  bool is_regular = has_uniform_inputs(analysis, instruction);
  switch (opcode) {
  case LLVMAdd: return sum(first, second);
  case LLVMSub: return sum(first, scaled(second, UINT64_MAX));
  case LLVMGetElementPtr: return sum(first, scaled(second, step_scale(instruction)));
  case LLVMMul: return shape_of_product(analysis, instruction);
  case LLVMOr:
    if (LLVMGetIsDisjoint(instruction)) return sum(first, second);
    break;
  case LLVMShl:
    if (is_small_constant(last) && constant_operand(instruction, 1) < 64)
      return scaled(first, (uint64_t)1 << constant_operand(instruction, 1));
    break;
  case LLVMAnd:
    if (masks_lanes_out(analysis, instruction)) return (Shape){SHAPE_LINEAR, second.zeros, 0};
    return is_regular ? uniform : shape_of_bit_field(analysis, instruction);
  case LLVMLShr:
  case LLVMAShr:
  case LLVMUDiv: return is_regular ? uniform : shape_of_bit_field(analysis, instruction);
  case LLVMICmp:
    return is_regular || compares_whole_groups(analysis, instruction) ? uniform : varying;
  case LLVMSExt:
  case LLVMZExt: return shape_of_extension(analysis, instruction);
  case LLVMPtrToInt:
  case LLVMIntToPtr:
    if (bits_of(instruction) == bits_of(last)) return first;
    break;
  case LLVMTrunc:
  case LLVMFreeze: return first;
  case LLVMSelect:
    if (is_uniform(analysis, operand(instruction, 0)))
      return merged(shape_of(analysis, operand(instruction, 1)), second);
    break;
  default: break;
  }
  return is_regular ? uniform : varying;
}

/* Strides wrap around as their values do. */
static Shape fitted(Shape shape, Value value) {
  if (shape.kind == SHAPE_VARYING || (shape.kind == SHAPE_WIDENED && !shape.stride)) return varying;
  if (!shape.stride) return shape;
  if (bits_of(value) < 8 || bits_of(value) > 64) return varying;
  unsigned spare = 64 - bits_of(value);
  shape.stride = (int64_t)((uint64_t)shape.stride << spare) >> spare;
  return shape;
}

static void set_shape(Analysis *analysis, Value value, Shape shape) {
  g_hash_table_insert(analysis->shapes, value, g_memdup2(&shape, sizeof shape));
}

static bool update(Analysis *analysis, Value instruction) {
  Shape old = shape_of(analysis, instruction),
        next = merged(old, fitted(apply_rules(analysis, instruction), instruction));
  if (next.kind == old.kind && next.zeros == old.zeros) return false;
  set_shape(analysis, instruction, next);
  return true;
}

static void set_arguments(Analysis *analysis) {
  unsigned aligned = low_zeros(analysis->lanes), in_warps = analysis->abi.needs_warps ? aligned : 0;
  for (unsigned i = 0; i < ARGUMENT_COUNT; i++)
    set_shape(analysis, thread_argument(analysis, i), uniform);
  if (analysis->lanes == 1) return;
  set_shape(analysis, thread_argument(analysis, ARGUMENT_LANE),
            (Shape){SHAPE_LINEAR, ALL_ZEROS, 1});
  set_shape(analysis, thread_register(analysis, CUEMU_THREAD_RANK),
            (Shape){SHAPE_LINEAR, in_warps, 1});
  if (analysis->spans_rows) {
    for (unsigned axis = 0; axis < 3; axis++)
      set_shape(analysis, thread_register(analysis, CUEMU_THREAD_IDX + axis), varying);
    return;
  }
  set_shape(analysis, thread_register(analysis, CUEMU_THREAD_IDX),
            (Shape){SHAPE_LINEAR, aligned, 1});
  set_shape(analysis, thread_register(analysis, CUEMU_BLOCK_DIM),
            (Shape){SHAPE_LINEAR, in_warps, 0});
}

void find_shapes(Analysis *analysis) {
  const Flow *flow = &analysis->flow;
  if (analysis->shapes) g_hash_table_unref(analysis->shapes);
  analysis->shapes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  set_arguments(analysis);
  g_autofree bool *is_join = g_new0(bool, flow->nodes->len);
  g_autofree bool *is_divergent = g_new0(bool, flow->nodes->len);
  g_autofree bool *parts = g_new0(bool, flow->nodes->len);
  for (bool changed = true; changed;) {
    changed = false;
    EACH_ITEM(Node *, node, flow->nodes) {
      node->is_join = is_join[node->order];
      node->is_divergent = is_divergent[node->order];
      EACH_IN_BLOCK(instruction, node->block) {
        if (!LLVMIsATerminatorInst(instruction)) changed |= update(analysis, instruction);
      }
      Value condition = node_condition(node);
      if (parts[node->order] || !condition || is_uniform(analysis, condition)) continue;
      flow_diverge(flow, node, NULL, (Divergence){is_join, is_divergent});
      parts[node->order] = changed = true;
    }
  }
}

Value varying_term(const Analysis *analysis, Value sum) {
  if (!LLVMIsAInstruction(sum) || opcode_of(sum) != LLVMAdd || analysis->abi.barrier_count ||
      shape_of(analysis, sum).kind != SHAPE_VARYING)
    return NULL;
  for (unsigned side = 0; side < 2; side++)
    if (is_uniform(analysis, operand(sum, side))) return operand(sum, !side);
  return NULL;
}

/* Going back from an active lane to lane 0 could wrap around only if a rising int were near
 * INT_MIN, which we assume it is not. */
bool has_plain_base(const Analysis *analysis, Value value) {
  Shape shape = shape_of(analysis, value);
  if (shape.kind != SHAPE_WIDENED || LLVMIsAPHINode(value)) return shape.kind == SHAPE_LINEAR;
  if (LLVMIsASExtInst(value) || LLVMIsAZExtInst(value))
    return (LLVMIsASExtInst(value) || LLVMGetNNeg(value)) && shape.stride > 0 &&
           shape.stride <= UINT16_MAX && has_plain_base(analysis, operand(value, 0));
  for (unsigned i = 0; i < operand_count(value); i++)
    if (!has_plain_base(analysis, operand(value, i))) return false;
  return true;
}

bool is_redone_by_lane(const Analysis *analysis, Value value) {
  ShapeKind kind = shape_of(analysis, value).kind;
  LLVMOpcode opcode = opcode_of(value);
  if (kind == SHAPE_LINEAR || opcode == LLVMPHI) return false;
  return kind == SHAPE_WIDENED || opcode == LLVMGetElementPtr ||
         ((opcode == LLVMSExt || opcode == LLVMZExt) && bits_of(value) == 64);
}
