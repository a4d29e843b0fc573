/* device.h: the one device, which presents itself as an H100 with few multiprocessors. */
#ifndef CUEMU_RUNTIME_DEVICE_H
#define CUEMU_RUNTIME_DEVICE_H
#include "runtime/api.h"

enum {
  MAX_THREADS_PER_BLOCK = 1024,
  MAX_BLOCK_DEPTH = 64,
  MAX_GRID_HEIGHT = 65535,
  DEFAULT_SHARED_BYTES = 48 << 10,
  OPT_IN_SHARED_BYTES = 227 << 10
};

cudaError_t device_check_number(int device);
size_t device_limit(cudaLimit limit);
/* Waits for all work, as the host. */
cudaError_t device_synchronize(void);

#endif
