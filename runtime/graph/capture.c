/* Stream capture: building a graph from the work that streams are given. */
#include "runtime/core/capture_state.h"
#include "runtime/graph/graph.h"
#include <stdlib.h>

static NodeList *tail_of(Capture *capture, Stream *stream, cudaEvent_t event) {
  EACH_TAIL(tail, capture) if (tail->stream == stream && tail->event == event) return &tail->nodes;
  Tail *tail = emu_alloc(sizeof *tail);
  *tail = (Tail){stream, event, .next = capture->tails};
  capture->tails = tail;
  return &tail->nodes;
}

static NodeList *stream_tail(Stream *stream) { return tail_of(stream->capture, stream, NULL); }

/* ---- Work and events ---- */

/* Another thread may have ended the capture since the caller checked. */
#define REQUIRE_CAPTURE(stream)                                                                    \
  REQUIRE((stream)->capture, cudaErrorIllegalState, "the stream is not being captured")

static cudaError_t capture_add(Stream *stream, Work work) {
  HOLD(&graphs_lock);
  if (!stream->capture) work_clear(&work);
  REQUIRE_CAPTURE(stream);
  if (work.type == cudaGraphNodeTypeKernel)
    work.kernel.shape.starts_early |= stream->next_starts_early;
  stream->next_starts_early = false;
  NodeList *tail = stream_tail(stream);
  Node *node = graph_add(stream->capture->graph, tail->items, tail->count, work);
  ARRAY_CLEAR(tail);
  ARRAY_APPEND(tail, node);
  return cudaSuccess;
}

static cudaError_t record_event(Stream *stream, cudaEvent_t event) {
  HOLD(&graphs_lock);
  REQUIRE_CAPTURE(stream);
  EACH_CAPTURE(other)
  EACH_TAIL(tail, other) if (other != stream->capture && tail->event == event) tail->event = NULL;
  NodeList *recorded = tail_of(stream->capture, NULL, event), *tail = stream_tail(stream);
  ARRAY_CLEAR(recorded);
  nodes_merge(recorded, tail->items, tail->count);
  return cudaSuccess;
}

static cudaError_t wait_for_event(Stream *stream, cudaEvent_t event, bool is_programmatic) {
  HOLD(&graphs_lock);
  Capture *capture = capture_of_event(event);
  if (!capture) return capture_refuse_event(event);
  if (stream->is_legacy)
    return capture_fail(capture, cudaErrorStreamCaptureImplicit,
                        "the legacy stream cannot join a capture");
  if (stream->capture && stream->capture != capture)
    return capture_fail(stream->capture, cudaErrorStreamCaptureMerge,
                        "the event is of another capture");
  stream->capture = capture;
  NodeList *recorded = tail_of(capture, NULL, event), *tail = stream_tail(stream);
  size_t known = tail->count;
  nodes_merge(tail, recorded->items, recorded->count);
  stream->next_starts_early = is_programmatic && tail->count > known;
  return cudaSuccess;
}

static cudaError_t add_kernel(Stream *stream, const KernelCall *call) {
  return capture_add(stream, (Work){cudaGraphNodeTypeKernel, api_call, .kernel = *call});
}

static cudaError_t add_routine(Stream *stream, Routine *routine) {
  return capture_add(stream, (Work){cudaGraphNodeTypeKernel, api_call, .routine = routine});
}

static cudaError_t add_transfer(Stream *stream, const Transfer *transfer) {
  return capture_add(stream, work_of_transfer(*transfer));
}

static cudaError_t add_host_function(Stream *stream, cudaHostNodeParams function) {
  return capture_add(stream, (Work){cudaGraphNodeTypeHost, api_call, .host = function});
}

static cudaError_t add_allocation(Stream *stream, Pooled *memory) {
  return capture_add(stream, (Work){cudaGraphNodeTypeMemAlloc, api_call, .memory = memory});
}

