/* Computes the taint of each value. A scalar has one taint, and a struct has one for each member. A
 * result that is computed from two tainted values takes the larger taint. */
#include "compiler/instrument/checker.h"

static Type taint_type(Type type) {
  if (!is_aggregate(type)) return I32;
  g_autofree Type *members = g_new(Type, member_count(type) + 1);
  for (unsigned i = 0; i < member_count(type); i++) members[i] = taint_type(member_type(type, i));
  return LLVMStructTypeInContext(context, members, member_count(type), false);
}

static bool is_clean(Value taint) { return LLVMIsAConstant(taint) && LLVMIsNull(taint); }

Value taint_of(const Checker *checker, Value value) {
  Value taint = g_hash_table_lookup(checker->taints, value);
  return taint ? taint : LLVMConstNull(taint_type(LLVMTypeOf(value)));
}

void set_taint(Checker *checker, Value value, Value taint) {
  g_hash_table_insert(checker->taints, value, taint);
}

Value taint_join(Value a, Value b) {
  if (is_clean(a) || a == b) return b;
  return is_clean(b) ? a : build_intrinsic("llvm.umax", VALUES(a, b), (Type[]){I32}, 1);
}

Value taint_as_computed(Value taint) {
  return is_clean(taint) ? taint : LLVMBuildAnd(builder, taint, i32(~(Taint)TAINT_COPIED), "");
}

/* The taint of a value, but TAINT_COPIED may be set wrongly. A chain of arithmetic works on these,
 * so that the bit is cleared only once, at its end. */
static Value rough_taint(const Checker *checker, Value value) {
  Value taint = taint_of(checker, value);
  return opcode_of(taint) == LLVMAnd && operand(taint, 1) == i32(~(Taint)TAINT_COPIED)
             ? operand(taint, 0)
             : taint;
}

static Value collapse(Value taint) {
  if (!is_aggregate(LLVMTypeOf(taint))) return taint;
  Value joined = i32(0);
  for (unsigned i = 0; i < member_count(LLVMTypeOf(taint)); i++)
    joined = taint_join(joined, collapse(LLVMBuildExtractValue(builder, taint, i, "")));
  return joined;
}

static Value spread(Value taint, Type type) {
  if (!is_aggregate(type)) return taint;
  Value all = LLVMConstNull(type);
  for (unsigned i = 0; i < member_count(type); i++)
    all = LLVMBuildInsertValue(builder, all, spread(taint, member_type(type, i)), i, "");
  return all;
}

void check_use(Checker *checker, Value value, TaintUse use, uint32_t site) {
  Value taint = rough_taint(checker, value);
  if (!is_clean(taint)) HOOK_CALL("hook_use", taint, i32(use), i32(site));
}

/* ---- Across calls: taints pass through numbered slots, and any beyond the last are dropped
 * ---- */

static void send(const char *hook, Value taint, unsigned *slot) {
  Type type = LLVMTypeOf(taint);
  if (!is_aggregate(type) && *slot < CUEMU_MAX_TAINTS) HOOK_CALL(hook, i32((*slot)++), taint);
  for (unsigned i = 0; is_aggregate(type) && i < member_count(type); i++)
    send(hook, LLVMBuildExtractValue(builder, taint, i, ""), slot);
}

static Value receive(const char *hook, Type type, unsigned *slot) {
  if (!is_aggregate(type))
    return *slot < CUEMU_MAX_TAINTS ? HOOK_CALL(hook, i32((*slot)++)) : i32(0);
  Value all = LLVMConstNull(type);
  for (unsigned i = 0; i < member_count(type); i++)
    all = LLVMBuildInsertValue(builder, all, receive(hook, member_type(type, i), slot), i, "");
  return all;
}

void receive_argument_taints(Checker *checker) {
  build_at_entry(checker->function);
  for (unsigned i = 0, slot = 0; i < LLVMCountParams(checker->function); i++) {
    Value parameter = LLVMGetParam(checker->function, i);
    if (g_hash_table_contains(checker->maybe_tainted, parameter))
      set_taint(checker, parameter,
                receive("hook_argument_taint", taint_type(LLVMTypeOf(parameter)), &slot));
  }
}

void send_argument_taints(Checker *checker, Value call) {
  for (unsigned i = 0, slot = 0; i < LLVMGetNumArgOperands(call); i++)
    send("hook_set_argument_taint", taint_of(checker, operand(call, i)), &slot);
  /* The pointer may lead to a function of the math library, which sets no result taint, so clear it
   * first. */
  if (!callee_of(call)) HOOK_CALL("hook_set_result_taint", i32(0), i32(0));
}

void receive_result_taint(Checker *checker, Value call) {
  if (is_kind(call, LLVMVoidTypeKind)) return;
  build_after(call);
  set_taint(checker, call,
            receive("hook_result_taint", taint_type(LLVMTypeOf(call)), &(unsigned){0}));
}

/* ---- Within a function ---- */

static Value insert_at(Value all, Value member, const unsigned *path, unsigned length) {
  if (length > 1)
    member =
        insert_at(LLVMBuildExtractValue(builder, all, *path, ""), member, path + 1, length - 1);
  return LLVMBuildInsertValue(builder, all, member, *path, "");
}

static Value of_extraction(const Checker *checker, Value extraction) {
  Value taint = taint_of(checker, operand(extraction, 0));
  for (unsigned i = 0; i < LLVMGetNumIndices(extraction); i++)
    taint = LLVMBuildExtractValue(builder, taint, LLVMGetIndices(extraction)[i], "");
  return taint;
}

