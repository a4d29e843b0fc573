/* callback.h: the program's own functions as work in a stream. */
#ifndef CUEMU_RUNTIME_CALLBACK_H
#define CUEMU_RUNTIME_CALLBACK_H
#include "runtime/core/api.h"

Task *callback_task(cudaHostNodeParams function, TaskRecord record);

#endif
