/* Statements that read a cell and write it back, such as `*p += x` and `if (x > *p) *p = x`. */
#include "compiler/ir/pointers.h"
#include "compiler/lower/context/context.h"

/* Searches stop after this many steps, so that long expressions cost no more than short ones. What
 * they miss gets a report without a cause. */
enum { MOST_STEPS = 48 };

static bool repeats_its_value(Value value) {
  return LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) || LLVMIsASelectInst(value) ||
         LLVMIsAGetElementPtrInst(value) || LLVMIsACmpInst(value) || LLVMIsALoadInst(value) ||
         calls(value, "__cuemu_register") || calls(value, VARIABLE_PLACEHOLDER);
}

/* As the source writes them: two loads of one address count as the same. */
static bool are_same_within(Value a, Value b, unsigned *steps) {
  if (a == b) return true;
  if (!repeats_its_value(a) || opcode_of(a) != opcode_of(b) ||
      operand_count(a) != operand_count(b) || ++*steps > MOST_STEPS)
    return false;
  for (unsigned i = 0; i < operand_count(a); i++)
    if (!are_same_within(operand(a, i), operand(b, i), steps)) return false;
  return true;
}

static bool are_same(Value a, Value b) { return are_same_within(a, b, &(unsigned){0}); }

typedef struct {
  Value pointer;
  Value load, user; /* of the same cell, and the operation on what it read */
  bool reads_neighbour;
  unsigned steps;
} Search;

static void search_from(Search *search, Value value, Value user) {
  if (!LLVMIsAInstruction(value) || ++search->steps > MOST_STEPS) return;
  if (LLVMIsALoadInst(value)) {
    Value pointer = accessed_pointer(value);
    if (!search->load && site_of(value) && are_same(pointer, search->pointer)) {
      search->load = value;
      search->user = user;
    } else if (are_same(pointer_base(pointer), pointer_base(search->pointer))) {
      search->reads_neighbour |= !are_same(pointer, search->pointer);
    }
  } else if (!site_of(value)) {
    for (unsigned i = 0; i < operand_count(value); i++)
      search_from(search, operand(value, i), LLVMIsACastInst(value) ? user : value);
  }
}

/* The condition that leads straight to the store's block; else NULL. */
static Value guard_of(Value store) {
  LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(LLVMGetInstructionParent(store)));
  Value jump = use && !LLVMGetNextUse(use) ? LLVMIsABranchInst(LLVMGetUser(use)) : NULL;
  return jump && LLVMIsConditional(jump) ? LLVMGetCondition(jump) : NULL;
}

static bool is_extreme(Value user) {
  if (LLVMIsAICmpInst(user)) return LLVMGetICmpPredicate(user) > LLVMIntNE;
  if (LLVMIsAFCmpInst(user))
    return LLVMGetFCmpPredicate(user) >= LLVMRealOGT && LLVMGetFCmpPredicate(user) <= LLVMRealOLE;
  const char *name = callee_of(user) ? name_of(callee_of(user)) : "";
  return g_str_has_prefix(name, "llvm.") && (strstr(name, "min") || strstr(name, "max"));
}

/* Whether the operation that takes the old value adds to it. */
static bool adds_to(Value user, Value load) {
  LLVMOpcode opcode = opcode_of(user);
  if (calls_prefix(user, "llvm.fma")) return without_casts(operand(user, 2)) == load;
  return opcode == LLVMAdd || opcode == LLVMFAdd ||
         ((opcode == LLVMSub || opcode == LLVMFSub) && operand(user, 1) != load);
}

static UpdateKind kind_of(const Search *search) {
  if (!search->user) return UPDATE_OTHER;
  if (adds_to(search->user, search->load)) return UPDATE_ADD;
  if (is_extreme(search->user)) return UPDATE_EXTREME;
  LLVMOpcode opcode = opcode_of(search->user);
  return opcode == LLVMAnd   ? UPDATE_AND
         : opcode == LLVMOr  ? UPDATE_OR
         : opcode == LLVMXor ? UPDATE_XOR
                             : UPDATE_OTHER;
}

