#include "libraries/blas/host_scalars.h"
#include "base/text.h"
#include "emu/check/faults/fault.h"
#include "emu/memory/arena.h"
#include "runtime/core/api.h"

bool host_scalar_check(const char *name, const void *address, bool tolerates_device) {
  const Region *region = arena_find(address);
  if (!region || region_is_host_visible(region)) return true;
  Finding *finding =
      finding_open(KIND_DEVICE_POINTER, tolerates_device ? SEVERITY_WARNING : SEVERITY_ERROR,
                   place_on_host(api_call.site, NULL, "call"), NULL, name);
  if (!finding) return false;
  finding->message = emu_format("%s is given device memory for '%s'", api_call.name, name);
  finding->places[0].label = emu_format("the pointer mode is CUBLAS_POINTER_MODE_HOST");
  note_history(finding, region);
  finding_explain(finding, CAUSE_DEVICE_MEMORY_ON_HOST,
                  "in this pointer mode, cuBLAS takes '%s' for an address on the host", name);
  finding->help = "pass the address of a variable on the host, or set the pointer mode to "
                  "CUBLAS_POINTER_MODE_DEVICE for this call";
  finding_close(finding);
  return false;
}
