/* The passes over device code, in order. */
#include "compiler/driver/pipeline.h"
#include "compiler/driver/nvidia/ptxas.h"
#include "compiler/fibers/fibers.h"
#include "compiler/lower/lower.h"
#include "compiler/model/model.h"
#include "compiler/vectors/vectors.h"

Module compile_device_code(Module module, DeviceOptions options) {
  Program program = {options, module, g_ptr_array_new(), g_ptr_array_new(),
                     .sites = site_table_new()};
  program_add_variable(&program, (Variable){0});
  lower(&program);
  describe_combining(&program);
  estimate_registers(&program);
  count_registers(&program);

  Module fast = options.debug ? NULL : build_fast_engine(&program);
  Module plain = program_copy_module(&program), checked = program.module;
  build_plain_engine(&program, plain);
  build_checked_engine(&program, checked);
  module_link(checked, plain);
  if (fast) module_link(checked, fast);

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
