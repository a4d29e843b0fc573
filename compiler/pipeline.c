/* The passes over device code, in order. */
#include "compiler/checked/checked.h"
#include "compiler/engine.h"
#include "compiler/lower/lower.h"
#include "compiler/plain/plain.h"

static void lower(Program *program) {
  static const struct {
    const char *name;
    void (*run)(Program *program);
  } passes[] = {
      {"kernels", find_kernels},
      {"retarget", retarget},
      {"inline", inline_and_promote},
      {"calls", lower_calls},
      {"arithmetic", lower_arithmetic},
      {"aggregates", split_aggregate_accesses},
      {"function-pointers", describe_function_pointers},
      {"variables", lower_variables},
      {"shared-layout", lay_out_shared_memory},
      {"sites", number_sites},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(passes); i++) {
    passes[i].run(program);
    module_checkpoint(program->module, passes[i].name);
  }
}

Module compile_device_code(Module module, DeviceOptions options) {
  Program program = {options, module, g_ptr_array_new(), g_ptr_array_new(), site_table_new()};
  program_add_variable(&program, (Variable){0});
  lower(&program);

  Module plain = engine_copy(&program), checked = program.module;
  build_plain_engine(&program, plain);
  build_checked_engine(&program, checked);
  module_link(checked, plain);

  emit_descriptors(&program, checked);
  EACH_FUNCTION(function, checked) {
    if (!LLVMIsDeclaration(function)) make_internal(function);
  }
  EACH_GLOBAL(global, checked) {
    if (LLVMGetLinkage(global) == LLVMExternalLinkage && !LLVMIsDeclaration(global) &&
        strcmp(name_of(global), UNIT_SYMBOL) != 0)
      make_internal(global);
  }
  module_checkpoint(checked, "device");
  return checked;
}
