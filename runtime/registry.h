/* registry.h: kernels and device variables, by the address that host code knows them by. */
#ifndef CUEMU_RUNTIME_REGISTRY_H
#define CUEMU_RUNTIME_REGISTRY_H
#include "runtime/api.h"

typedef struct {
  const void *handle;
  const CuemuModule *module;
  const CuemuKernel *kernel;     /* either this */
  const CuemuVariable *variable; /* or this */
  atomic_uint max_dynamic_shared;
} Registered;

cudaError_t find_kernel(const void *handle, Registered **found);
cudaError_t find_variable(const void *handle, const CuemuVariable **found);

#endif
