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
  atomic_int carveout; /* the percentage plus 1, so that 0 means the default */
  atomic_uint cluster[3];
  atomic_bool allows_large_clusters;
} Registered;

/* Registers a kernel that has no stub in host code, such as one from cuModuleLoad. The address of
 * the entry serves as its handle and as its CUfunction. */
Registered *register_kernel(const CuemuModule *module, const CuemuKernel *kernel);
/* A handle may be a CUfunction too. */
cudaError_t find_kernel(const void *handle, Registered **found);
cudaError_t find_variable(const void *handle, const CuemuVariable **found);

#endif
