/* Letting a kernel pass from thread to thread by itself. See emu/execute/fibers/handoff.h. With -G
 * it leaves that to the machine, whose state a debugger reads. */
#include "compiler/checked/checked.h"

bool relay_barrier(Checker *checker, Value call) {
  Value kind = operand(call, 0);
  if (checker->program->options.debug || LLVMGetFirstUse(call) || !LLVMIsAConstantInt(kind) ||
      LLVMConstIntGetZExtValue(kind) != CUEMU_BARRIER_SYNC)
    return false;
  build_before(call);
  HOOK_CALL("hook_barrier", i32(site_of(call)));
  replace_instruction(call, NULL);
  return true;
}

bool relay_warp_operation(Checker *checker, Value call) {
  if (checker->program->options.debug) return false;
  build_before(call);
  Value taint =
      taint_join(taint_of(checker, operand(call, 2)), taint_of(checker, operand(call, 3)));
  Value result = HOOK_CALL("hook_warp", operand(call, 0), operand(call, 1), operand(call, 2),
                           operand(call, 3), operand(call, 4), taint, i32(site_of(call)));
  set_taint(checker, result, build_call(NULL, "hook_warp_taint", NULL, 0));
  replace_instruction(call, result);
  return true;
}

/* Leaves the allocas in a first block of their own, and returns the one that follows. */
static BasicBlock split_entry(Value function) {
  BasicBlock body = LLVMGetEntryBasicBlock(function);
  LLVMPositionBuilderAtEnd(builder, LLVMInsertBasicBlockInContext(context, body, "variables"));
  LLVMSetCurrentDebugLocation2(builder, NULL);
  EACH_IN_BLOCK(instruction, body) {
    if (!LLVMIsAAllocaInst(instruction)) continue;
    g_autofree char *name = g_strdup(name_of(instruction));
    LLVMInstructionRemoveFromParent(instruction);
    LLVMInsertIntoBuilderWithName(builder, instruction, name);
  }
  LLVMBuildBr(builder, body);
  return body;
}

void loop_over_threads(const Checker *checker) {
  Value function = checker->function;
  if (checker->program->options.debug || !program_kernel(checker->program, function) ||
      LLVMGetFirstUse(function))
    return;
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
