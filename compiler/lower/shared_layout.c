/* Gives each __shared__ variable its offset in a block's shared memory. The offset is the same in
 * every kernel that uses the variable. A gap follows each one, so that a pointer slightly out of
 * bounds still shows which array it came from. */
#include "compiler/lower/lower.h"

enum {
  FIRST_OFFSET = 1024, /* as on an H100, where the system keeps the first kilobyte */
  MAX_STATIC_BYTES = 48 << 10,
  MAX_DYNAMIC_BYTES = 227 << 10
};

/* Adds to the set each function that `function` can reach, and the number of each variable that
 * they use. */
static void reach(Value function, GHashTable *reached) {
  if (!g_hash_table_add(reached, function)) return;
  EACH_INSTRUCTION(instruction, function) {
    if (variable_number(instruction)) {
      g_hash_table_add(reached, GUINT_TO_POINTER(variable_number(instruction)));
    } else if (callee_of(instruction)) {
      reach(callee_of(instruction), reached);
    } else if (is_device_call(instruction)) {
      EACH_FUNCTION(other, LLVMGetGlobalParent(function)) {
        if (function_tag(other, POINTED_TO_TAG) &&
            LLVMGlobalGetValueType(other) == LLVMGetCalledFunctionType(instruction))
          reach(other, reached);
      }
    }
  }
}

static void place(Program *program, uint32_t number, GHashTable **reached) {
  Variable *variable = program_variable(program, number);
  uint64_t offset = FIRST_OFFSET, alignment = larger(1, variable->alignment);
  EACH_ITEM(Kernel *, kernel, program->kernels) {
    if (g_hash_table_contains(reached[kernel_at], GUINT_TO_POINTER(number)))
      offset = larger(offset, kernel->abi.dynamic_offset);
  }
  variable->abi.offset = round_up(offset, alignment);
  EACH_ITEM(Kernel *, kernel, program->kernels) {
    if (!g_hash_table_contains(reached[kernel_at], GUINT_TO_POINTER(number))) continue;
    g_array_append_val(kernel->shared, number);
    if (variable->abi.kind == VARIABLE_DYNAMIC_SHARED) {
      kernel->abi.dynamic_offset = round_up(kernel->abi.dynamic_offset, alignment);
      continue;
    }
    uint64_t bytes = round_up(kernel->abi.static_shared_bytes, alignment) + variable->abi.size;
    if (bytes > MAX_STATIC_BYTES)
      fail("%s uses too much shared memory: %llu bytes with '%s', and static arrays can have %d; "
           "for more, use dynamic shared memory and cudaFuncSetAttribute",
           kernel->abi.name, (unsigned long long)bytes, variable->abi.name, MAX_STATIC_BYTES);
    kernel->abi.static_shared_bytes = bytes;
    kernel->abi.dynamic_offset =
        round_up(variable->abi.offset + variable->abi.size, SHARED_GAP) + SHARED_GAP;
    if (kernel->abi.dynamic_offset > SHARED_WINDOW - MAX_DYNAMIC_BYTES)
      fail("%s reaches too many shared variables", kernel->abi.name);
  }
}

void lay_out_shared_memory(Program *program) {
  g_autofree GHashTable **reached = g_new(GHashTable *, program->kernels->len + 1);
  EACH_ITEM(Kernel *, kernel, program->kernels) {
    reach(LLVMGetNamedFunction(program->module, kernel->abi.symbol),
          reached[kernel_at] = g_hash_table_new(NULL, NULL));
    kernel->abi.dynamic_offset = FIRST_OFFSET;
  }
  for (VariableKind kind = VARIABLE_SHARED; kind <= VARIABLE_DYNAMIC_SHARED; kind++)
    for (uint32_t number = 1; number < program->variables->len; number++)
      if (program_variable(program, number)->abi.kind == kind) place(program, number, reached);
  for (guint i = 0; i < program->kernels->len; i++) g_hash_table_unref(reached[i]);
}
