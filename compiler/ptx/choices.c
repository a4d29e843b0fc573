/* PTX's moves, comparisons and selections. */
#include "compiler/ptx/emit.h"

void emit_mov(Instruction *in) { set_result(in, source(in, 1)); }

typedef struct {
  const PtxType *type;
  int relation, joiner;
  bool flushes;
} Comparison;

static Comparison take_comparison(Instruction *in, const PtxType *type) {
  int relation =
      need_one(in, type->kind == 'f' ? "eq ne lt le gt ge equ neu ltu leu gtu geu num nan"
                                     : "eq ne lt le gt ge lo ls hi hs");
  return (Comparison){type, relation, take_one(in, "and or xor"), take(in, "ftz")};
}

static Value relate(Instruction *in, const Comparison *how, unsigned lane) {
  static const LLVMRealPredicate reals[] = {
      LLVMRealOEQ, LLVMRealONE, LLVMRealOLT, LLVMRealOLE, LLVMRealOGT, LLVMRealOGE, LLVMRealUEQ,
      LLVMRealUNE, LLVMRealULT, LLVMRealULE, LLVMRealUGT, LLVMRealUGE, LLVMRealORD, LLVMRealUNO};
  static const LLVMIntPredicate integers[] = {LLVMIntEQ,  LLVMIntNE,  LLVMIntSLT, LLVMIntSLE,
                                              LLVMIntSGT, LLVMIntSGE, LLVMIntULT, LLVMIntULE,
                                              LLVMIntUGT, LLVMIntUGE};
  enum { FIRST_SIGNED = 2, FIRST_UNSIGNED = 6 };
  const PtxType *type = how->type;
  Value sides[2];
  for (unsigned i = 0; i < 2; i++) {
    sides[i] = part_of(read_operand(in, operand_at(in, 1 + i), type), lane, lane_bits(type));
    if (type->kind == 'f') sides[i] = decode_real(sides[i], type);
    if (type->kind == 'f' && how->flushes) sides[i] = flush_subnormal(sides[i], type);
  }
  if (type->kind == 'f') return compare_reals(reals[how->relation], sides[0], sides[1]);
  int relation = how->relation;
  if (type->kind != 's' && relation >= FIRST_SIGNED && relation < FIRST_UNSIGNED)
    relation += FIRST_UNSIGNED - FIRST_SIGNED;
  return compare(integers[relation], sides[0], sides[1]);
}

static Value joined(Instruction *in, const Comparison *how, Value holds) {
  static const LLVMOpcode joiners[] = {LLVMAnd, LLVMOr, LLVMXor};
  return how->joiner < 0 ? holds : binary(joiners[how->joiner], holds, read_as(in, 3, "pred"));
}

void emit_setp(Instruction *in) {
  Comparison how = take_comparison(in, type_at(in, 0));
  Value first = relate(in, &how, 0);
  Value second = how.type->lanes == 2 ? relate(in, &how, 1) : complement(first);
  set_results(in, joined(in, &how, first), joined(in, &how, second));
}

void emit_set(Instruction *in) {
  const PtxType *result = type_at(in, 0);
  Comparison how = take_comparison(in, type_at(in, 1));
  Value yes = result->kind == 'f' ? encode_real(LLVMConstReal(F32, 1), result, NEAREST_EVEN, false)
                                  : LLVMConstAllOnes(int_type(result->bits / how.type->lanes));
  Value parts[2];
  for (unsigned lane = 0; lane < how.type->lanes; lane++)
    parts[lane] = pick(joined(in, &how, relate(in, &how, lane)), yes, like(yes, 0));
  set_result(in, join_parts(parts, how.type->lanes));
}

void emit_selp(Instruction *in) {
  set_result(in, pick(read_as(in, 3, "pred"), source(in, 1), source(in, 2)));
}

void emit_slct(Instruction *in) {
  const PtxType *type = type_at(in, 1);
  Value decider = read_operand(in, operand_at(in, 3), type), first;
  if (type->kind == 'f') {
    decider = decode_real(decider, type);
    if (take(in, "ftz")) decider = flush_subnormal(decider, type);
    first = compare_reals(LLVMRealOGE, decider, real_like(decider, 0));
  } else {
    first = compare_with(LLVMIntSGE, decider, 0);
  }
  set_result(in, pick(first, source(in, 1), source(in, 2)));
}
