/* Resetting a device, which frees its memory and gives its variables their first values again. */
#include "emu/memory/heap.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/variables.h"

void device_reset(int device) {
  device_reset_state(device);
  if (device_count() == 1) heap_reset(); /* otherwise another device may be using the heap */
  memory_free_context(device);
  variables_reset(device);
}

cudaError_t cudaDeviceReset(void) {
  API_ENTER();
  device_reset(device_current());
  return cudaSuccess;
}

/* Its name before CUDA 4. */
cudaError_t cudaThreadExit(void) {
  API_ENTER();
  return cudaDeviceReset();
}