static Value of_operands(const Checker *checker, Value instruction) {
  bool moves = only_moves(instruction);
  Value taint = i32(0);
  for (unsigned i = 0; i < operand_count(instruction); i++) {
    Value input = operand(instruction, i);
    if (!g_hash_table_contains(checker->taints, input)) continue;
    taint =
        taint_join(taint, collapse(moves ? taint_of(checker, input) : rough_taint(checker, input)));
  }
  return moves ? taint : taint_as_computed(taint);
}

/* Multiplying or masking by an initialised zero gives zero whatever the other operand is, so the
 * result is not tainted. */
static Value of_product(const Checker *checker, Value product) {
  Value counted[2];
  for (unsigned side = 0; side < 2; side++) {
    Value taint = rough_taint(checker, operand(product, side)), other = operand(product, !side);
    Value wipes = LLVMBuildAnd(builder, LLVMBuildIsNull(builder, other, ""),
                               LLVMBuildIsNull(builder, rough_taint(checker, other), ""), "");
    counted[side] = is_clean(taint) ? taint : LLVMBuildSelect(builder, wipes, i32(0), taint, "");
  }
  return taint_as_computed(taint_join(counted[0], counted[1]));
}

static Value of_selection(const Checker *checker, Value selection) {
  Value chosen =
      LLVMBuildSelect(builder, operand(selection, 0), taint_of(checker, operand(selection, 1)),
                      taint_of(checker, operand(selection, 2)), "");
  return is_aggregate(LLVMTypeOf(chosen))
             ? chosen
             : taint_join(chosen, taint_as_computed(rough_taint(checker, operand(selection, 0))));
}

/* A sum that a loop carries stays rough from one round to the next. */
static Value of_phi(const Checker *checker, Value phi, Type type) {
  Value taint = LLVMBuildPhi(builder, type, ""), after = phi;
  if (is_aggregate(type) || may_be_copied(checker, phi)) return taint;
  while (LLVMIsAPHINode(after)) after = LLVMGetNextInstruction(after);
  build_before(after);
  return taint_as_computed(taint);
}

static Value computed_taint(const Checker *checker, Value instruction) {
  LLVMOpcode opcode = opcode_of(instruction);
  Type type = taint_type(LLVMTypeOf(instruction));
  if (metadata_of(instruction, UNSET_METADATA))
    return i32(TAINT_OF_LOCAL(add_local_variable(checker->program, instruction, I8, 0)));
  if (opcode == LLVMPHI) return of_phi(checker, instruction, type);
  if (opcode == LLVMExtractValue) return of_extraction(checker, instruction);
  if (opcode == LLVMInsertValue)
    return insert_at(taint_of(checker, operand(instruction, 0)),
                     taint_of(checker, operand(instruction, 1)), LLVMGetIndices(instruction),
                     LLVMGetNumIndices(instruction));
  if (opcode == LLVMSelect && LLVMTypeOf(operand(instruction, 0)) == I1)
    return of_selection(checker, instruction);
  if ((opcode == LLVMAnd || opcode == LLVMMul) && is_kind(instruction, LLVMIntegerTypeKind))
    return of_product(checker, instruction);
  return spread(of_operands(checker, instruction), type);
}

static Value deciding_value(Value instruction) {
  if (LLVMIsASwitchInst(instruction)) return operand(instruction, 0);
  return LLVMIsABranchInst(instruction) && LLVMIsConditional(instruction)
             ? LLVMGetCondition(instruction)
             : NULL;
}

void propagate_taint(Checker *checker, Value instruction) {
  Value decider = deciding_value(instruction);
  build_before(instruction);
  if (g_hash_table_contains(checker->maybe_tainted, instruction)) {
    set_taint(checker, instruction, computed_taint(checker, instruction));
  } else if (decider && !is_clean(taint_of(checker, decider))) {
    check_use(checker, decider, USE_BRANCH, site_add(&checker->program->sites, instruction, 1));
  } else if (LLVMIsAReturnInst(instruction) && operand_count(instruction)) {
    send("hook_set_result_taint", taint_of(checker, operand(instruction, 0)), &(unsigned){0});
  }
}

void complete_taint_phis(Checker *checker) {
  EACH_INSTRUCTION(phi, checker->function) {
    Value taint = LLVMIsAPHINode(phi) ? g_hash_table_lookup(checker->taints, phi) : NULL;
    for (unsigned i = 0; taint && i < LLVMCountIncoming(phi); i++) {
      Value input = LLVMGetIncomingValue(phi, i);
      Value own = LLVMIsAPHINode(taint) ? taint_of(checker, input) : rough_taint(checker, input);
      LLVMAddIncoming(rough_taint(checker, phi), &own, (BasicBlock[]){LLVMGetIncomingBlock(phi, i)},
                      1);
    }
  }
}

bool carry_out_taint_note(Checker *checker, Value call) {
  bool saves = calls(call, "__cuemu_note_taint");
  if (!saves && !calls(call, "__cuemu_note_tainted")) return false;
  build_before(call);
  if (saves)
    LLVMBuildStore(builder, taint_of(checker, operand(call, 1)), operand(call, 0));
  else
    set_taint(checker, operand(call, 1), LLVMBuildLoad2(builder, I32, operand(call, 0), ""));
  replace_instruction(call, NULL);
  return true;
}
