/* gpu.h: the recorder that is linked into a program for a real GPU.
 *
 * The linker's --wrap sends the program's calls here. The few declarations that it needs are its
 * own, so that one file serves every version of the toolkit. */
#ifndef CUEMU_RECORDER_GPU_H
#define CUEMU_RECORDER_GPU_H
#include "base/formats/record_stream.h"

typedef int Error; /* 0 is success */
typedef void *Stream;
typedef struct {
  unsigned x, y, z;
} Dim;

/* Also the start of cudaLaunchConfig_t. */
typedef struct {
  Dim grid, block;
  size_t shared;
  Stream stream;
} Shape;

/* Begins the function that stands in for `name`, which may be missing from this toolkit. */
#define WRAP(Result, name, ...)                                                                    \
  Result __real_##name(__VA_ARGS__) __attribute__((weak));                                         \
  Result __wrap_##name(__VA_ARGS__)

/* With per-thread default streams, calls have another name and stream 0 has another meaning. */
#define EACH_STREAM_MODE(define) define(, stream) define(_ptsz, stream ? stream : (Stream)2)

Error cudaPeekAtLastError(void);
Error cudaGetLastError(void);
Error cudaGetDevice(int *device);
Error cudaSetDevice(int device);

/* launches.c. The lock is recursive, and guards everything. */
void recorder_lock(void);
void recorder_unlock(void);
bool is_being_captured(Stream stream);

/* kernels.c. The device has to be idle, unless `arguments` is NULL. */
void record_kernel(const void *handle, const Shape *shape, void *const *arguments);
/* The caller frees it. */
char *readable_name(const char *symbol);

/* buffers.c. The device has to be idle. */
void record_buffers(void);

#endif
