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

void compile_host_code(Module module, const char *unit, Module device, HostOptions options) {
  module_retarget(module);
  if (unit) connect_to_device_code(module, unit);
  /* Our headers' wrappers go first, so that each API call is at the user's own line. */
  module_run_passes(module, "always-inline");
  mark_api_calls(module);
  g_autofree char *passes = g_strdup_printf("default<O%c>", options.optimisation);
  module_run_passes(module, passes);
  mark_quiet_callbacks(module);
  check_host_accesses(module);
  if (options.openmp) bind_openmp_calls(module);
  if (!options.debug) LLVMStripModuleDebugInfo(module);
  module_checkpoint(module, "host");
  if (!device) return;
  module_link(module, device);
  Value defined = LLVMGetNamedGlobal(module, unit);
  if (defined) make_internal(defined);
}
