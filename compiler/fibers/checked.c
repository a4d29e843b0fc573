/* The checked engine: instrumented code, with a fiber for each thread. */
#include "compiler/fibers/engine.h"
#include "compiler/fibers/fibers.h"
#include "compiler/instrument/instrument.h"
#include "compiler/work/work.h"
#include "compiler/lower/library_code.h"

/* Polls have to be added before the checks, whose taints would otherwise count as a loop's state.
 */
static void add_polls(Value function) {
  g_autoptr(GHashTable) original = g_hash_table_new(NULL, NULL);
  EACH_INSTRUCTION(instruction, function) g_hash_table_add(original, instruction);
  poll_in_loops(function);
  EACH_INSTRUCTION(instruction, function) {
    if (!g_hash_table_contains(original, instruction))
      set_metadata(instruction, ENGINE_METADATA, 1);
  }
}

static void lower_function(Program *program, Value function) {
  bool hands_off = !program->options.debug;
  EACH_INSTRUCTION(instruction, function) {
    if (!hands_off && calls_prefix(instruction, "hook_warp"))
      leave_warp_operation_to_machine(instruction);
    else if (hands_off && is_plain_barrier(instruction))
      hand_off_at_barrier(instruction);
    else
      engine_pass_site(instruction);
  }
  announce_outcomes(program, function, "hook_outcome");
  if (hands_off && is_spared(function)) outline_handoffs(LLVMGetGlobalParent(function), function);
  /* A long kernel gains little from the loop, and LLVM would hoist all its constants out of it. */
  if (hands_off && program_kernel(program, function) && !function_tag(function, LONG_TAG))
    loop_over_threads(function);
  /* A switch to another fiber writes below the stack pointer. */
  add_function_attribute(function, "noredzone");
  engine_guard_stack(program, function);
  if (!function_tag(function, RECURSIVE_TAG)) return;
  /* Recursion is a loop whose state we cannot see, so it must never be taken for a deadlock. */
  build_at_entry(function);
  build_call(VOID, "cuemu_made_progress", NULL, 0);
}

void instrument_with_polls(Program *program) {
  g_autoptr(GPtrArray) functions = defined_functions(program->module);
  EACH_ITEM(Value, function, functions) add_polls(function);
  instrument(program, program->module);
}

void build_checked_engine(Program *program, Module module) {
  g_autoptr(GPtrArray) functions = defined_functions(module);
  report_assignments(module);
  module_link_hooks(module, "thread");
  module_link_hooks(module, "subscripts");
  module_link_hooks(module, "checked");
  module_link_hooks(module, "local_taints");
  module_link_hooks(module, "carved");
  module_link_hooks(module, "hazards");
  module_link_hooks(module, "handoff");
  spare_fallbacks(program, module);
  choose_inlined_hooks(program, module, functions);
  EACH_ITEM(Value, function, functions) lower_function(program, function);
  engine_finish(program, module, ENGINE_CHECKED);
}

/* The module's variables stay, since the other engines refer to them. */
void leave_out_checked_engine(Module module) {
  drop_assignment_marks(module);
  engine_leave_out(module, ENGINE_CHECKED);
  EACH_FUNCTION(function, module) {
    if (!LLVMIsDeclaration(function)) make_internal(function);
  }
  module_run_passes(module, "globaldce");
}
