/* Loads and stores whose lanes have unrelated addresses: gathers and scatters. */
#include "compiler/vectors/access.h"

enum { LONGEST_NARROW_STRIDE = 1 << 24 };

/* Gathers are fastest with 32-bit indices. The optimiser would widen the indices and hoist that out
 * of loops, where the code generator no longer sees that they fit 32 bits. So a placeholder call
 * stands in for the address computation until the optimiser has run. */
#define SPREAD "cuemu.spread."

static Value build_spread(const Emitter *emitter, Value base, Value indices, uint64_t scale) {
  g_autofree char *name = g_strdup_printf(SPREAD "%u", emitter->analysis->lanes);
  Value call = CALL(vector_type(emitter, PTR), name, base, indices, i64(scale));
  /* These two let the optimiser drop or merge it. */
  add_function_attribute(callee_of(call), "willreturn");
  add_function_attribute(callee_of(call), "memory");
  return call;
}

static Value build_spread_pointers(Value call, Value before) {
  build_before(before);
  return LLVMBuildGEP2(builder, LLVMArrayType2(I8, constant_operand(call, 2)), operand(call, 0),
                       (Value[]){operand(call, 1)}, 1, "");
}

static void lower_spread(Value call) {
  EACH_USE(use, call) {
    Value user = LLVMGetUser(use);
    for (unsigned i = 0; LLVMIsACallInst(user) && i < input_count(user); i++)
      if (operand(user, i) == call) LLVMSetOperand(user, i, build_spread_pointers(call, user));
  }
  replace_instruction(call, LLVMGetFirstUse(call) ? build_spread_pointers(call, call) : NULL);
}

void finish_gathers(Module module) {
  EACH_FUNCTION(function, module) {
    if (!g_str_has_prefix(name_of(function), SPREAD)) continue;
    EACH_USE(use, function) lower_spread(LLVMGetUser(use));
    LLVMDeleteFunction(function);
  }
}

Value build_gather(const Emitter *emitter, Type element, Value pointers, Value mask) {
  Type type = vector_type(emitter, element);
  return build_masked("llvm.masked.gather",
                      VALUES(pointers, mask_to_vector(emitter, mask), LLVMConstNull(type)), 1,
                      (Type[]){type, LLVMTypeOf(pointers)});
}

static Value narrowed(const Emitter *emitter, Value vector) {
  return LLVMBuildIntCast2(builder, vector, vector_type(emitter, I32), true, "");
}

/* Returns 32-bit offsets from `*base`, which it sets. */
static Value split_pointer(Emitter *emitter, Value pointer, Value memory, Value *base) {
  Shape shape = shape_of(emitter->analysis, pointer);
  if (shape.kind == SHAPE_LINEAR) {
    *base = get_value(emitter, pointer);
    return lane_steps(emitter, I32, shape.stride);
  }
  if (!LLVMIsAGetElementPtrInst(pointer)) {
    *base = get_value(emitter, memory);
    Type wide = vector_type(emitter, I64);
    Value start = build_splat(emitter, LLVMBuildPtrToInt(builder, *base, I64, ""));
    Value addresses = LLVMBuildPtrToInt(builder, get_value(emitter, pointer), wide, "");
    return narrowed(emitter, LLVMBuildSub(builder, addresses, start, ""));
  }
  Value offsets = split_pointer(emitter, operand(pointer, 0), memory, base);
  Value more = LLVMBuildMul(builder, narrowed(emitter, get_vector(emitter, operand(pointer, 1))),
                            build_splat(emitter, i32(step_scale(pointer))), "");
  return LLVMBuildAdd(builder, offsets, more, "");
}

/* For a pointer that varies by one 32-bit index alone; else NULL. */
static Value indexed_from_one_base(Emitter *emitter, Value pointer) {
  const Analysis *analysis = emitter->analysis;
  Value step = pointer;
  while (LLVMIsAGetElementPtrInst(step) && is_uniform(analysis, operand(step, 1)))
    step = operand(step, 0);
  if (!LLVMIsAGetElementPtrInst(step) || !is_uniform(analysis, operand(step, 0))) return NULL;
  Value wide = operand(step, 1);
  if (!LLVMIsACastInst(wide) || !is_redone_by_lane(analysis, wide) ||
      LLVMTypeOf(operand(wide, 0)) != I32)
    return NULL;
  Value base = get_value(emitter, operand(step, 0)), index = get_vector(emitter, operand(wide, 0));
  for (; pointer != step; pointer = operand(pointer, 0))
    base = build_like(pointer, (Value[]){base, get_value(emitter, operand(pointer, 1))});
  if (LLVMIsAZExtInst(wide) && !LLVMGetNNeg(wide)) { /* the processor takes indices as signed */
    base = build_like(step, (Value[]){base, i64((uint64_t)1 << 31)});
    index = LLVMBuildXor(builder, index, build_splat(emitter, i32(1U << 31)), "");
  }
  return build_spread(emitter, base, index, step_scale(step));
}

/* A gather takes twice as many lanes at a time if their offsets from one base fit 32 bits. */
static Value scattered_pointers(Emitter *emitter, Value pointer) {
  Shape shape = shape_of(emitter->analysis, pointer);
  if (shape.kind != SHAPE_VARYING && shape.stride > -LONGEST_NARROW_STRIDE &&
      shape.stride < LONGEST_NARROW_STRIDE)
    return build_spread(emitter, strided_base(emitter, pointer, shape.stride),
                        lane_steps(emitter, I32, shape.stride), 1);
  Value memory = own_memory(emitter->analysis, pointer), base;
  if (memory) {
    Value offsets = split_pointer(emitter, pointer, memory, &base);
    return build_spread(emitter, base, offsets, 1);
  }
  Value indexed = indexed_from_one_base(emitter, pointer);
  return indexed ? indexed : get_vector(emitter, pointer);
}

Value access_by_lane(Emitter *emitter, const Access *access) {
  return emit_by_lane(emitter, access->instruction, NULL);
}

static Value access_at_once(Emitter *emitter, const Access *access) {
  Value pointers = scattered_pointers(emitter, access->pointer);
  if (LLVMIsALoadInst(access->instruction))
    return build_gather(emitter, access->element, pointers, emitter->mask);
  Value values = get_vector(emitter, operand(access->instruction, 0));
  build_masked("llvm.masked.scatter",
               VALUES(values, pointers, mask_to_vector(emitter, emitter->mask)), 2,
               (Type[]){LLVMTypeOf(values), LLVMTypeOf(pointers)});
  return NULL;
}

Value access_scattered(Emitter *emitter, const Access *access) {
  const Analysis *analysis = emitter->analysis;
  bool has_instruction = native_has(LLVMIsALoadInst(access->instruction) ? "avx2" : "avx512vl");
  if (!has_instruction || !is_maskable(access->element) || is_uniform(analysis, access->pointer))
    return access_by_lane(emitter, access);
  if (!flow_node_of(&analysis->flow, access->instruction)->is_divergent)
    return access_at_once(emitter, access);
  /* A gather takes as long for one lane as for all, so a few active lanes are handled one at a
   * time. */
  Value count =
      build_intrinsic("llvm.ctpop", VALUES(emitter->mask), (Type[]){mask_type(emitter)}, 1);
  Value few = LLVMConstInt(mask_type(emitter), analysis->lanes / 4, false);
  return either_way(emitter, access, LLVMBuildICmp(builder, LLVMIntULE, count, few, ""),
                    access_by_lane, access_at_once);
}
