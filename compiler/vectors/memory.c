/* Loads and stores whose lanes lie side by side, or nearly. */
#include "compiler/ir/pointers.h"
#include "compiler/vectors/access.h"
#include <llvm/Config/llvm-config.h>

/* LLVM 22 moved the alignment of these intrinsics from an operand to an attribute. */
Value build_masked(const char *name, Value *arguments, unsigned count, unsigned alignment_at,
                   Type *overloads) {
  Value all[4];
  unsigned total = 0;
  for (unsigned i = 0; i < count; i++) {
    if (LLVM_VERSION_MAJOR < 22 && i == alignment_at) all[total++] = i32(1);
    all[total++] = arguments[i];
  }
  return build_intrinsic(name, all, total, overloads, 2);
}

Value either_way(Emitter *emitter, const Access *access, Value condition, Way *then,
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

static Value build_counts_up(Emitter *emitter, Value index) {
  for (Value part; (part = varying_term(emitter->analysis, index));) index = part;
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

Value strided_base(Emitter *emitter, Value pointer, int64_t stride) {
  if (has_plain_base(emitter->analysis, pointer))
    return get_lane(emitter, pointer, (Lane){i64(0), NULL});
  Lane lane = first_lane(emitter);
  return build_offset(get_lane(emitter, pointer, lane),
                      LLVMBuildMul(builder, lane.number, i64(-(uint64_t)stride), ""));
}

static Access with_base(Emitter *emitter, Access access) {
  access.base =
      strided_base(emitter, access.pointer, (int64_t)(access.stride * size_of(access.element)));
  prefetch_ahead(emitter, &access);
  return access;
}

/* Moves each lane's element to where it lies in memory, and fills the gaps with zeros. */
static Value with_gaps(const Emitter *emitter, const Access *access, Value vector) {
  unsigned lanes = emitter->analysis->lanes, total = lanes * access->stride;
  if (access->stride == 1) return vector;
  Value picks[FAST_MAX_LANES * LONGEST_SHORT_STRIDE];
  for (unsigned i = 0; i < total; i++)
    picks[i] = i32(i % access->stride ? lanes : i / access->stride);
  return LLVMBuildShuffleVector(builder, vector, LLVMConstNull(LLVMTypeOf(vector)),
                                LLVMConstVector(picks, total), "");
}

/* Without mask registers, a mask with gaps costs more than it saves. */
static bool has_masked_form(const Access *access) {
  return native_has("avx512bw") ||
         (native_has("avx2") && is_maskable(access->element) && access->stride == 1);
}

/* ---- Loads ---- */

static Value load_elements(const Access *access, unsigned first, unsigned count) {
  Value start = build_offset(access->base, i64(first * size_of(access->element)));
  Value elements = LLVMBuildLoad2(builder, LLVMVectorType(access->element, count), start, "");
  LLVMSetAlignment(elements, 1);
  return elements;
}

/* Loads for all lanes. With a stride above 1, it loads two halves and picks from them. The halves
 * overlap a little, so that nothing beyond the last lane's element is read. */
static Value load_whole(Emitter *emitter, const Access *access) {
  unsigned lanes = emitter->analysis->lanes, half = lanes / 2 * access->stride,
           overlap = access->stride - 1;
  if (access->stride == 1) return load_elements(access, 0, lanes);
  Value picks[FAST_MAX_LANES];
  for (unsigned lane = 0; lane < lanes; lane++)
    picks[lane] = i32(lane * access->stride + (lane < lanes / 2 ? 0 : overlap));
  Value low = load_elements(access, 0, half), high = load_elements(access, half - overlap, half);
  return LLVMBuildShuffleVector(builder, low, high, LLVMConstVector(picks, lanes), "");
}

static Value load_strided(Emitter *emitter, const Access *unplaced) {
  Access access = with_base(emitter, *unplaced);
  if (own_memory(emitter->analysis, access.pointer)) return load_whole(emitter, &access);
  if (access.stride > 1 || !has_masked_form(&access))
    return either_way(emitter, &access, all_are_active(emitter), load_whole, access_by_lane);
  Type type = vector_type(emitter, access.element);
  return build_masked(
      "llvm.masked.load",
      VALUES(access.base, mask_to_vector(emitter, emitter->mask), LLVMConstNull(type)), 1,
      (Type[]){type, PTR});
}

/* ---- Stores ---- */

static Value store_whole(Emitter *emitter, const Access *access) {
  Value values = get_vector(emitter, operand(access->instruction, 0));
  LLVMSetAlignment(LLVMBuildStore(builder, values, access->base), 1);
  return NULL;
}

static void build_masked_store(Value values, Value base, Value mask) {
  build_masked("llvm.masked.store", VALUES(values, base, mask), 2,
               (Type[]){LLVMTypeOf(values), PTR});
}

static Value store_masked(Emitter *emitter, const Access *access) {
  if (!has_masked_form(access)) return access_by_lane(emitter, access);
  Value values = with_gaps(emitter, access, get_vector(emitter, operand(access->instruction, 0))),
        mask = with_gaps(emitter, access, mask_to_vector(emitter, emitter->mask));
  build_masked_store(values, access->base, mask);
  return NULL;
}

static Value store_strided(Emitter *emitter, const Access *unplaced) {
  Access access = with_base(emitter, *unplaced);
  if (access.stride > 1) return store_masked(emitter, &access);
  /* Masked stores are slow on some processors, whatever the mask. */
  return either_way(emitter, &access, all_are_active(emitter), store_whole, store_masked);
}

static Value field_vector(const Emitter *emitter, const Access *access, unsigned at) {
  Type type = vector_type(emitter, access->element);
  if (at >= access->stride) return LLVMGetPoison(type);
  return LLVMBuildBitCast(builder, get_vector(emitter, operand(access->fields[at], 0)), type, "");
}

static Value interleaved_fields(const Emitter *emitter, const Access *access) {
  unsigned lanes = emitter->analysis->lanes, total = lanes * access->stride;
  Value picks[FAST_MAX_LANES * LONGEST_SHORT_STRIDE], pairs[2];
  for (unsigned i = 0; i < 2 * lanes; i++) picks[i] = i32(i);
  for (unsigned i = 0; i < 2; i++)
    pairs[i] = LLVMBuildShuffleVector(builder, field_vector(emitter, access, 2 * i),
                                      field_vector(emitter, access, 2 * i + 1),
                                      LLVMConstVector(picks, 2 * lanes), "");
  for (unsigned i = 0; i < total; i++)
    picks[i] = i32(i % access->stride * lanes + i / access->stride);
  return LLVMBuildShuffleVector(builder, pairs[0], pairs[1], LLVMConstVector(picks, total), "");
}

static Value store_fields_whole(Emitter *emitter, const Access *access) {
  LLVMSetAlignment(LLVMBuildStore(builder, interleaved_fields(emitter, access), access->base), 1);
  return NULL;
}

static Value store_fields_masked(Emitter *emitter, const Access *access) {
  unsigned total = emitter->analysis->lanes * access->stride;
  Value picks[FAST_MAX_LANES * LONGEST_SHORT_STRIDE], mask = mask_to_vector(emitter, emitter->mask);
  for (unsigned i = 0; i < total; i++) picks[i] = i32(i / access->stride);
  build_masked_store(
      interleaved_fields(emitter, access), access->base,
      LLVMBuildShuffleVector(builder, mask, mask, LLVMConstVector(picks, total), ""));
  return NULL;
}

static Value store_fields_by_lane(Emitter *emitter, const Access *access) {
  for (unsigned i = 0; i < access->stride; i++) emit_by_lane(emitter, access->fields[i], NULL);
  return NULL;
}

static Value store_fields(Emitter *emitter, Access access) {
  access.instruction = access.fields[0];
  access.pointer = accessed_pointer(access.instruction);
  access = with_base(emitter, access);
  return either_way(emitter, &access, all_are_active(emitter), store_fields_whole,
                    has_masked_form(&access) ? store_fields_masked : store_fields_by_lane);
}

Value vectorise_access(Emitter *emitter, Value instruction) {
  bool loads = LLVMIsALoadInst(instruction);
  if (loads && !LLVMGetFirstUse(instruction)) return NULL;
  Access access = {.instruction = instruction,
                   .pointer = accessed_pointer(instruction),
                   .element = accessed_type(instruction),
                   .stride = short_stride(emitter->analysis, instruction)};
  Value last_field = loads ? NULL : find_fields(emitter->analysis, instruction, access.fields);
  if (last_field) return last_field == instruction ? store_fields(emitter, access) : NULL;
  Way *strided = loads ? load_strided : store_strided;
  if (access.stride) return strided(emitter, &access);
  Value index = likely_consecutive_index(emitter->analysis, instruction);
  if (!index) return access_scattered(emitter, &access);
  access.stride = 1;
  return either_way(emitter, &access, build_counts_up(emitter, index), strided, access_scattered);
}