static cudaError_t add_free(Stream *stream, const void *pointer) {
  Work work;
  TRY(work_of_free(pointer, &work));
  return capture_add(stream, work);
}

static cudaError_t add_external_event(Stream *stream, cudaGraphNodeType type, cudaEvent_t event) {
  return capture_add(stream, (Work){type, api_call, .event = event});
}

/* ---- Beginning and ending ---- */

static void end(Capture *doomed, bool keeps_graph) {
  if (active_captures == doomed) active_captures = doomed->next;
  EACH_CAPTURE(capture) if (capture->next == doomed) capture->next = doomed->next;
  for (Tail *tail; (tail = doomed->tails); free(tail)) {
    doomed->tails = tail->next;
    if (tail->stream) tail->stream->capture = NULL;
    ARRAY_CLEAR(&tail->nodes);
  }
  if (doomed->owns_graph && !keeps_graph) graph_free(doomed->graph);
  free(doomed);
}

static void forget_stream(Stream *stream) {
  HOLD(&graphs_lock);
  Capture *capture = stream->capture;
  if (!capture) return;
  EACH_TAIL(tail, capture) if (tail->stream == stream) tail->stream = NULL;
  if (capture->origin == stream) end(capture, false);
}

static const GraphBuilder builder = {.add_kernel = add_kernel,
                                     .add_routine = add_routine,
                                     .add_transfer = add_transfer,
                                     .add_host_function = add_host_function,
                                     .add_allocation = add_allocation,
                                     .add_free = add_free,
                                     .add_external_event = add_external_event,
                                     .record_event = record_event,
                                     .wait_for_event = wait_for_event,
                                     .forget_stream = forget_stream};

static cudaError_t begin(cudaStream_t handle, Graph *graph, cudaStreamCaptureMode mode,
                         Stream **stream) {
  static unsigned long long last_id;
  TRY(stream_find(handle, stream));
  REQUIRE((unsigned)mode <= cudaStreamCaptureModeRelaxed, cudaErrorInvalidValue,
          "%d is not a cudaStreamCaptureMode", (int)mode);
  REQUIRE(!(*stream)->is_legacy, cudaErrorStreamCaptureUnsupported,
          "the legacy stream cannot be captured");
  REQUIRE(!(*stream)->capture, cudaErrorIllegalState, "the stream is being captured already");
  if (!graph_builder) graph_builder = &builder;
  Capture *capture = emu_alloc(sizeof *capture);
  *capture = (Capture){++last_id,      graph ? graph : graph_new(),
                       !graph,         false,
                       *stream,        mode,
                       pthread_self(), NULL,
                       active_captures};
  (*stream)->capture = active_captures = capture;
  stream_tail(*stream);
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode) {
  GRAPH_BEGIN();
  Stream *stream;
  return begin(handle, NULL, mode, &stream);
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t handle, cudaGraph_t graph,
                                          const cudaGraphNode_t *after,
                                          const cudaGraphEdgeData *edges, size_t count,
                                          cudaStreamCaptureMode mode) {
  GRAPH_BEGIN();
  Stream *stream;
  (void)edges;
  TRY(graph_check_members(graph, after, count));
  TRY(begin(handle, graph, mode, &stream));
  nodes_merge(stream_tail(stream), after, count);
  return cudaSuccess;
}

/* Whether every stream that was forked into the capture has been joined back to the stream that
 * began it. */
static bool is_joined(Capture *capture) {
  bool *reached = emu_alloc(capture->graph->nodes.count + 1), all = true;
  NodeList pending = {0};
  EACH_NODE(node, *stream_tail(capture->origin)) ARRAY_APPEND(&pending, node);
  while (pending.count) {
    const Node *node = pending.items[--pending.count];
    if (reached[node->index]) continue;
    reached[node->index] = true;
    EACH_NODE(earlier, node->after) ARRAY_APPEND(&pending, earlier);
  }
  EACH_TAIL(tail, capture)
  EACH_NODE(node, tail->nodes) all &= reached[node->index] || !tail->stream;
  ARRAY_CLEAR(&pending);
  free(reached);
  return all;
}

