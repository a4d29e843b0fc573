/* registers.h: the limit that a multiprocessor's 65,536 registers put on the size of a block. */
#ifndef CUEMU_RUNTIME_LAUNCH_REGISTERS_H
#define CUEMU_RUNTIME_LAUNCH_REGISTERS_H
#include "runtime/launch/function.h"

/* The most threads that the kernel's registers allow in a block. */
unsigned registers_max_threads(const CuemuKernel *kernel);
/* Refuses a larger block if the count is ptxas's, and only warns if it is an estimate. */
cudaError_t registers_check(const CuemuKernel *kernel, unsigned threads);

#endif
