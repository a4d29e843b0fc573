/* The API functions that cuemu does not support. Calling one ends the run with a message that names
 * it. */
#include "abi/abi.h"
#include "base/util.h"

static _Noreturn void stop(const char *name, const char *feature) {
  const CuemuSite *site = cuemu_call_site;
  if (!site || !site->line) emu_fail("%s: cuemu does not support %s", name, feature);
  emu_fail("%s:%u: %s: cuemu does not support %s", site->file->name, site->line, name, feature);
}

#define CUEMU_UNSUPPORTED(name, feature)                                                           \
  void name(void) { stop(#name, feature); }
#include "cuemu/api_unsupported.def"
#include "cuemu/driver_unsupported.def"

/* Only objects that were compiled with NVIDIA's headers call these. */
#define OLD_HEADERS "objects that were compiled with the headers of CUDA 12; use cuemu's"
CUEMU_UNSUPPORTED(cudaGetDeviceProperties_v2, OLD_HEADERS)
CUEMU_UNSUPPORTED(cuCtxCreate_v3, OLD_HEADERS)
CUEMU_UNSUPPORTED(cuStreamGetCtx_v2_ptsz, "partitions of a device")
