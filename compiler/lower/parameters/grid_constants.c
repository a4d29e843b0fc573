/* A __grid_constant__ parameter has no copy in each thread. Its address is that in the launch's
 * block of parameters, which the machine knows to be read-only.
 *
 * Our headers turn the keyword into an annotation. That of a struct is on the parameter itself, and
 * that of a scalar on the variable which clang stores it to. */
#include "compiler/lower/parameters/parameters.h"

#define GRID_CONSTANT "cuemu.grid_constant"

static bool is_annotation(Value instruction) {
  return calls_prefix(instruction, "llvm.var.annotation") &&
         g_strcmp0(string_of(operand(instruction, 1)), GRID_CONSTANT) == 0;
}

static unsigned number_of(Value parameter) {
  unsigned at = 0;
  while (LLVMGetParam(LLVMGetParamParent(parameter), at) != parameter) at++;
  return at;
}

bool is_grid_constant(Value kernel, unsigned at) {
  return LLVMGetStringAttributeAtIndex(kernel, at + 1, GRID_CONSTANT, strlen(GRID_CONSTANT));
}

static void mark_struct(Value parameter) {
  LLVMAddAttributeAtIndex(
      LLVMGetParamParent(parameter), number_of(parameter) + 1,
      LLVMCreateStringAttribute(context, GRID_CONSTANT, strlen(GRID_CONSTANT), "", 0));
}

/* The store of the parameter comes before the annotation. NULL if there is none. */
static Value first_store(Value annotation) {
  for (Value at = annotation; at; at = LLVMGetPreviousInstruction(at))
    if (LLVMIsAStoreInst(at) && operand(at, 1) == operand(annotation, 0))
      return LLVMIsAArgument(operand(at, 0)) ? at : NULL;
  return NULL;
}

/* The annotation of a scalar that may be written keeps it in memory. */
static bool may_be_written(Value annotation) {
  Value store = first_store(annotation);
  if (!store) return false;
  EACH_USE(use, operand(annotation, 0)) {
    Value user = LLVMGetUser(use);
    if (user != annotation && user != store && !LLVMIsALoadInst(user)) return true;
  }
  return false;
}

void find_grid_constants(Program *program) {
  EACH_FUNCTION(function, program->module) {
    EACH_INSTRUCTION(call, function) {
      if (!is_annotation(call)) continue;
      bool is_in_kernel = program_kernel(program, function);
      if (is_in_kernel && LLVMIsAArgument(operand(call, 0))) mark_struct(operand(call, 0));
      if (!is_in_kernel || !may_be_written(call)) LLVMInstructionEraseFromParent(call);
    }
  }
}

/* Every variable has been given a start value, which the parameter replaces. */
static void drop_start(Value annotation) {
  Value store = first_store(annotation);
  for (Value at = first_instruction(function_of(store)), next; at != store; at = next) {
    next = LLVMGetNextInstruction(at);
    if (LLVMIsAStoreInst(at) && operand(at, 1) == operand(store, 1))
      LLVMInstructionEraseFromParent(at);
  }
}

static void place_scalar(const Kernel *kernel, Value annotation) {
  Value store = first_store(annotation), variable = operand(annotation, 0);
  uint32_t offset =
      g_array_index(kernel->parameters, CuemuParameter, number_of(operand(store, 0))).offset;
  build_at_entry(function_of(store));
  LLVMInstructionEraseFromParent(store);
  replace_instruction(variable,
                      build_offset(build_call(PTR, "__cuemu_parameters", NULL, 0), i64(offset)));
}

void place_grid_constants(Program *program) {
  bool frees_variable = false;
  EACH_ITEM(const Kernel *, kernel, program->kernels) {
    Value function = LLVMGetNamedFunction(program->module, kernel->abi.symbol);
    EACH_IN_BLOCK(call, LLVMGetEntryBasicBlock(function)) {
      if (!is_annotation(call)) continue;
      drop_start(call);
      if (may_be_written(call))
        place_scalar(kernel, call);
      else
        frees_variable = true;
      LLVMInstructionEraseFromParent(call);
    }
  }
  if (frees_variable) module_run_passes(program->module, "function(mem2reg)");
}
