/* The expressions of loads, stores, copies and atomics. */
#include "compiler/ir/pointers.h"
#include "compiler/model/promises.h"
#include "compiler/work/costs.h"
#include "compiler/work/expressions.h"

enum { WIDEST_ACCESS = 16 };

typedef enum { IN_REGISTERS, IN_LOCAL, IN_CONSTANT, IN_SHARED, IN_GLOBAL } Space;

static bool is_in_section(Value root, const char *name) {
  const char *section = LLVMIsAGlobalVariable(root) ? LLVMGetSection(root) : NULL;
  return section && !strcmp(section, name);
}

static bool is_passed_by_value(Value root) {
  if (!LLVMIsAArgument(root)) return false;
  Value function = LLVMGetParamParent(root);
  unsigned at = 0;
  while (LLVMGetParam(function, at) != root) at++;
  return attribute_of(function, at + 1, "byval");
}

static Space space_of(Expressions *code, Value pointer) {
  Value root = pointer_root(pointer);
  if (LLVMIsAAllocaInst(root)) return base_of(code, pointer) ? IN_LOCAL : IN_REGISTERS;
  if (is_in_section(root, SHARED_SECTION)) return IN_SHARED;
  return is_in_section(root, CONSTANT_SECTION) || is_passed_by_value(root) ? IN_CONSTANT
                                                                           : IN_GLOBAL;
}

static bool is_restricted(Value load, Value pointer) {
  for (; LLVMIsAGetElementPtrInst(pointer); pointer = operand(pointer, 0))
    if (metadata_of(pointer, RESTRICT_METADATA)) return true;
  return metadata_of(load, NON_COHERENT_METADATA);
}

static Effort local_cost(uint64_t bytes) {
  uint64_t pieces = round_up(bytes, WIDEST_ACCESS) / WIDEST_ACCESS;
  return (Effort){{[WORK_LOAD_STORE] = (float)pieces, [WORK_CYCLES] = LOCAL_CYCLES}};
}

static Expression *read_load(Expressions *code, Value load, Value pointer, uint64_t bytes) {
  Expression model = {.inputs = {base_of(code, pointer)}};
  switch (space_of(code, pointer)) {
  case IN_LOCAL: model.cost = local_cost(bytes); /* fall through */
  case IN_REGISTERS:
    model.inputs[1] = g_hash_table_lookup(code->last_stored, pointer_root(pointer));
    break;
  case IN_CONSTANT:
    /* With a constant address, it is an operand of the instruction that uses it. */
    if (model.inputs[0] && model.inputs[0] != base_of(code, pointer_root(pointer)))
      model.cost = (Effort){{[WORK_CONTROL] = 1, [WORK_CYCLES] = LOCAL_CYCLES}};
    model.hash = exact_of(code, pointer)->hash + 1;
    model.inputs[1] = exact_of(code, pointer_root(pointer));
    return model.inputs[0] ? add_pure(code, model) : add_fixed(code, model);
  case IN_SHARED:
    model.role = ROLE_SHARED_LOAD;
    model.cost.of[WORK_CYCLES] = SHARED_CYCLES;
    break;
  case IN_GLOBAL:
    model.role = ROLE_GLOBAL_LOAD;
    model.cost.of[WORK_WAITS] = 1;
    model.may_wrap = LLVMIsAGetElementPtrInst(pointer) &&
                     opcode_of(operand(pointer, operand_count(pointer) - 1)) == LLVMZExt;
    model.is_restricted = is_restricted(load, pointer);
  }
  return add_fixed(code, model);
}

static void read_store(Expressions *code, Value pointer, Expression *value, uint64_t bytes) {
  Space space = space_of(code, pointer);
  Expression *store =
      add_fixed(code, (Expression){.role = space == IN_SHARED   ? ROLE_SHARED_STORE
                                           : space == IN_GLOBAL ? ROLE_GLOBAL_STORE
                                                                : ROLE_PLAIN,
                                   .cost = space == IN_LOCAL ? local_cost(bytes) : (Effort){{0}},
                                   .inputs = {base_of(code, pointer), value},
                                   .users = 1});
  if (space <= IN_LOCAL) g_hash_table_insert(code->last_stored, pointer_root(pointer), store);
}

/* Only an atomic whose result is used is waited for. */
static Expression *read_atomic(Expressions *code, Value call) {
  Value pointer = operand(call, 0), result = call;
  while (LLVMGetFirstUse(result) && !LLVMGetNextUse(LLVMGetFirstUse(result))) {
    Value user = LLVMGetUser(LLVMGetFirstUse(result));
    if (!LLVMIsACastInst(user) && !(callee_of(user) && strstr(name_of(callee_of(user)), "_as_")))
      break;
    result = user;
  }
  Expression model = {.inputs = {base_of(code, pointer), exact_of(code, operand(call, 1)),
                                 exact_of(code, operand(call, 2))},
                      .users = 1};
  bool is_shared = space_of(code, pointer) == IN_SHARED;
  model.role = is_shared ? ROLE_SHARED_STORE : ROLE_GLOBAL_STORE;
  if (LLVMGetFirstUse(result)) {
    model.role = ROLE_BARRIER;
    model.cost.of[is_shared ? WORK_CYCLES : WORK_WAITS] = is_shared ? 2 * SHARED_CYCLES : 1;
  }
  return add_fixed(code, model);
}

static uint64_t transferred_bytes(Value call) {
  return LLVMIsAConstantInt(operand(call, 2)) ? LLVMConstIntGetZExtValue(operand(call, 2)) : 1;
}

bool read_access(Expressions *code, Value instruction) {
  Value pointer = accessed_pointer(instruction);
  uint64_t bytes = pointer ? size_of(accessed_type(instruction)) : 0;
  if (LLVMIsALoadInst(instruction)) {
    g_hash_table_insert(code->exact, instruction, read_load(code, instruction, pointer, bytes));
  } else if (LLVMIsAStoreInst(instruction)) {
    read_store(code, pointer, exact_of(code, operand(instruction, 0)), bytes);
  } else if (is_memory_copy(instruction) || is_memory_fill(instruction)) {
    bytes = transferred_bytes(instruction);
    Expression *value = is_memory_copy(instruction)
                            ? read_load(code, instruction, operand(instruction, 1), bytes)
                            : NULL;
    read_store(code, operand(instruction, 0), value, bytes);
  } else if (calls(instruction, "__cuemu_atomic")) {
    g_hash_table_insert(code->exact, instruction, read_atomic(code, instruction));
  } else {
    return false;
  }
  return true;
}
