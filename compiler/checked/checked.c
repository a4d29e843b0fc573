#include "compiler/checked/checked.h"

/* Beyond this many accesses, inlining their checks costs more to compile than it saves. */
enum { MOST_INLINED_ACCESSES = 1200 };

static void check_device_call(Checker *checker, Value call) {
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    check_escape(checker, call, operand(call, i));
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
  HOOK_CALL("hook_set_argument_taint", i32(0),
            taint_join(taint_of(checker, operand(call, 2)), taint_of(checker, operand(call, 3))));
  receive_result_taint(checker, call);
}

static void check_instruction(Checker *checker, Value instruction) {
  if (mark_of(instruction, UNCHECKED_MARK) || carry_out_taint_note(checker, instruction)) return;
  if (calls(instruction, "__cuemu_atomic")) {
    check_atomic(checker, instruction);
    return;
  }
  if (calls(instruction, "__cuemu_barrier") && relay_barrier(checker, instruction)) return;
  if (calls(instruction, "__cuemu_warp") && relay_warp_operation(checker, instruction)) return;
  if (LLVMIsACallInst(instruction)) engine_track_call(instruction);
  if (LLVMIsAReturnInst(instruction) && operand_count(instruction))
    check_escape(checker, instruction, operand(instruction, 0));
  /* Unrolling by request would multiply the checks. */
  if (LLVMIsATerminatorInst(instruction)) clear_metadata(instruction, "llvm.loop");
  if (LLVMIsALoadInst(instruction))
    check_load(checker, instruction);
  else if (LLVMIsAStoreInst(instruction))
    check_store(checker, instruction);
  else if (is_memory_copy(instruction) || is_memory_fill(instruction))
    check_transfer(checker, instruction);
  else if (is_device_call(instruction))
    check_device_call(checker, instruction);
  else if (calls(instruction, "__cuemu_warp"))
    check_warp_operation(checker, instruction);
  else
    propagate_taint(checker, instruction);
}

static void list_code(Checker *checker) {
  g_autoptr(GPtrArray) blocks = blocks_in_order(checker->function);
  EACH_ITEM(BasicBlock, block, blocks) {
    EACH_IN_BLOCK(instruction, block) {
      if (!LLVMIsAAllocaInst(instruction)) g_ptr_array_add(checker->code, instruction);
    }
  }
}

static void check_function(Program *program, GHashTable *effects, Value function) {
  g_autoptr(GPtrArray) code = g_ptr_array_new();
  g_autoptr(GHashTable) locals = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GHashTable) suspects = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) taints = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) origins = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) limits = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) views = g_hash_table_new(NULL, NULL);
  Checker checker = {program, function, code,  locals,  suspects, taints,
                     origins, limits,   names, effects, views,    {0}};
  list_code(&checker);
  make_plan(&checker);
  find_locals(&checker);
  find_suspects(&checker);
  poll_in_loops(function);
  set_up_locals(&checker);
  receive_argument_taints(&checker);
  EACH_ITEM(Value, instruction, code) check_instruction(&checker, instruction);
  complete_taint_phis(&checker);
  loop_over_threads(&checker);
  announce_plan(&checker);
  add_function_attribute(function, "noredzone"); /* a switch to another thread writes there */
  engine_guard_stack(program, function);
  if (!function_tag(function, RECURSIVE_TAG)) return;
  build_at_entry(function);
  build_call(VOID, "cuemu_made_progress", NULL,
             0); /* recursion is a loop whose state we cannot see */
}

static void decide_inlining(const Program *program, Module module) {
  static const char *const names[] = {"hook_read",         "hook_write",     "hook_read_shared",
                                      "hook_write_shared", "hook_read_view", "hook_read_input",
                                      "hook_write_view"};
  unsigned accesses = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    EACH_USE(use, LLVMGetNamedFunction(module, names[i])) accesses++;
  }
  bool inlined = !program->options.debug && accesses <= MOST_INLINED_ACCESSES;
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
    add_function_attribute(LLVMGetNamedFunction(module, names[i]),
                           inlined ? "alwaysinline" : "noinline");
}

void build_checked_engine(Program *program, Module module) {
  g_autoptr(GPtrArray) functions = defined_functions(module);
  module_link_hooks(module, "thread");
  module_link_hooks(module, "checked");
  module_link_hooks(module, "handoff");
  g_autoptr(GHashTable) effects = find_write_effects(program, functions);
  EACH_ITEM(Value, function, functions) check_function(program, effects, function);
  decide_inlining(program, module);
  engine_finish(program, module, ENGINE_CHECKED);
}
