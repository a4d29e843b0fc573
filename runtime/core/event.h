/* event.h: CUDA events. An event holds the work that came before its latest cudaEventRecord, as a
 * Frontier, and the time at which that work finished. */
#ifndef CUEMU_RUNTIME_EVENT_H
#define CUEMU_RUNTIME_EVENT_H
#include "runtime/core/api.h"

/* The event must exist. */
void event_record(cudaEvent_t event, Queue *queue);
/* Records an event that the stream's last kernel triggers before it ends. `earlier_events` is how
 * many others have been recorded since that launch. */
cudaError_t event_record_trigger(cudaEvent_t event, cudaStream_t stream, unsigned earlier_events);
void event_frontier(cudaEvent_t event, Frontier *frontier);

#endif
