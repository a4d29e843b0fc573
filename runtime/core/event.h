/* event.h: CUDA events. An event holds the work that came before its latest cudaEventRecord, as a
 * Frontier, and the time at which that work finished. */
#ifndef CUEMU_RUNTIME_EVENT_H
#define CUEMU_RUNTIME_EVENT_H
#include "runtime/core/api.h"

/* The event must exist. */
void event_record(cudaEvent_t event, Queue *queue);
void event_frontier(cudaEvent_t event, Frontier *frontier);

#endif