static bool adds_uniform_value(const Survey *survey, const Search *search) {
  Value sum = search->user;
  return !(inputs_of(survey, sum) & (INPUT_THREAD | INPUT_UNKNOWN)) &&
         !LLVMIsAConstant(operand(sum, 0)) && !LLVMIsAConstant(operand(sum, 1));
}

static Value subscript_of(Value pointer) {
  return LLVMIsAGetElementPtrInst(pointer)
             ? without_casts(operand(pointer, operand_count(pointer) - 1))
             : NULL;
}

typedef struct {
  const Survey *survey;
  Value index, old_value;
  bool uses_index;
  unsigned steps;
} IndexSearch;

/* Whether all threads of the grid that have the same index also compute the same `value`. */
static bool follows_from_index(IndexSearch *search, Value value) {
  if (value == search->old_value || !LLVMIsAInstruction(value))
    return value == search->old_value || !inputs_of(search->survey, value);
  if (are_same(value, search->index)) return search->uses_index = true;
  if (!inputs_of(search->survey, value)) return true;
  bool is_pure =
      (repeats_its_value(value) && !LLVMIsACallInst(value)) || calls_prefix(value, "llvm.");
  if (!is_pure || ++search->steps > MOST_STEPS) return false;
  /* Shared and local memory differ from block to block. */
  if (LLVMIsALoadInst(value) && !LLVMIsAArgument(pointer_base(accessed_pointer(value))))
    return false;
  for (unsigned i = 0; i < operand_count(value); i++)
    if (!follows_from_index(search, operand(value, i))) return false;
  return true;
}

/* To add a constant is to count, unless the index is meant to number the threads. */
static bool is_update_by_index(const Survey *survey, Value store, Value old_value) {
  Value pointer = accessed_pointer(store);
  IndexSearch search = {survey, subscript_of(pointer), old_value, false, 0};
  unsigned inputs = inputs_of(survey, pointer);
  if (!search.index || inputs != inputs_of(survey, search.index) ||
      inputs_of(survey, operand(pointer, 0)) || inputs & (INPUT_MEMORY | INPUT_UNKNOWN) ||
      !follows_from_index(&search, operand(store, 0)))
    return false;
  return search.uses_index ||
         (inputs & INPUT_GRID_WIDE && inputs & INPUT_THREAD && !(inputs & INPUT_LOOP));
}

/* As the read of `*count` in `list[*count - 1] = x`. */
static void mark_load_of_index(const Survey *survey, Value pointer) {
  Value index = subscript_of(pointer);
  if (!index) return;
  if ((opcode_of(index) == LLVMAdd || opcode_of(index) == LLVMSub) &&
      LLVMIsAConstant(operand(index, 1)))
    index = without_casts(operand(index, 0));
  if (LLVMIsALoadInst(index) && site_of(index))
    context_of(survey, site_of(index))->traits |= LOAD_OF_INDEX;
}

void describe_store(const Survey *survey, Value store) {
  mark_load_of_index(survey, accessed_pointer(store));
  CuemuContext *facts = context_of(survey, site_of(store));
  if (LLVMIsAConstant(operand(store, 0))) facts->traits |= STORE_OF_CONSTANT;
  Search search = {.pointer = accessed_pointer(store)};
  search_from(&search, operand(store, 0), NULL);
  if (!search.load && guard_of(store)) search_from(&search, guard_of(store), NULL);
  if (!search.load) return;
  facts->store = site_of(store);
  facts->update = kind_of(&search);
  if (search.reads_neighbour) facts->traits |= UPDATE_FROM_NEIGHBOUR;
  if (facts->update == UPDATE_ADD && adds_uniform_value(survey, &search))
    facts->traits |= UPDATE_BY_UNIFORM;
  if (!search.reads_neighbour && is_update_by_index(survey, store, search.load))
    facts->traits |= UPDATE_BY_INDEX;
  CuemuContext *load = context_of(survey, site_of(search.load));
  load->store = site_of(store);
  load->traits |= facts->traits & UPDATE_FROM_NEIGHBOUR;
}
