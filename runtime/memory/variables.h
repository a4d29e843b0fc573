/* variables.h: each device's own copy of the __device__ and __constant__ variables.
 *
 * Compiled code finds a variable through a single pointer, which can point to only one device's
 * copy at a time. A launch therefore waits for other devices' launches from the same module, if
 * that has variables. The race checks do not count this wait as synchronisation. */
#ifndef CUEMU_RUNTIME_VARIABLES_H
#define CUEMU_RUNTIME_VARIABLES_H
#include "runtime/core/api.h"

/* The address of the current device's copy. */
void *variable_storage(const CuemuVariable *variable);
/* Submits a grid that is to see the variables of `device`. */
void variables_submit(int device, Queue *queue, Task *grid);
/* The device must be idle. */
void variables_reset(int device);

#endif
