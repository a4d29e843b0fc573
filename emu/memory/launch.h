/* launch.h: a kernel and the shape that it is launched in, which decide a block's memory. */
#ifndef CUEMU_MEMORY_LAUNCH_H
#define CUEMU_MEMORY_LAUNCH_H
#include "abi/abi.h"

typedef struct {
  const CuemuModule *module;
  const CuemuKernel *kernel;
  CuemuDim grid_dim, block_dim;
  uint32_t dynamic_shared;
  uint32_t stack_limit; /* cudaLimitStackSize, which matters only to recursion */
  CuemuDim cluster;     /* blocks per cluster; zeros for none */
  bool cooperative;
} Launch;

/* 1 for a launch without clusters. */
static inline uint32_t cluster_size(const Launch *launch) {
  return launch->cluster.x ? launch->cluster.x * launch->cluster.y * launch->cluster.z : 1;
}

/* The bytes of a block's segment that this launch uses, gaps included. */
static inline uint32_t launch_segment_size(const Launch *launch) {
  return launch->kernel->dynamic_offset + launch->dynamic_shared;
}

#endif
