/* Loads, stores and atomics of all the active lanes. */
#include "compiler/fast/emit.h"
#include "compiler/ir/pointers.h"
#include <llvm/Config/llvm-config.h>

enum {
  LONGEST_NARROW_STRIDE = 1 << 24,
  CACHE_LINE = 64,
  LEAST_PREFETCH_DISTANCE = 256,
  /* In elements. Up to this stride, loading everything and picking beats a gather. */
  LONGEST_PICKED_STRIDE = 4,
  DEEPEST_GUESS = 6
};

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

/* In elements, if it is short; else 0. */
static unsigned short_stride(const Emitter *emitter, Value pointer, Type type) {
  Shape shape = shape_of(emitter->plan, pointer);
  if (shape.kind == SHAPE_VARYING || !is_whole_bytes(type) || shape.stride % (int64_t)size_of(type))
    return 0;
  uint64_t elements = shape.stride / (int64_t)size_of(type);
  return elements <= LONGEST_PICKED_STRIDE ? elements : 0;
}

/* A guess, for indices such as `min(x, width - 1)` and `i % width`. */
static bool mostly_counts_up(const Plan *plan, Value index, unsigned depth) {
  Shape shape = shape_of(plan, index);
  if (shape.kind != SHAPE_VARYING) return shape.stride == 1;
  if (LLVMIsAArgument(index)) return index == plan_register(plan, CUEMU_THREAD_IDX);
  LLVMOpcode opcode = opcode_of(index);
  bool scatters = opcode == LLVMLoad || opcode == LLVMMul || opcode == LLVMShl ||
                  opcode == LLVMLShr || opcode == LLVMAShr || opcode == LLVMSDiv ||
                  opcode == LLVMUDiv || opcode == LLVMICmp ||
                  (opcode == LLVMCall && !LLVMIsAIntrinsicInst(index));
  for (unsigned i = 0; !scatters && depth < DEEPEST_GUESS && i < input_count(index); i++)
    if (mostly_counts_up(plan, operand(index, i), depth + 1)) return true;
  return false;
}

/* The one index that makes the pointer vary, if it may well count elements up; else NULL. */
static Value likely_consecutive_index(const Plan *plan, Value pointer, Type type) {
  while (LLVMIsAGetElementPtrInst(pointer) && is_uniform(plan, operand(pointer, 1)))
    pointer = operand(pointer, 0);
  if (!LLVMIsAGetElementPtrInst(pointer) || !is_uniform(plan, operand(pointer, 0)) ||
      !is_whole_bytes(type) || step_scale(pointer) != size_of(type))
    return NULL;
  Value index = operand(pointer, 1);
  if (!mostly_counts_up(plan, index, 0)) return NULL;
  bool is_widened = (LLVMIsASExtInst(index) || LLVMIsAZExtInst(index)) &&
                    LLVMTypeOf(operand(index, 0)) == I32 && is_redone_by_lane(plan, index);
  return is_widened ? operand(index, 0) : index;
}

static Value build_counts_up(Emitter *emitter, Value index) {
  Type type = LLVMTypeOf(index);
  Lane lane = first_lane(emitter);
  Value start = LLVMBuildSub(builder, get_lane(emitter, index, lane),
                             LLVMBuildTruncOrBitCast(builder, lane.number, type, ""), "");
  Value wanted =
      LLVMBuildAdd(builder, build_splat(emitter, start), lane_steps(emitter, type, 1), "");
  Value others = vector_to_mask(
      emitter, LLVMBuildICmp(builder, LLVMIntNE, get_vector(emitter, index), wanted, ""));
  return LLVMBuildIsNull(builder, LLVMBuildAnd(builder, others, emitter->mask, ""), "");
}

/* Where lane 0 would point, judging by the lanes that are active. */
static Value strided_base(Emitter *emitter, Value pointer, int64_t stride) {
  if (shape_of(emitter->plan, pointer).kind == SHAPE_LINEAR) return get_value(emitter, pointer);
  Lane lane = first_lane(emitter);
  return build_offset(get_lane(emitter, pointer, lane),
                      LLVMBuildMul(builder, lane.number, i64(-(uint64_t)stride), ""));
}

/* What lies ahead is for the next groups or the next block. The processor's own prefetcher loses
 * track, since a block visits many rows in turn. */
static Value prefetched_base(Emitter *emitter, Value pointer, uint64_t stride) {
  Value base = strided_base(emitter, pointer, (int64_t)stride);
  uint64_t span = own_memory(emitter, pointer) ? 0 : stride * emitter->plan->abi.lanes;
  for (uint64_t at = 0; at < span; at += CACHE_LINE) {
    Value line = build_offset(base, i64(larger(LEAST_PREFETCH_DISTANCE, 2 * span) + at));
    build_intrinsic("llvm.prefetch", VALUES(line, i32(0), i32(3), i32(1)), (Type[]){PTR}, 1);
  }
  return base;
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
    return build_offset(strided_base(emitter, pointer, shape.stride),
                        lane_steps(emitter, I32, shape.stride));
  Value memory = own_memory(emitter, pointer), base;
  if (!memory) return get_vector(emitter, pointer);
  Value offsets = split_pointer(emitter, pointer, memory, &base);
  return build_offset(base, offsets);
}

/* ---- Loads and stores ---- */

