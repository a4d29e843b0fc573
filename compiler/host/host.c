#include "compiler/host/host.h"

/* clang's parallel regions run in LLVM's OpenMP library. A build that links with g++ adds GNU's, in
 * which every thread would be number 0, so the calls ask for LLVM's version of each function. */
static void bind_openmp_calls(Module module) {
  EACH_FUNCTION(function, module) {
    const char *name = name_of(function);
    if (!LLVMIsDeclaration(function) || !g_str_has_prefix(name, "omp_")) continue;
    g_autofree char *assembly = g_strdup_printf(".symver %s, %s@VERSION\n", name, name);
    LLVMAppendModuleInlineAsm(module, assembly, strlen(assembly));
  }
}

/* When a floating-point value is out of range for an integer, gcc saturates the casts that it can
 * fold, and leaves the others to the processor. clang was asked to saturate them all, so this
 * undoes that for values that are not constant. */
static void cast_like_gcc(Value call) {
  bool is_signed = calls_prefix(call, "llvm.fptosi.sat.");
  if (!is_signed && !calls_prefix(call, "llvm.fptoui.sat.")) return;
  Value real = operand(call, 0);
  if (LLVMIsAConstant(real) || is_kind(real, LLVMVectorTypeKind)) return;
  build_before(call);
  Value is_folded =
      build_intrinsic("llvm.is.constant", VALUES(real), (Type[]){LLVMTypeOf(real)}, 1);
  Value saturated = LLVMInstructionClone(call);
  LLVMInsertIntoBuilder(builder, saturated);
  Value native =
      LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI, real, LLVMTypeOf(call), "");
  replace_instruction(call, LLVMBuildSelect(builder, is_folded, saturated, native, ""));
}

void compile_host_code(Module module, const char *unit, Module device, HostOptions options) {
  module_retarget(module);
  if (unit) connect_to_device_code(module, unit);
  /* Our headers' wrappers are inlined first, so that each API call is at the user's own line. */
  module_run_passes(module, "always-inline");
  instrument_api_calls(module);
  EACH_FUNCTION(function, module) {
    EACH_INSTRUCTION(instruction, function) cast_like_gcc(instruction);
  }
  g_autofree char *passes = g_strdup_printf("default<O%c>", options.optimisation);
  module_run_passes(module, passes);
  label_non_signalling_callbacks(module);
  check_host_accesses(module);
  instrument_host_threads(module);
  module_internalise_hooks(module);
  module_run_passes(module, "always-inline");
  if (options.openmp) bind_openmp_calls(module);
  if (!options.debug) LLVMStripModuleDebugInfo(module);
  module_checkpoint(module, "host");
  if (!device) return;
  module_link(module, device);
  Value defined = LLVMGetNamedGlobal(module, unit);
  if (defined) make_internal(defined);
}
