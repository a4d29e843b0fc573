/* launch_primitives.h: what device code calls for dynamic parallelism. This header is both C and
 * CUDA C++. Each int is a cudaError_t. */
#ifndef CUEMU_LAUNCH_PRIMITIVES_H
#define CUEMU_LAUNCH_PRIMITIVES_H
#include "primitives.h"

#ifndef cudaStreamTailLaunch
#define cudaStreamTailLaunch ((cudaStream_t)3)
#define cudaStreamFireAndForget ((cudaStream_t)4)
#endif

/* `symbol` names a kernel of the running module. */
CUEMU_PRIMITIVE int __cuemu_device_launch(const char *symbol, const void *parameters,
                                          unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                          unsigned block_x, unsigned block_y, unsigned block_z,
                                          unsigned shared_bytes, void *stream);
/* Without `from`, it fills with `byte`. */
CUEMU_PRIMITIVE int __cuemu_device_transfer(void *to, const void *from, int byte,
                                            __SIZE_TYPE__ bytes, void *stream);
/* Runs what this block has launched so far. */
CUEMU_PRIMITIVE void __cuemu_device_await_children(void);
CUEMU_PRIMITIVE int __cuemu_device_last_error(int clear);

#endif
