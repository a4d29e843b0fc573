/* ptxas.h: the exact number of registers, from NVIDIA's compiler where it is installed. */
#ifndef CUEMU_DRIVER_PTXAS_H
#define CUEMU_DRIVER_PTXAS_H
#include "compiler/driver/options/flags.h"

/* The device options, with nvcc's arguments for compiling this file. */
DeviceOptions options_with_nvcc(const Invocation *invocation, const char *path);
/* Replaces the kernels' estimates by ptxas's counts. That takes as long as a build with nvcc, so it
 * is done only if the user asks for resource usage, or some kernel's estimate is high. Without
 * nvcc, or if it fails, the estimates stay. */
void count_registers(Program *program);

#endif
