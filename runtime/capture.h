/* capture.h: turning the work of streams into a graph, and the calls that spoil such a capture. */
#ifndef CUEMU_RUNTIME_CAPTURE_H
#define CUEMU_RUNTIME_CAPTURE_H
#include "runtime/stream.h"
#include "runtime/work.h"

/* For a stream that is being captured. capture_add takes the work over. */
cudaError_t capture_add(Stream *stream, Work work);
cudaError_t capture_record(Stream *stream, cudaEvent_t event);
/* For an event that was recorded in a capture. Any stream that waits for it joins that capture. */
cudaError_t capture_wait(Stream *stream, cudaEvent_t event);

/* If the stream is being captured. */
void capture_spoil(Stream *stream);
/* These fail, and spoil the capture. */
cudaError_t capture_refuse(Stream *stream);
cudaError_t capture_refuse_outside_event(Stream *stream);
cudaError_t capture_refuse_event(cudaEvent_t event);

/* These do so only if some capture is in the way. */
cudaError_t capture_check_stream(Stream *stream);
cudaError_t capture_check_device_wait(void);
cudaError_t capture_check_unsafe_call(void);

cudaError_t capture_check_unused(const Graph *graph);
void capture_forget_stream(Stream *stream);

#endif
