#include "libraries/blas/host_scalars.h"
#include "base/run_options.h"
#include "base/text.h"
#include "emu/check/faults/fault.h"
#include "emu/check/transfers.h"
#include "emu/memory/arena.h"
#include "libraries/blas/number.h"
#include "runtime/core/api.h"
#include <string.h>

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

/* The first bytes of a wider zero are a zero too. */
static bool is_wider_zero(HostBuffer variable, cudaDataType type) {
  static const char zeros[sizeof(double)];
  return variable.size > type_size(type) && variable.size <= sizeof zeros &&
         memcmp(variable.base, zeros, variable.size) == 0;
}

void host_scalar_check_type(const char *name, const void *address, cudaDataType type) {
  HostBuffer variable = host_buffer_described(address, strcmp(name, "beta") == 0, api_call.site);
  if (emu_options.fast || !variable.base || variable.size == type_size(type) ||
      is_wider_zero(variable, type))
    return;
  Finding *finding = finding_open(KIND_API_ERROR, SEVERITY_ERROR,
                                  place_on_host(api_call.site, NULL, "call"), NULL, name);
  if (!finding) return;
  finding->message =
      emu_format("%s is given a variable of the wrong type for '%s'", api_call.name, name);
  finding->places[0].label =
      emu_format("it reads '%s' as %s, which has %u bytes, but the variable has %u", name,
                 type_name(type), type_size(type), (unsigned)variable.size);
  finding_advise(finding,
                 "a GPU reports no error, and scales by another number; give '%s' the type that "
                 "the call's compute type or scale type asks for, whatever that of the data",
                 name);
  finding_close(finding);
}
