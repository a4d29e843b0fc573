#include "compiler/host/host.h"

void compile_host_code(Module module, Module device, HostOptions options) {
  module_retarget(module);
  if (device) connect_to_device_code(module);
  /* Our headers' wrappers go first, so that each API call is at the user's own line. */
  module_run_passes(module, "always-inline");
  mark_api_calls(module);
  g_autofree char *passes = g_strdup_printf("default<O%c>", options.optimisation);
  module_run_passes(module, passes);
  check_host_accesses(module);
  if (!options.debug) LLVMStripModuleDebugInfo(module);
  module_checkpoint(module, "host");
  if (!device) return;
  module_link(module, device);
  Value unit = LLVMGetNamedGlobal(module, UNIT_SYMBOL);
  if (unit) make_internal(unit);
}
