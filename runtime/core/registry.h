/* registry.h: kernels and device variables, by the address that host code knows them by. */
#ifndef CUEMU_RUNTIME_REGISTRY_H
#define CUEMU_RUNTIME_REGISTRY_H
#include "runtime/core/api.h"

typedef struct {
  const void *handle;
  const CuemuModule *module;
  const CuemuKernel *kernel;     /* either this */
  const CuemuVariable *variable; /* or this */
  atomic_uint max_dynamic_shared;
  atomic_int carveout; /* plus 1 */
  atomic_uint cluster[3];
  atomic_bool allows_large_clusters;
} Registered;

/* For a kernel that host code has no stub of. The entry is its own handle, and a CUfunction. */
Registered *register_kernel(const CuemuModule *module, const CuemuKernel *kernel);
/* A handle may be a CUfunction too. */
cudaError_t find_kernel(const void *handle, Registered **found);
cudaError_t find_variable(const void *handle, const CuemuVariable **found);

#endif
