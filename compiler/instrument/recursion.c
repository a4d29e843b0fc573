/* The stack that each recursive call would take on a GPU.
 *
 * Only ptxas knows the size of a frame, so each call gets a lower bound and an estimate. nvcc turns
 * a tail call into a loop, also where the result is only added to or multiplied by an integer, and
 * such a call takes no stack at all. */
#include "compiler/instrument/hazards.h"

/* Frames are multiples of this. A return address takes one such unit. */
enum { STACK_UNIT = 8 };

/* What a function may still do after a call has returned. */
typedef struct {
  unsigned accumulations, other_operations;
  bool has_effects;
} Rest;

static bool is_accumulation(LLVMOpcode opcode) {
  return opcode == LLVMAdd || opcode == LLVMMul || opcode == LLVMAnd || opcode == LLVMOr ||
         opcode == LLVMXor;
}

static bool has_effect(Value instruction) {
  if (accessed_pointer(instruction))
    return LLVMGetVolatile(instruction) ||
           (LLVMIsAStoreInst(instruction) &&
            !LLVMIsAAllocaInst(pointer_base(operand(instruction, 1))));
  if (is_device_call(instruction))
    return callee_of(instruction) == function_of(instruction) &&
           !is_kind(instruction, LLVMVoidTypeKind) && LLVMGetFirstUse(instruction);
  return calls(instruction, "__cuemu_atomic") || calls(instruction, "__cuemu_vprintf");
}

static void add_rest(Rest *rest, Value from, GHashTable *seen) {
  for (Value next = from; next; next = LLVMGetNextInstruction(next)) {
    if (metadata_of(next, UNCHECKED_METADATA) || metadata_of(next, ENGINE_METADATA)) continue;
    rest->has_effects |= has_effect(next);
    if (is_accumulation(opcode_of(next)))
      rest->accumulations++;
    else if (LLVMIsABinaryOperator(next) || LLVMIsACallInst(next))
      rest->other_operations++;
  }
  Value jump = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(from));
  for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++)
    if (g_hash_table_add(seen, LLVMGetSuccessor(jump, i)))
      add_rest(rest, LLVMGetFirstInstruction(LLVMGetSuccessor(jump, i)), seen);
}

static bool must_be_in_memory(Value pointer) {
  EACH_USE(use, pointer) {
    Value user = LLVMGetUser(use);
    if (metadata_of(user, UNCHECKED_METADATA)) continue;
    if (accessed_pointer(user) && LLVMGetVolatile(user)) return true;
    if (is_device_call(user) && callee_of(user) == function_of(user)) return true;
    if (LLVMIsAGetElementPtrInst(user) && must_be_in_memory(user)) return true;
  }
  return false;
}

/* Variables whose lives do not overlap may share their place, so only the largest is certain. */
static void measure_frame(Value function, uint64_t *least, uint64_t *likely) {
  *least = *likely = 0;
  EACH_IN_BLOCK(variable, LLVMGetEntryBasicBlock(function)) {
    if (!LLVMIsAAllocaInst(variable)) continue;
    if (must_be_in_memory(variable)) *least = larger(*least, local_size(variable));
    if (is_aggregate(LLVMGetAllocatedType(variable))) *likely += local_size(variable);
  }
  *likely = larger(*likely, *least);
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    *likely += size_of(LLVMTypeOf(LLVMGetParam(function, i)));
  *least += STACK_UNIT;
  *likely = round_up(*likely + STACK_UNIT, STACK_UNIT);
}

static bool is_recursive_call(Value call) {
  Value callee = callee_of(call), caller = function_of(call);
  if (!is_device_call(call) || !site_of(call)) return false;
  if (!callee) return function_tag(caller, POINTED_TO_TAG) != NULL;
  g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
  add_reachable(reached, callee);
  return g_hash_table_contains(reached, caller);
}

static void count_frame(const Program *program, Value call) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  Rest rest = {0};
  add_rest(&rest, LLVMGetNextInstruction(call), seen);
  bool may_be_tail = !rest.has_effects && !rest.other_operations && rest.accumulations <= 1;
  if (may_be_tail && callee_of(call) && !program->options.debug) return;
  uint64_t least, likely;
  measure_frame(function_of(call), &least, &likely);
  /* nvcc may inline all the functions of a cycle but one. */
  if (!rest.has_effects || !callee_of(call) || !function_tag(function_of(call), RECURSIVE_TAG))
    least = 0;
  build_before(call);
  set_metadata(HOOK_CALL("cuemu_push_frame", i32(least), i32(likely), i32(site_of(call))),
               ENGINE_METADATA, 1);
  build_after(call);
  set_metadata(HOOK_CALL("cuemu_pop_frame", i32(least), i32(likely)), ENGINE_METADATA, 1);
}

void count_recursive_frames(const Program *program, GPtrArray *functions) {
  bool has_recursion = false;
  EACH_ITEM(Value, function, functions)
  has_recursion |= function_tag(function, RECURSIVE_TAG) || function_tag(function, POINTED_TO_TAG);
  if (!has_recursion) return;
  EACH_ITEM(Value, function, functions) {
    EACH_INSTRUCTION(call, function) {
      if (is_recursive_call(call)) count_frame(program, call);
    }
  }
}
