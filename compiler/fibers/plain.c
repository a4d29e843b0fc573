/* The plain engine: fibers without checks. A thread still has to yield wherever it may be waiting
 * for another, and the lanes of a warp interleave as they do in the checked engine. */
#include "compiler/fibers/engine.h"
#include "compiler/fibers/fibers.h"
#include "compiler/instrument/instrument.h"
#include "compiler/ir/loops.h"
#include "compiler/ir/pointers.h"

/* Accesses claim no more alignment than this. Otherwise LLVM would choose aligned vector
 * instructions, which crash on a misaligned address. */
enum { TRUSTED_ALIGNMENT = 4 };

static bool is_shared_volatile(Value instruction) {
  Value pointer = accessed_pointer(instruction);
  return pointer && LLVMGetVolatile(instruction) && site_of(instruction) &&
         !LLVMIsAAllocaInst(pointer_root(pointer));
}

static void lower_atomic(const Program *program, Value call) {
  bool unused = site_entry(&program->sites, site_of(call))->flags & SITE_RESULT_UNUSED;
  build_before(call);
  replace_instruction(call, HOOK_CALL("hook_plain_atomic", operand(call, 0), operand(call, 1),
                                      operand(call, 2), operand(call, 3),
                                      i32(unused ? 0 : site_of(call))));
}

static void lower_instruction(const Program *program, Value instruction) {
  if (accessed_pointer(instruction))
    LLVMSetAlignment(instruction, smaller(LLVMGetAlignment(instruction), TRUSTED_ALIGNMENT));
  if (is_note(instruction)) {
    replace_instruction(instruction, NULL);
  } else if (is_shared_volatile(instruction)) {
    build_before(instruction);
    Value polled = LLVMIsALoadInst(instruction) ? operand(instruction, 0) : LLVMConstNull(PTR);
    CALL(VOID, "cuemu_plain_volatile", polled, i32(site_of(instruction)));
  } else if (calls(instruction, "__cuemu_atomic")) {
    lower_atomic(program, instruction);
  } else if (is_memory_copy(instruction) || is_memory_fill(instruction)) {
    remove_attribute(instruction, 1, "align");
    remove_attribute(instruction, 2, "align");
  } else if (!is_device_call(instruction)) {
    engine_pass_site(instruction);
  } else {
    track_device_call(instruction);
    if (callee_of(instruction)) return;
    build_before(instruction);
    Value entry = build_offset(LLVMGetCalledValue(instruction), i64(ENGINE_PLAIN * sizeof(void *)));
    LLVMSetOperand(instruction, operand_count(instruction) - 1,
                   LLVMBuildLoad2(builder, PTR, entry, ""));
  }
}

static void poll_where_lanes_take_turns(const Program *program, Value function) {
  g_autoptr(GPtrArray) loops = find_loops(function);
  EACH_ITEM(const Loop *, loop, loops) {
    bool takes_turns = false;
    EACH_INSTRUCTION(instruction, function) {
      takes_turns |= loop_contains(loop, instruction) &&
                     (is_shared_volatile(instruction) || calls(instruction, "__cuemu_activemask") ||
                      is_device_call(instruction));
    }
    Value jump = LLVMGetBasicBlockTerminator(loop->latch);
    if (!takes_turns && !(site_entry(&program->sites, site_of(jump))->flags & SITE_POLL)) continue;
    build_before(jump);
    HOOK_CALL("hook_loop", i64(0), i32(site_of(jump)));
  }
}

void build_plain_engine(Program *program, Module module) {
  g_autoptr(GPtrArray) functions = defined_functions(module);
  module_link_hooks(module, "thread");
  module_link_hooks(module, "plain");
  EACH_ITEM(Value, function, functions) {
    poll_where_lanes_take_turns(program, function);
    EACH_INSTRUCTION(instruction, function) lower_instruction(program, instruction);
    engine_guard_stack(program, function);
  }
  engine_finish(program, module, ENGINE_PLAIN);
}

static bool has_local_memory(Module module) {
  EACH_FUNCTION(function, module) {
    if (LLVMIsDeclaration(function)) continue;
    EACH_INSTRUCTION(instruction, function) {
      if (LLVMIsAAllocaInst(instruction)) return true;
    }
  }
  return false;
}

/* A kernel's local memory is what the optimiser leaves of its variables in this engine. */
void measure_without_plain_engine(Program *program) {
  if (has_local_memory(program->module)) build_plain_engine(program, program_copy_module(program));
  engine_leave_out(program->module, ENGINE_PLAIN);
}
