/* Loads, stores and atomics of all the active lanes. */
#include "compiler/fast/emit.h"
#include "compiler/ir/pointers.h"
#include <llvm/Config/llvm-config.h>

enum { LONGEST_NARROW_STRIDE = 1 << 24, CACHE_LINE = 64, PREFETCH_DISTANCE = 256 };

/* The shared or the local memory that the pointer is known to point into; else NULL. Both are small
 * and have margins, so offsets fit 32 bits, and idle lanes may read beside an active one. */
static Value own_memory(const Emitter *emitter, Value pointer) {
  Value root = pointer_root(pointer);
  bool is_own = root == plan_argument(emitter->plan, ARGUMENT_SHARED) ||
                root == plan_argument(emitter->plan, ARGUMENT_LOCALS);
  return is_own ? root : NULL;
}

static bool is_whole_bytes(Type type) {
  return LLVMSizeOfTypeInBits(layout, type) == 8 * size_of(type) && size_of(type) <= 8;
}

/* Processors have masked accesses and gathers for these only. */
static bool is_maskable(Type type) { return is_whole_bytes(type) && size_of(type) >= 4; }

static bool is_consecutive(const Emitter *emitter, Value pointer, Type type) {
  Shape shape = shape_of(emitter->plan, pointer);
  return shape.kind != SHAPE_VARYING && is_whole_bytes(type) &&
         shape.stride == (int64_t)size_of(type);
}

/* Where lane 0 would point, judging by the lanes that are active. */
static Value strided_base(Emitter *emitter, Value pointer) {
  Shape shape = shape_of(emitter->plan, pointer);
  if (shape.kind == SHAPE_LINEAR) return get_value(emitter, pointer);
  Lane lane = first_lane(emitter);
  return build_offset(get_lane(emitter, pointer, lane),
                      LLVMBuildMul(builder, lane.number, i64(-(uint64_t)shape.stride), ""));
}

/* What lies ahead is for the next groups or the next block. The processor's own prefetcher loses
 * track, since a block visits many rows in turn. */
static void prefetch_ahead(const Emitter *emitter, Value base, Type element) {
  for (uint64_t at = 0; at < size_of(element) * emitter->plan->abi.lanes; at += CACHE_LINE) {
    Value line = build_offset(base, i64(PREFETCH_DISTANCE + at));
    build_intrinsic("llvm.prefetch", VALUES(line, i32(0), i32(3), i32(1)), (Type[]){PTR}, 1);
  }
}

