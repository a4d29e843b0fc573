/* The functions that a kernel may run. */
#include "compiler/lower/orders/orders.h"

static void add_function(const Program *program, GPtrArray *functions, GHashTable *seen,
                         Value function) {
  if (!g_hash_table_add(seen, function)) return;
  g_ptr_array_add(functions, function);
  EACH_INSTRUCTION(call, function) {
    if (!is_device_call(call)) continue;
    if (callee_of(call)) {
      add_function(program, functions, seen, callee_of(call));
      continue;
    }
    EACH_FUNCTION(target, program->module) {
      if (function_tag(target, POINTED_TO_TAG)) add_function(program, functions, seen, target);
    }
  }
}

GPtrArray *reachable_functions(const Program *program, const Kernel *kernel) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  GPtrArray *functions = g_ptr_array_new();
  add_function(program, functions, seen, LLVMGetNamedFunction(program->module, kernel->abi.symbol));
  return functions;
}
