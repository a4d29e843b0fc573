/* event.h: an event is the frontier of its latest recording, and the time at which that was
 * reached. */
#ifndef CUEMU_RUNTIME_EVENT_H
#define CUEMU_RUNTIME_EVENT_H
#include "runtime/core/api.h"

/* The event must exist. */
void event_record(cudaEvent_t event, Queue *queue);
void event_frontier(cudaEvent_t event, Frontier *frontier);

#endif
