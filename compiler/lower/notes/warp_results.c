/* Finds the votes and reductions that take __activemask() for the whole warp: only a fixed lane
 * uses the result, as in `if (lane == 0)`. Code that allows for a partial mask picks its leader
 * from the mask, tests the mask first, or lets every lane use the result. */
#include "compiler/ir/dominators.h"
#include "compiler/lower/notes/notes.h"

static bool is_constant(Value value, uint64_t number) {
  return LLVMIsAConstantInt(value) && LLVMConstIntGetZExtValue(value) == number;
}

/* Whether the value counts up by one from each lane to the next. */
static bool is_lane_or_thread(Value value) {
  value = without_casts(value);
  if (calls(value, "__cuemu_register"))
    return is_constant(operand(value, 0), CUEMU_THREAD_IDX) ||
           is_constant(operand(value, 0), CUEMU_THREAD_RANK);
  switch (opcode_of(value)) {
  case LLVMAdd: return is_lane_or_thread(operand(value, 0)) || is_lane_or_thread(operand(value, 1));
  case LLVMAnd:
    return is_constant(operand(value, 1), WARP_SIZE - 1) && is_lane_or_thread(operand(value, 0));
  case LLVMURem:
  case LLVMSRem:
    return is_constant(operand(value, 1), WARP_SIZE) && is_lane_or_thread(operand(value, 0));
  default: return false;
  }
}

/* Whether the condition has this outcome in only one lane of a warp. */
static bool picks_one_lane(Value condition, bool outcome) {
  condition = without_casts(condition);
  if (opcode_of(condition) == LLVMXor && operand(condition, 1) == LLVMConstAllOnes(I1))
    return picks_one_lane(operand(condition, 0), !outcome);
  if (!LLVMIsAICmpInst(condition) || !LLVMIsAConstantInt(operand(condition, 1))) return false;
  LLVMIntPredicate predicate = LLVMGetICmpPredicate(condition);
  if (predicate != LLVMIntEQ && predicate != LLVMIntNE) return false;
  bool are_equal = outcome == (predicate == LLVMIntEQ);
  if (LLVMTypeOf(without_casts(operand(condition, 0))) == I1)
    return is_constant(operand(condition, 1), 0) &&
           picks_one_lane(operand(condition, 0), !are_equal);
  return are_equal && is_lane_or_thread(operand(condition, 0));
}

/* The conditional branch that is the only way into the block, or NULL. */
static Value branch_into(BasicBlock block) {
  LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block));
  Value branch = use && !LLVMGetNextUse(use) ? LLVMIsABranchInst(LLVMGetUser(use)) : NULL;
  return branch && LLVMIsConditional(branch) ? branch : NULL;
}

static bool is_entered_by_one_lane(BasicBlock block) {
  Value branch = branch_into(block);
  return branch && picks_one_lane(LLVMGetCondition(branch), LLVMGetSuccessor(branch, 0) == block);
}

typedef struct {
  GHashTable *dominators, *seen;
  GHashTable *from_mask; /* the mask, and all that is computed from it */
  bool is_used;
} Search;

static bool runs_in_one_lane(const Search *search, Value instruction) {
  BasicBlock block = LLVMGetInstructionParent(instruction);
  while (block && !is_entered_by_one_lane(block))
    block = g_hash_table_lookup(search->dominators, block);
  return block;
}

static bool only_computes(Value instruction) {
  return LLVMIsACastInst(instruction) || LLVMIsABinaryOperator(instruction) ||
         LLVMIsACmpInst(instruction) || LLVMIsASelectInst(instruction) ||
         LLVMIsAPHINode(instruction) ||
         (LLVMIsAIntrinsicInst(instruction) && !is_kind(instruction, LLVMVoidTypeKind));
}

static void add_computed_from(GHashTable *values, Value value) {
  if (!g_hash_table_add(values, value)) return;
  EACH_USE(use, value) {
    if (only_computes(LLVMGetUser(use))) add_computed_from(values, LLVMGetUser(use));
  }
}

/* As in `if (mask == 0xffffffff)`. */
static bool runs_after_test_of_mask(const Search *search, Value instruction) {
  for (BasicBlock block = LLVMGetInstructionParent(instruction); block;
       block = g_hash_table_lookup(search->dominators, block))
    if (branch_into(block) &&
        g_hash_table_contains(search->from_mask, LLVMGetCondition(branch_into(block))))
      return true;
  return false;
}

static bool only_one_lane_uses(Search *search, Value value) {
  if (!g_hash_table_add(search->seen, value)) return true;
  EACH_USE(use, value) {
    Value user = LLVMGetUser(use);
    if (metadata_of(user, UNCHECKED_METADATA) || runs_after_test_of_mask(search, user)) continue;
    if (runs_in_one_lane(search, user))
      search->is_used = true;
    else if (!only_computes(user) || !only_one_lane_uses(search, user))
      return false;
  }
  return true;
}

static bool combines_lanes(Value call) {
  uint64_t op =
      LLVMIsAConstantInt(operand(call, 0)) ? LLVMConstIntGetZExtValue(operand(call, 0)) : 0;
  return (op >= CUEMU_VOTE_BALLOT && op <= CUEMU_VOTE_UNI) || op >= CUEMU_REDUCE_ADD;
}

static void flag_if_for_whole_warp(Program *program, Value call) {
  g_autoptr(GPtrArray) blocks = blocks_in_order(function_of(call));
  g_autoptr(GHashTable) dominators = find_dominators(blocks);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) from_mask = g_hash_table_new(NULL, NULL);
  add_computed_from(from_mask, operand(call, 1));
  Search search = {dominators, seen, from_mask, false};
  if (!runs_in_one_lane(&search, call) && only_one_lane_uses(&search, call) && search.is_used)
    site_entry(&program->sites, site_of(call))->flags |= SITE_FOR_WHOLE_WARP;
}

void find_whole_warp_results(Program *program) {
  Value activemask = LLVMGetNamedFunction(program->module, "__cuemu_activemask");
  if (!activemask) return;
  EACH_USE(call_use, activemask) {
    Value mask = LLVMGetUser(call_use);
    EACH_USE(use, mask) {
      Value call = LLVMGetUser(use);
      if (calls(call, "__cuemu_warp") && operand(call, 1) == mask && combines_lanes(call) &&
          is_constant(operand(mask, 0), 0))
        flag_if_for_whole_warp(program, call);
    }
  }
}
