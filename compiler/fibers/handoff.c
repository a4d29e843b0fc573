/* Handoff: at a barrier, at a warp operation and at its end, a thread switches straight to the next
 * thread of its block, without a call into the scheduler. See emu/execute/fibers/handoff.h. Under
 * -G there is no handoff, since the debugger reads the scheduler's state. */
#include "compiler/fibers/engine.h"

bool is_plain_barrier(Value instruction) {
  return calls(instruction, "__cuemu_barrier") && !LLVMGetFirstUse(instruction) &&
         operand(instruction, 0) == i32(CUEMU_BARRIER_SYNC);
}

void hand_off_at_barrier(Value call) {
  build_before(call);
  HOOK_CALL("hook_barrier", i32(site_of(call)));
  replace_instruction(call, NULL);
}

void leave_warp_operation_to_machine(Value call) {
  enum { TAINT = 5, SITE }; /* the operands of hook_warp that the primitive lacks */
  build_before(call);
  if (calls(call, "hook_warp_taint")) {
    replace_instruction(call, HOOK_CALL("hook_result_taint", i32(0)));
    return;
  }
  HOOK_CALL("hook_at_site", operand(call, SITE));
  HOOK_CALL("hook_set_argument_taint", i32(0), operand(call, TAINT));
  replace_instruction(call, CALL(I64, "__cuemu_warp", operand(call, 0), operand(call, 1),
                                 operand(call, 2), operand(call, 3), operand(call, 4)));
}

/* Moves what a fiber does only once, its allocas and opening the views, into a new entry block.
 * Returns the block with the rest, which runs for each thread. */
static BasicBlock split_entry(Value function) {
  BasicBlock body = LLVMGetEntryBasicBlock(function);
  LLVMPositionBuilderAtEnd(builder, LLVMInsertBasicBlockInContext(context, body, "variables"));
  LLVMSetCurrentDebugLocation2(builder, NULL);
  EACH_IN_BLOCK(instruction, body) {
    if (!LLVMIsAAllocaInst(instruction) && !calls(instruction, "hook_open_views")) continue;
    g_autofree char *name = g_strdup(name_of(instruction));
    LLVMInstructionRemoveFromParent(instruction);
    LLVMInsertIntoBuilderWithName(builder, instruction, name);
  }
  LLVMBuildBr(builder, body);
  return body;
}

void loop_over_threads(Value function) {
  if (LLVMGetFirstUse(function)) return;
  BasicBlock body = split_entry(function);
  BasicBlock next = LLVMAppendBasicBlockInContext(context, function, "next_thread");
  EACH_BLOCK(block, function) {
    Value end = LLVMGetBasicBlockTerminator(block);
    if (!end || !LLVMIsAReturnInst(end)) continue;
    build_before(end);
    LLVMBuildBr(builder, next);
    LLVMInstructionEraseFromParent(end);
  }
  BasicBlock done = LLVMAppendBasicBlockInContext(context, function, "done");
  LLVMPositionBuilderAtEnd(builder, next);
  LLVMBuildCondBr(builder, build_call(NULL, "hook_next_thread", NULL, 0), body, done);
  LLVMPositionBuilderAtEnd(builder, done);
  LLVMBuildRetVoid(builder);
}
