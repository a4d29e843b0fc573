/* device.h: the devices, each of which presents itself as an H100 with few multiprocessors. */
#ifndef CUEMU_RUNTIME_DEVICE_H
#define CUEMU_RUNTIME_DEVICE_H
#include "runtime/core/api.h"

enum {
  MAX_DEVICES = 16,
  MAX_THREADS_PER_BLOCK = 1024,
  MAX_BLOCK_DEPTH = 64,
  MAX_GRID_HEIGHT = 65535,
  DEFAULT_SHARED_BYTES = 48 << 10,
  OPT_IN_SHARED_BYTES = 227 << 10,
  RESERVED_SHARED_BYTES = 1 << 10, /* CUDA keeps this much in each block */
  MULTIPROCESSOR_SHARED_BYTES = OPT_IN_SHARED_BYTES + RESERVED_SHARED_BYTES,
  MULTIPROCESSOR_THREADS = 2048,
  MULTIPROCESSOR_BLOCKS = 32,
  PERSISTING_L2_BYTES = 32768000,
  PITCH_ALIGNMENT = 512
};

/* The number of devices that CUDA_VISIBLE_DEVICES leaves visible, which may be 0. */
int device_count(void);
cudaError_t device_check_any(void);
/* The program has counted the devices, or named one that does not exist. If it then gives up, it is
 * told of --devices. */
void devices_may_be_too_few(bool names_another);
void devices_tell_debugger(int count);
int device_current(void);
int device_multiprocessors(void);
/* The bytes of global memory that each device has. */
size_t memory_capacity(void);
cudaError_t device_check_number(int device);
unsigned device_flags(int device);
/* The value of a limit on the current device. */
size_t device_limit(cudaLimit limit);
bool device_reaches(int device, int peer);

/* These make the host wait for all work on one device, or on the current one. */
cudaError_t device_wait(int device);
cudaError_t device_synchronize(void);
/* Waits for the device, and restores its default settings. device_reset also frees its memory. */
void device_reset_state(int device);
/* Whether a device was reset after a kernel had failed. As on a GPU, it then stays unusable. */
bool device_is_lost(void);

#endif
