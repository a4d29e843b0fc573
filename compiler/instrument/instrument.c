#include "compiler/instrument/checker.h"
#include "compiler/instrument/hazards.h"

void track_device_call(Value call) {
  if (!site_of(call)) return;
  build_before(call);
  HOOK_CALL("hook_before_call", i32(site_of(call)));
  build_after(call);
  build_call(NULL, "hook_after_call", NULL, 0);
}

static void check_device_call(Checker *checker, Value call) {
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    check_escape(checker, call, operand(call, i));
  track_device_call(call);
  build_before(call);
  if (!callee_of(call)) {
    Value pointer = LLVMGetCalledValue(call);
    LLVMSetOperand(
        call, operand_count(call) - 1,
        CALL(PTR, "cuemu_callee", pointer, taint_of(checker, pointer), i32(site_of(call))));
  }
  send_argument_taints(checker, call);
  receive_result_taint(checker, call);
}

static void check_warp_operation(Checker *checker, Value call) {
  build_before(call);
  Value taint = taint_join(taint_of(checker, operand(call, 2)),
                           taint_as_computed(taint_of(checker, operand(call, 3))));
  Value result = HOOK_CALL("hook_warp", operand(call, 0), operand(call, 1), operand(call, 2),
                           operand(call, 3), operand(call, 4), taint, i32(site_of(call)));
  set_taint(checker, result, build_call(NULL, "hook_warp_taint", NULL, 0));
  replace_instruction(call, result);
}

static void check_instruction(Checker *checker, Value instruction) {
  if (metadata_of(instruction, UNCHECKED_METADATA) || carry_out_taint_note(checker, instruction))
    return;
  if (LLVMIsAReturnInst(instruction) && operand_count(instruction))
    check_escape(checker, instruction, operand(instruction, 0));
  /* Ignore `#pragma unroll`, since unrolling would multiply the checks and the time to compile
   * them. */
  if (LLVMIsATerminatorInst(instruction)) clear_metadata(instruction, "llvm.loop");
  if (LLVMIsALoadInst(instruction))
    check_load(checker, instruction);
  else if (LLVMIsAStoreInst(instruction))
    check_store(checker, instruction);
  else if (is_memory_copy(instruction) || is_memory_fill(instruction))
    check_transfer(checker, instruction);
  else if (is_device_call(instruction))
    check_device_call(checker, instruction);
  else if (calls(instruction, "__cuemu_atomic"))
    check_atomic(checker, instruction);
  else if (calls(instruction, "__cuemu_warp"))
    check_warp_operation(checker, instruction);
  else if (calls(instruction, INDEX_NOTE))
    g_ptr_array_add(checker->index_notes, instruction);
  else
    propagate_taint(checker, instruction);
}

static void list_code(Checker *checker) {
  g_autoptr(GPtrArray) blocks = blocks_in_order(checker->function);
  EACH_ITEM(BasicBlock, block, blocks) {
    EACH_IN_BLOCK(instruction, block) {
      if (!LLVMIsAAllocaInst(instruction) && !metadata_of(instruction, ENGINE_METADATA))
        g_ptr_array_add(checker->code, instruction);
    }
  }
}

static void check_function(Program *program, GHashTable *effects, Value function) {
  g_autoptr(GPtrArray) code = g_ptr_array_new();
  g_autoptr(GHashTable) locals = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GHashTable) maybe_tainted = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) taints = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) origins = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) limits = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) views = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) index_notes = g_ptr_array_new();
  Checker checker = {program, function, code,    locals, maybe_tainted, taints,     origins,
                     limits,  names,    effects, views,  {0},           index_notes};
  list_code(&checker);
  find_views(&checker);
  find_locals(&checker);
  find_maybe_tainted(&checker);
  set_up_locals(&checker);
  track_scopes(&checker);
  receive_argument_taints(&checker);
  follow_carves(&checker);
  g_autoptr(GPtrArray) choices = g_ptr_array_new();
  check_rereads(&checker, choices);
  check_hazards(&checker);
  EACH_ITEM(Value, instruction, code) check_instruction(&checker, instruction);
  complete_taint_phis(&checker);
  use_kept_values(choices);
  open_views(&checker);
}

void instrument(Program *program, Module module) {
  g_autoptr(GPtrArray) functions = defined_functions(module);
  declare_operations(module);
  find_accessed_references(functions);
  g_autoptr(GHashTable) effects = find_write_effects(program, functions);
  program->constants_escape = constants_escape(program, functions);
  count_recursive_frames(program, functions);
  EACH_ITEM(Value, function, functions) check_function(program, effects, function);
  remove_index_notes(module);
  module_checkpoint(module, "instrumented");
}
