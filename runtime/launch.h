/* launch.h: checking a launch and putting it into a stream. */
#ifndef CUEMU_RUNTIME_LAUNCH_H
#define CUEMU_RUNTIME_LAUNCH_H
#include "runtime/registry.h"

typedef struct {
  dim3 grid, block;
  size_t shared_bytes;
  cudaStream_t stream;
  dim3 cluster; /* zeros for the kernel's own */
  bool is_cooperative;
} LaunchShape;

/* If set, it is called on the launching thread before each launch. */
extern void (*before_launch)(void);

/* `arguments` points to each of the kernel's. */
cudaError_t launch_kernel(const Registered *function, LaunchShape shape, void **arguments);

#endif
