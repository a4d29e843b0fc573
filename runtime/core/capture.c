#include "runtime/core/capture.h"
#include "runtime/core/capture_state.h"
#include "runtime/core/device.h"

const GraphBuilder *graph_builder;
_Atomic(Capture *) active_captures;
pthread_mutex_t graphs_lock;

__attribute__((constructor(102))) static void make_lock(void) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
  pthread_mutex_init(&graphs_lock, &attributes);
  pthread_mutexattr_destroy(&attributes);
}

Capture *capture_of_event(cudaEvent_t event) {
  EACH_CAPTURE(capture) EACH_TAIL(tail, capture) if (tail->event == event) return capture;
  return NULL;
}

cudaError_t capture_fail(Capture *capture, cudaError_t code, const char *reason) {
  if (capture) capture->is_invalidated = true;
  return api_fail(code, "%s", reason);
}

void capture_invalidate(Stream *stream) {
  HOLD(&graphs_lock);
  if (stream->capture) stream->capture->is_invalidated = true;
}

cudaError_t capture_refuse(Stream *stream) {
  HOLD(&graphs_lock);
  return capture_fail(stream->capture, cudaErrorStreamCaptureUnsupported,
                      "this cannot be done to a stream while it is being captured");
}

cudaError_t capture_refuse_outside_event(Stream *stream) {
  HOLD(&graphs_lock);
  return capture_fail(stream->capture, cudaErrorStreamCaptureIsolation,
                      "the event was recorded outside the capture");
}

cudaError_t capture_refuse_event(cudaEvent_t event) {
  HOLD(&graphs_lock);
  Capture *capture = capture_of_event(event);
  return capture_fail(capture, capture ? cudaErrorCapturedEvent : cudaErrorInvalidValue,
                      "the event was last recorded in a capture, where it only marks a dependency");
}

Capture *capture_on(int device, bool only_blocking) {
  EACH_CAPTURE(capture) EACH_TAIL(tail, capture) {
    const Stream *stream = tail->stream;
    if (stream && stream->device == device &&
        !(only_blocking && stream->flags & cudaStreamNonBlocking))
      return capture;
  }
  return NULL;
}

cudaError_t capture_check_stream(Stream *stream) {
  if (!active_captures) return cudaSuccess;
  HOLD(&graphs_lock);
  Capture *own = stream->capture,
          *other = stream->is_legacy ? capture_on(stream->device, true) : NULL;
  REQUIRE(!own || !own->is_invalidated, cudaErrorStreamCaptureInvalidated,
          "an earlier error has invalidated the capture");
  return other ? capture_fail(other, cudaErrorStreamCaptureImplicit,
                              "the legacy stream would wait for a stream that is being captured")
               : cudaSuccess;
}

cudaError_t capture_check_device_wait(void) {
  if (!active_captures) return cudaSuccess;
  HOLD(&graphs_lock);
  Capture *capture = capture_on(device_current(), false);
  return capture ? capture_fail(capture, cudaErrorStreamCaptureUnsupported,
                                "a stream of the device is being captured")
                 : cudaSuccess;
}

cudaError_t capture_check_unsafe_call(void) {
  if (!active_captures || host_thread()->capture_mode == cudaStreamCaptureModeRelaxed)
    return cudaSuccess;
  HOLD(&graphs_lock);
  EACH_CAPTURE(capture) {
    bool forbids = pthread_equal(capture->thread, pthread_self())
                       ? capture->mode != cudaStreamCaptureModeRelaxed
                       : capture->mode == cudaStreamCaptureModeGlobal &&
                             host_thread()->capture_mode == cudaStreamCaptureModeGlobal;
    if (forbids)
      return capture_fail(capture, cudaErrorStreamCaptureUnsupported,
                          "a stream is being captured, and the graph would not repeat this call");
  }
  return cudaSuccess;
}

cudaError_t capture_check_unused(const struct CUgraph_st *graph) {
  EACH_CAPTURE(capture)
  REQUIRE(capture->graph != graph, cudaErrorIllegalState,
          "a stream is being captured into the graph");
  return cudaSuccess;
}
