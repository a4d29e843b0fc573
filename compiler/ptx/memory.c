/* PTX's address spaces, scopes and orders.
 *
 * A shared address is an offset in the block's segment. One that mapa made also holds its block's
 * rank plus 1, above the offset. The other spaces use generic addresses. */
#include "abi/abi.h"
#include "compiler/ptx/emit.h"

enum { RANK_SHIFT = 24, OFFSET_MASK = (1 << RANK_SHIFT) - 1 };

Space take_space(Instruction *in) {
  static const Space spaces[] = {SPACE_SHARED,  SPACE_SHARED,  SPACE_CLUSTER,
                                 SPACE_GENERIC, SPACE_GENERIC, SPACE_GENERIC};
  int at = take_one(in, "shared shared::cta shared::cluster global local const");
  return at < 0 ? SPACE_GENERIC : spaces[at];
}

static Value segment(void) { return build_call(PTR, "__cuemu_shared_base", NULL, 0); }

/* The pointer is built from an integer, so that it has no origin, and the checks find the array
 * from the address alone. */
static Value in_segment(Value offset) {
  return as_type(binary(LLVMAdd, as_bits(segment()), resize(offset, 64, true)), PTR);
}

static Value rank_in_address(Value address) {
  Value above = with(LLVMLShr, address, RANK_SHIFT);
  return pick(compare_with(LLVMIntEQ, above, 0), special_register("%cluster_ctarank"),
              with(LLVMSub, above, 1));
}

Value pointer_in(Space space, Value address) {
  if (space == SPACE_GENERIC) return as_type(address, PTR);
  address = as_type(address, I32);
  if (space == SPACE_SHARED) return in_segment(address);
  return CALL(PTR, "__cuemu_cluster_map", in_segment(with(LLVMAnd, address, OFFSET_MASK)),
              rank_in_address(address));
}

static Value with_rank(Value offset, Value rank) {
  return binary(LLVMOr, with(LLVMAnd, as_type(offset, I32), OFFSET_MASK),
                with(LLVMShl, with(LLVMAdd, rank, 1), RANK_SHIFT));
}

static Value shared_address(Space space, Value pointer) {
  if (space == SPACE_SHARED) return binary(LLVMSub, as_bits(pointer), as_bits(segment()));
  Value rank = CALL(I32, "__cuemu_cluster_rank_of", pointer);
  Value base = CALL(PTR, "__cuemu_cluster_map", segment(), rank);
  return with_rank(binary(LLVMSub, as_bits(pointer), as_bits(base)), rank);
}

void emit_cvta(Instruction *in) {
  bool to_space = take(in, "to");
  Space space = take_space(in);
  Value address = read_as(in, 1, "u64");
  set_result(in, to_space && space ? shared_address(space, as_type(address, PTR))
                                   : pointer_in(space, address));
}

void emit_isspacep(Instruction *in) {
  static const unsigned spaces[] = {CUEMU_SPACE_GLOBAL, CUEMU_SPACE_CONSTANT, CUEMU_SPACE_LOCAL,
                                    CUEMU_SPACE_SHARED};
  int at = need_one(in, "global const local shared::cluster shared shared::cta");
  Value pointer = as_type(read_as(in, 1, "u64"), PTR);
  if (at >= (int)G_N_ELEMENTS(spaces))
    set_result(in, compare_with(LLVMIntULT, shared_address(SPACE_SHARED, pointer), SHARED_WINDOW));
  else
    set_result(in, compare_with(LLVMIntEQ, CALL(I32, "__cuemu_space", pointer), spaces[at]));
}

void emit_mapa(Instruction *in) {
  Value address = source(in, 1), rank = read_as(in, 2, "u32");
  set_result(in, take_space(in) ? with_rank(address, rank)
                                : CALL(PTR, "__cuemu_cluster_map", as_type(address, PTR), rank));
}

void emit_getctarank(Instruction *in) {
  Value address = source(in, 1);
  set_result(in, take_space(in) ? rank_in_address(as_type(address, I32))
                                : CALL(I32, "__cuemu_cluster_rank_of", as_type(address, PTR)));
}

unsigned take_scope(Instruction *in, unsigned otherwise) {
  static const unsigned scopes[] = {CUEMU_SCOPE_BLOCK, CUEMU_SCOPE_CLUSTER, CUEMU_SCOPE_DEVICE,
                                    CUEMU_SCOPE_DEVICE, CUEMU_SCOPE_SYSTEM};
  int at = take_one(in, "cta cluster gpu gl sys");
  return at < 0 ? otherwise : scopes[at];
}

unsigned take_order(Instruction *in, unsigned otherwise) {
  static const unsigned orders[] = {CUEMU_RELAXED, CUEMU_ACQUIRE, CUEMU_RELEASE, CUEMU_ACQ_REL};
  int at = take_one(in, "relaxed acquire release acq_rel");
  return at < 0 ? otherwise : orders[at];
}

Value build_atomic_op(unsigned op, Value pointer, Value value, Value expected, unsigned scope,
                      unsigned order) {
  unsigned bits = width_of(value);
  return resize(CALL(I64, "__cuemu_atomic", pointer, as_type(value, I64),
                     expected ? as_type(expected, I64) : i64(0),
                     i32(CUEMU_ATOMIC_HOW(op, bits / 8, scope)), i32(order)),
                bits, false);
}

/* The variant is 1 for membar, which is the same as fence.sc. */
void emit_fence(Instruction *in) {
  take_all(in, "sync_restrict::shared::cta sync_restrict::shared::cluster");
  unsigned scope = take_scope(in, CUEMU_SCOPE_SYSTEM);
  unsigned order = in->variant || take(in, "sc") ? CUEMU_SEQ_CST : take_order(in, CUEMU_ACQ_REL);
  CALL(VOID, "__cuemu_fence", i32(scope), i32(order));
}

/* For what concerns only caches and profilers, none of which exist here. */
void emit_hint(Instruction *in) {
  for (char **modifier = in->modifiers; *modifier; modifier++) **modifier = '\0';
}

void take_cache_hints(Instruction *in) {
  for (char **modifier = in->modifiers; *modifier; modifier++)
    if (g_str_has_prefix(*modifier, "L1::") || g_str_has_prefix(*modifier, "L2::"))
      **modifier = '\0';
  take_all(in, "ca cg cs lu cv wb wt nc weak mmio");
}
