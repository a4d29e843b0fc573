/* variables.h: each device's own copy of the __device__ and __constant__ variables.
 *
 * Compiled code finds a variable through one slot. So with several devices, they take turns at a
 * module that has variables: a launch waits, ordering nothing, for those of other devices. */
#ifndef CUEMU_RUNTIME_VARIABLES_H
#define CUEMU_RUNTIME_VARIABLES_H
#include "runtime/core/api.h"

/* On the current device. */
void *variable_storage(const CuemuVariable *variable);
/* Submits a grid that is to see the variables of `device`. */
void variables_submit(int device, Queue *queue, Task *grid);
/* The device must be idle. */
void variables_reset(int device);

#endif