/* LLVM 22 moved the alignment of these intrinsics from an operand to an attribute. */
static Value build_masked(const char *name, Value *arguments, unsigned count, unsigned alignment_at,
                          Type *overloads) {
  Value all[4];
  unsigned total = 0;
  for (unsigned i = 0; i < count; i++) {
    if (LLVM_VERSION_MAJOR < 22 && i == alignment_at) all[total++] = i32(1);
    all[total++] = arguments[i];
  }
  return build_intrinsic(name, all, total, overloads, 2);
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
  Shape shape = shape_of(emitter->plan, pointer);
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

/* A gather takes twice as many lanes at a time if their offsets from one base fit 32 bits. */
static Value gathered_pointers(Emitter *emitter, Value pointer) {
  Shape shape = shape_of(emitter->plan, pointer);
  if (shape.kind != SHAPE_VARYING && shape.stride > -LONGEST_NARROW_STRIDE &&
      shape.stride < LONGEST_NARROW_STRIDE)
    return build_offset(strided_base(emitter, pointer), lane_steps(emitter, I32, shape.stride));
  Value memory = own_memory(emitter, pointer), base;
  if (!memory) return get_vector(emitter, pointer);
  Value offsets = split_pointer(emitter, pointer, memory, &base);
  return build_offset(base, offsets);
}

/* Leaves the builder in the first of two new blocks, which is for when all lanes are active. */
static BasicBlock branch_on_full_mask(const Emitter *emitter) {
  BasicBlock full = add_block(emitter), partial = add_block(emitter);
  Value is_full =
      LLVMBuildICmp(builder, LLVMIntEQ, emitter->mask, LLVMConstAllOnes(mask_type(emitter)), "");
  LLVMBuildCondBr(builder, is_full, full, partial);
  build_in(full);
  return partial;
}

static Value build_whole_load(const Emitter *emitter, Value load, Value base) {
  Value whole = LLVMBuildLoad2(builder, vector_type(emitter, LLVMTypeOf(load)), base, "");
  LLVMSetAlignment(whole, 1);
  return whole;
}

static Value emit_narrow_load(Emitter *emitter, Value load, Value base) {
  Value result = add_variable(emitter, kept_type(emitter, load));
  BasicBlock partial = branch_on_full_mask(emitter), after = add_block(emitter);
  LLVMBuildStore(builder, build_whole_load(emitter, load, base), result);
  LLVMBuildBr(builder, after);
  build_in(partial);
  LLVMBuildStore(builder, emit_by_lane(emitter, load, NULL), result);
  LLVMBuildBr(builder, after);
  build_in(after);
  return load_variable(result);
}

Value vectorise_load(Emitter *emitter, Value load) {
  if (!LLVMGetFirstUse(load)) return NULL;
  Value pointer = operand(load, 0);
  Type element = LLVMTypeOf(load), type = vector_type(emitter, element);
  if (!is_consecutive(emitter, pointer, element))
    return is_maskable(element)
               ? build_gather(emitter, element, gathered_pointers(emitter, pointer), emitter->mask)
               : emit_by_lane(emitter, load, NULL);
  Value base = strided_base(emitter, pointer);
  if (own_memory(emitter, pointer)) return build_whole_load(emitter, load, base);
  prefetch_ahead(emitter, base, element);
  if (!is_maskable(element)) return emit_narrow_load(emitter, load, base);
  return build_masked("llvm.masked.load",
                      VALUES(base, mask_to_vector(emitter, emitter->mask), LLVMConstNull(type)), 1,
                      (Type[]){type, PTR});
}

Value vectorise_store(Emitter *emitter, Value store) {
  Value pointer = operand(store, 1);
  Type element = LLVMTypeOf(operand(store, 0));
  if (!is_consecutive(emitter, pointer, element)) return emit_by_lane(emitter, store, NULL);
  Value base = strided_base(emitter, pointer), values = get_vector(emitter, operand(store, 0));
  if (!own_memory(emitter, pointer)) prefetch_ahead(emitter, base, element);
  /* Masked stores are slow on some processors, whatever the mask. */
  BasicBlock partial = branch_on_full_mask(emitter), after = add_block(emitter);
  LLVMSetAlignment(LLVMBuildStore(builder, values, base), 1);
  LLVMBuildBr(builder, after);
  build_in(partial);
  if (is_maskable(element))
    build_masked("llvm.masked.store", VALUES(values, base, mask_to_vector(emitter, emitter->mask)),
                 2, (Type[]){LLVMTypeOf(values), PTR});
  else
    emit_by_lane(emitter, store, NULL);
  LLVMBuildBr(builder, after);
  build_in(after);
  return NULL;
}

static Value build_atomic(Emitter *emitter, Value call, Value *inputs) {
  Value is_own = LLVMConstInt(I1, own_memory(emitter, operand(call, 0)) != NULL, false);
  return HOOK_CALL("hook_fast_atomic", inputs[0], inputs[1], inputs[2], inputs[3], is_own);
}

Value vectorise_atomic(Emitter *emitter, Value call) {
  Value pointer = operand(call, 0), how = operand(call, 3);
  if (!is_uniform(emitter->plan, pointer) || own_memory(emitter, pointer) || !LLVMIsAConstant(how))
    return emit_by_lane(emitter, call, build_atomic);
  Value results = take_buffer(emitter, NULL);
  Value values = take_buffer(emitter, get_vector(emitter, operand(call, 1)));
  Value expected = take_buffer(emitter, get_vector(emitter, operand(call, 2)));
  HOOK_CALL("hook_fast_atomic_together", get_value(emitter, pointer), values, expected, how,
            emitter->mask, results);
  Value all = LLVMBuildLoad2(builder, vector_type(emitter, I64), results, "");
  LLVMSetAlignment(all, sizeof(uint64_t));
  return all;
}
