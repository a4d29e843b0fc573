/* The passes over device code, in order. */
#include "compiler/driver/pipeline.h"
#include "compiler/driver/nvidia/ptxas.h"
#include "compiler/fibers/fibers.h"
#include "compiler/ir/long_code.h"
#include "compiler/parallel/pieces.h"
#include "compiler/lower/lower.h"
#include "compiler/model/model.h"
#include "compiler/vectors/vectors.h"

/* Leaves the code of all wanted engines in the program's module. */
static void build_engines(Program *program) {
  DeviceOptions options = program->options;
  Optimisation fast = {0}, grouped = {0};
  Module plain = NULL;
  if (options.engines == WANTS_CHECKED || options.engines == WANTS_GROUPED) {
    measure_without_plain_engine(program);
  } else {
    if (!options.debug) fast = start_fast_engine(program);
    build_plain_engine(program, plain = program_copy_module(program));
  }
  if (options.engines == WANTS_UNCHECKED) {
    leave_out_checked_engine(program->module);
  } else {
    instrument_with_polls(program);
    if (!options.debug) grouped = start_grouped_engine(program);
    build_checked_engine(program, program->module);
  }
  if (plain) module_link(program->module, plain);
  if (fast.module) module_link(program->module, finish_vector_engine(fast));
  if (grouped.module) module_link(program->module, finish_vector_engine(grouped));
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
    if (LLVMIsDeclaration(function)) continue;
    make_internal(function);
    allow_in_any_piece(function);
  }
  EACH_GLOBAL(global, module) {
    if (LLVMGetLinkage(global) == LLVMExternalLinkage && !LLVMIsDeclaration(global) &&
        strcmp(name_of(global), UNIT_SYMBOL) != 0)
      make_internal(global);
  }
  module_checkpoint(module, "device");
  return module;
}
