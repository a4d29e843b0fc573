/* The passes over device code, in order. */
#include "compiler/driver/pipeline.h"
#include "compiler/driver/nvidia/ptxas.h"
#include "compiler/fibers/fibers.h"
#include "compiler/ir/long_code.h"
#include "compiler/lower/lower.h"
#include "compiler/model/model.h"
#include "compiler/vectors/vectors.h"

/* Leaves the code of all wanted engines in the program's module. */
static void build_engines(Program *program) {
  DeviceOptions options = program->options;
  Module fast = NULL, plain = NULL, grouped = NULL;
  if (options.engines == WANTS_CHECKED || options.engines == WANTS_GROUPED) {
    measure_without_plain_engine(program);
  } else {
    if (!options.debug) fast = build_fast_engine(program);
    build_plain_engine(program, plain = program_copy_module(program));
  }
  if (options.engines == WANTS_UNCHECKED) {
    leave_out_checked_engine(program->module);
  } else {
    instrument_with_polls(program);
    if (!options.debug) grouped = build_grouped_engine(program);
    build_checked_engine(program, program->module);
  }
  if (fast) spare_huge_loops(fast);
  if (grouped) spare_huge_loops(grouped);
  if (plain) module_link(program->module, plain);
  if (fast) module_link(program->module, fast);
  if (grouped) module_link(program->module, grouped);
}

Module compile_device_code(Module module, DeviceOptions options) {
  Program program = {options, module, g_ptr_array_new(), g_ptr_array_new(),
                     .sites = site_table_new()};
  program_add_variable(&program, (Variable){0});
  lower(&program);
  describe_combining(&program);
  estimate_registers(&program);
  count_registers(&program);
  build_engines(&program);

  split_long_blocks(module);
  emit_descriptors(&program, module);
  EACH_FUNCTION(function, module) {
    if (!LLVMIsDeclaration(function)) make_internal(function);
  }
  EACH_GLOBAL(global, module) {
    if (LLVMGetLinkage(global) == LLVMExternalLinkage && !LLVMIsDeclaration(global) &&
        strcmp(name_of(global), UNIT_SYMBOL) != 0)
      make_internal(global);
  }
  module_checkpoint(module, "device");
  return module;
}
