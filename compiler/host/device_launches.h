/* device_launches.h: kernels that launch kernels. */
#ifndef CUEMU_DEVICE_LAUNCHES_H
#define CUEMU_DEVICE_LAUNCHES_H
#include "compiler/ir/sites.h"

/* In clang's device module, makes each launch name its kernel by a string with its symbol. */
void lower_device_launches(Module module);
/* Warns of cudaDeviceSynchronize in device code, which current nvcc refuses. */
void warn_of_removed_calls(Module module);

#endif