static cudaError_t check_ending(Capture *capture) {
  REQUIRE(capture->mode == cudaStreamCaptureModeRelaxed ||
              pthread_equal(capture->thread, pthread_self()),
          cudaErrorStreamCaptureWrongThread, "another thread began the capture");
  REQUIRE(!capture->is_invalidated, cudaErrorStreamCaptureInvalidated,
          "an earlier error has invalidated the capture");
  REQUIRE(is_joined(capture), cudaErrorStreamCaptureUnjoined,
          "a stream that joined the capture has work that this one never waited for");
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t *graph) {
  GRAPH_BEGIN();
  Stream *stream;
  if (graph) *graph = NULL;
  TRY(stream_find(handle, &stream));
  REQUIRE_CAPTURE(stream);
  Capture *capture = stream->capture;
  if (capture->origin != stream)
    return capture_fail(capture, cudaErrorStreamCaptureUnmatched,
                        "the capture began in another stream");
  cudaError_t code = check_ending(capture);
  bool delivers = graph && code == cudaSuccess;
  if (delivers) *graph = capture->graph;
  end(capture, delivers);
  return code;
}

/* ---- Questions and settings ---- */

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t handle, cudaStreamCaptureStatus *status,
                                     unsigned long long *id, cudaGraph_t *graph,
                                     const cudaGraphNode_t **after, const cudaGraphEdgeData **edges,
                                     size_t *count) {
  GRAPH_BEGIN();
  Stream *stream;
  REQUIRE_POINTER(status);
  TRY(stream_find(handle, &stream));
  REQUIRE(!stream->is_legacy || !capture_on(stream->device, true), cudaErrorStreamCaptureImplicit,
          "a blocking stream is being captured");
  const Capture *capture = stream->capture;
  *status = !capture                  ? cudaStreamCaptureStatusNone
            : capture->is_invalidated ? cudaStreamCaptureStatusInvalidated
                                      : cudaStreamCaptureStatusActive;
  if (*status != cudaStreamCaptureStatusActive) return cudaSuccess;
  const NodeList *tail = stream_tail(stream);
  if (id) *id = capture->id;
  if (graph) *graph = capture->graph;
  if (after) *after = tail->items;
  if (count) *count = tail->count;
  if (!edges) return cudaSuccess;
  free(host_thread()->capture_edges);
  *edges = host_thread()->capture_edges = emu_alloc((tail->count + 1) * sizeof **edges);
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status) {
  API_BEGIN();
  return cudaStreamGetCaptureInfo(stream, status, NULL, NULL, NULL, NULL, NULL);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t handle, cudaGraphNode_t *after,
                                                const cudaGraphEdgeData *edges, size_t count,
                                                unsigned flags) {
  GRAPH_BEGIN();
  Stream *stream;
  (void)edges;
  REQUIRE_FLAGS(flags, cudaStreamSetCaptureDependencies);
  TRY(stream_find(handle, &stream));
  REQUIRE_CAPTURE(stream);
  TRY(graph_check_members(stream->capture->graph, after, count));
  /* `after` may be the very list that cudaStreamGetCaptureInfo gave. */
  NodeList *tail = stream_tail(stream), updated = {0};
  if (flags == cudaStreamAddCaptureDependencies) nodes_merge(&updated, tail->items, tail->count);
  nodes_merge(&updated, after, count);
  ARRAY_CLEAR(tail);
  *tail = updated;
  return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode) {
  API_BEGIN();
  REQUIRE(mode && (unsigned)*mode <= cudaStreamCaptureModeRelaxed, cudaErrorInvalidValue,
          "the mode is not a cudaStreamCaptureMode");
  cudaStreamCaptureMode before = host_thread()->capture_mode;
  host_thread()->capture_mode = *mode;
  *mode = before;
  return cudaSuccess;
}
