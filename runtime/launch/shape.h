/* shape.h: the sizes of grid, block and shared memory that a GPU refuses, and why. */
#ifndef CUEMU_RUNTIME_LAUNCH_SHAPE_H
#define CUEMU_RUNTIME_LAUNCH_SHAPE_H
#include "runtime/launch/launch.h"

cudaError_t shape_check(const Registered *function, LaunchShape shape);

#endif