typedef struct {
  Value instruction, pointer;
  Type element;
  unsigned stride; /* in elements; 0 unless it is short */
  Value base;      /* where lane 0 points, once the stride is certain */
} Access;

/* A way to carry an access out. Returns what it loads. */
typedef Value Way(Emitter *emitter, Access access);

static Value either_way(Emitter *emitter, Access access, Value condition, Way *then,
                        Way *otherwise) {
  BasicBlock ends[] = {add_block(emitter), add_block(emitter)}, after = add_block(emitter);
  LLVMBuildCondBr(builder, condition, ends[0], ends[1]);
  Value results[2];
  for (int i = 0; i < 2; i++) {
    build_in(ends[i]);
    results[i] = (i ? otherwise : then)(emitter, access);
    ends[i] = LLVMGetInsertBlock(builder);
    LLVMBuildBr(builder, after);
  }
  build_in(after);
  if (!results[0]) return NULL;
  Value phi = LLVMBuildPhi(builder, LLVMTypeOf(results[0]), "");
  LLVMAddIncoming(phi, results, ends, 2);
  return phi;
}

static Value all_are_active(const Emitter *emitter) {
  return LLVMBuildICmp(builder, LLVMIntEQ, emitter->mask, LLVMConstAllOnes(mask_type(emitter)), "");
}

static Value access_by_lane(Emitter *emitter, Access access) {
  return emit_by_lane(emitter, access.instruction, NULL);
}

static Value load_scattered(Emitter *emitter, Access access) {
  if (!is_maskable(access.element)) return access_by_lane(emitter, access);
  return build_gather(emitter, access.element, gathered_pointers(emitter, access.pointer),
                      emitter->mask);
}

static Value load_elements(Access access, unsigned first, unsigned count) {
  Value start = build_offset(access.base, i64(first * size_of(access.element)));
  Value elements = LLVMBuildLoad2(builder, LLVMVectorType(access.element, count), start, "");
  LLVMSetAlignment(elements, 1);
  return elements;
}

/* With a stride, two halves that overlap a little, so as to end at the last lane's element. */
static Value load_whole(Emitter *emitter, Access access) {
  unsigned lanes = emitter->plan->abi.lanes, half = lanes / 2 * access.stride,
           overlap = access.stride - 1;
  if (access.stride == 1) return load_elements(access, 0, lanes);
  Value picks[FAST_MAX_LANES];
  for (unsigned lane = 0; lane < lanes; lane++)
    picks[lane] = i32(lane * access.stride + (lane < lanes / 2 ? 0 : overlap));
  Value low = load_elements(access, 0, half), high = load_elements(access, half - overlap, half);
  return LLVMBuildShuffleVector(builder, low, high, LLVMConstVector(picks, lanes), "");
}

static Value load_strided(Emitter *emitter, Access access) {
  access.base = prefetched_base(emitter, access.pointer, access.stride * size_of(access.element));
  if (own_memory(emitter, access.pointer)) return load_whole(emitter, access);
  if (access.stride > 1 || !is_maskable(access.element))
    return either_way(emitter, access, all_are_active(emitter), load_whole, load_scattered);
  Type type = vector_type(emitter, access.element);
  return build_masked(
      "llvm.masked.load",
      VALUES(access.base, mask_to_vector(emitter, emitter->mask), LLVMConstNull(type)), 1,
      (Type[]){type, PTR});
}

static Value store_whole(Emitter *emitter, Access access) {
  Value values = get_vector(emitter, operand(access.instruction, 0));
  LLVMSetAlignment(LLVMBuildStore(builder, values, access.base), 1);
  return NULL;
}

static Value store_masked(Emitter *emitter, Access access) {
  if (!is_maskable(access.element)) return access_by_lane(emitter, access);
  Value values = get_vector(emitter, operand(access.instruction, 0));
  build_masked("llvm.masked.store",
               VALUES(values, access.base, mask_to_vector(emitter, emitter->mask)), 2,
               (Type[]){LLVMTypeOf(values), PTR});
  return NULL;
}

static Value store_strided(Emitter *emitter, Access access) {
  access.base = prefetched_base(emitter, access.pointer, access.stride * size_of(access.element));
  if (access.stride > 1) return access_by_lane(emitter, access);
  /* Masked stores are slow on some processors, whatever the mask. */
  return either_way(emitter, access, all_are_active(emitter), store_whole, store_masked);
}

Value vectorise_access(Emitter *emitter, Value instruction) {
  bool loads = LLVMIsALoadInst(instruction);
  if (loads && !LLVMGetFirstUse(instruction)) return NULL;
  Access access = {.instruction = instruction,
                   .pointer = accessed_pointer(instruction),
                   .element = LLVMTypeOf(loads ? instruction : operand(instruction, 0))};
  Way *strided = loads ? load_strided : store_strided,
      *scattered = loads ? load_scattered : access_by_lane;
  access.stride = short_stride(emitter, access.pointer, access.element);
  if (access.stride) return strided(emitter, access);
  Value index = likely_consecutive_index(emitter->plan, access.pointer, access.element);
  if (!index) return scattered(emitter, access);
  access.stride = 1;
  return either_way(emitter, access, build_counts_up(emitter, index), strided, scattered);
}

/* ---- Atomics ---- */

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
