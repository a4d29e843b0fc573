/* capture.h: stream capture, as the calls that give work to a stream see it.
 *
 * While a stream is being captured, its work becomes nodes of a graph and does not run. A call that
 * cannot be captured fails, and invalidates the capture. */
#ifndef CUEMU_RUNTIME_CAPTURE_H
#define CUEMU_RUNTIME_CAPTURE_H
#include "runtime/core/stream.h"

struct KernelCall;
struct Pooled;
struct Routine;
struct Transfer;

/* What to call instead of submitting work to a stream that is being captured. The new node takes
 * over a kernel's arguments and the reference to an allocation or a routine. */
typedef struct {
  cudaError_t (*add_kernel)(Stream *stream, const struct KernelCall *call);
  cudaError_t (*add_routine)(Stream *stream, struct Routine *routine);
  cudaError_t (*add_transfer)(Stream *stream, const struct Transfer *transfer);
  cudaError_t (*add_host_function)(Stream *stream, cudaHostNodeParams function);
  cudaError_t (*add_allocation)(Stream *stream, struct Pooled *memory);
  cudaError_t (*add_free)(Stream *stream, const void *pointer);
  cudaError_t (*add_external_event)(Stream *stream, cudaGraphNodeType type, cudaEvent_t event);
  cudaError_t (*record_event)(Stream *stream, cudaEvent_t event);
  /* For an event that was recorded in a capture. The stream joins that capture. */
  cudaError_t (*wait_for_event)(Stream *stream, cudaEvent_t event, bool is_programmatic);
  void (*forget_stream)(Stream *stream);
} GraphBuilder;

/* graph/capture.c sets this before the first capture begins, so streams need not know graphs. */
extern const GraphBuilder *graph_builder;

/* Does nothing unless the stream is being captured. */
void capture_invalidate(Stream *stream);
/* These fail the current call, and invalidate the capture. */
cudaError_t capture_refuse(Stream *stream);
cudaError_t capture_refuse_outside_event(Stream *stream);
cudaError_t capture_refuse_event(cudaEvent_t event);

/* These do the same, but only if a capture in progress forbids the call. */
cudaError_t capture_check_stream(Stream *stream);
cudaError_t capture_check_device_wait(void);
cudaError_t capture_check_unsafe_call(void);

/* Fails if a stream is being captured into the graph. */
cudaError_t capture_check_unused(const struct CUgraph_st *graph);

#endif
