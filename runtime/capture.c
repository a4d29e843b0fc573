#include "runtime/capture.h"
#include "runtime/device.h"
#include "runtime/graph.h"
#include <stdlib.h>

/* The nodes that a stream's next work follows, or that an event stands for. */
typedef struct Tail {
  Stream *stream;    /* either this */
  cudaEvent_t event; /* or this */
  NodeList nodes;
  struct Tail *next;
} Tail;

typedef struct Capture {
  unsigned long long id;
  Graph *graph;
  bool owns_graph, is_spoilt;
  Stream *origin;
  cudaStreamCaptureMode mode;
  pthread_t thread;
  Tail *tails;
  struct Capture *next;
} Capture;

/* Read without the lock only to see that there is none. */
static _Atomic(Capture *) captures;
static _Thread_local cudaStreamCaptureMode thread_mode;

#define EACH_CAPTURE(capture) for (Capture *capture = captures; capture; capture = capture->next)
#define EACH_TAIL(tail, capture) for (Tail *tail = (capture)->tails; tail; tail = tail->next)

static NodeList *tail_of(Capture *capture, Stream *stream, cudaEvent_t event) {
  EACH_TAIL(tail, capture) if (tail->stream == stream && tail->event == event) return &tail->nodes;
  Tail *tail = emu_alloc(sizeof *tail);
  *tail = (Tail){stream, event, .next = capture->tails};
  capture->tails = tail;
  return &tail->nodes;
}

static NodeList *stream_tail(Stream *stream) { return tail_of(stream->capture, stream, NULL); }

static Capture *capture_of_event(cudaEvent_t event) {
  EACH_CAPTURE(capture) EACH_TAIL(tail, capture) if (tail->event == event) return capture;
  return NULL;
}

/* ---- What spoils a capture ---- */

static cudaError_t spoil(Capture *capture, cudaError_t code, const char *reason) {
  if (capture) capture->is_spoilt = true;
  return api_fail(code, "%s", reason);
}

void capture_spoil(Stream *stream) {
  HOLD(&graphs_lock);
  if (stream->capture) stream->capture->is_spoilt = true;
}

cudaError_t capture_refuse(Stream *stream) {
  HOLD(&graphs_lock);
  return spoil(stream->capture, cudaErrorStreamCaptureUnsupported,
               "this cannot be done to a stream while it is being captured");
}

cudaError_t capture_refuse_outside_event(Stream *stream) {
  HOLD(&graphs_lock);
  return spoil(stream->capture, cudaErrorStreamCaptureIsolation,
               "the event was recorded outside the capture");
}

cudaError_t capture_refuse_event(cudaEvent_t event) {
  HOLD(&graphs_lock);
  Capture *capture = capture_of_event(event);
  return spoil(capture, capture ? cudaErrorCapturedEvent : cudaErrorInvalidValue,
               "the event was last recorded in a capture, where it only marks a dependency");
}

static Capture *capture_on(int device, bool only_blocking) {
  EACH_CAPTURE(capture) EACH_TAIL(tail, capture) {
    const Stream *stream = tail->stream;
    if (stream && stream->device == device &&
        !(only_blocking && stream->flags & cudaStreamNonBlocking))
      return capture;
  }
  return NULL;
}

cudaError_t capture_check_stream(Stream *stream) {
  if (!captures) return cudaSuccess;
  HOLD(&graphs_lock);
  Capture *own = stream->capture,
          *other = stream->is_legacy ? capture_on(stream->device, true) : NULL;
  REQUIRE(!own || !own->is_spoilt, cudaErrorStreamCaptureInvalidated,
          "an earlier error has spoilt the capture");
  return other ? spoil(other, cudaErrorStreamCaptureImplicit,
                       "the legacy stream would wait for a stream that is being captured")
               : cudaSuccess;
}

cudaError_t capture_check_device_wait(void) {
  if (!captures) return cudaSuccess;
  HOLD(&graphs_lock);
  Capture *capture = capture_on(device_current(), false);
  return capture ? spoil(capture, cudaErrorStreamCaptureUnsupported,
                         "a stream of the device is being captured")
                 : cudaSuccess;
}

cudaError_t capture_check_unsafe_call(void) {
  if (!captures || thread_mode == cudaStreamCaptureModeRelaxed) return cudaSuccess;
  HOLD(&graphs_lock);
  EACH_CAPTURE(capture) {
    bool forbids = pthread_equal(capture->thread, pthread_self())
                       ? capture->mode != cudaStreamCaptureModeRelaxed
                       : capture->mode == cudaStreamCaptureModeGlobal &&
                             thread_mode == cudaStreamCaptureModeGlobal;
    if (forbids)
      return spoil(capture, cudaErrorStreamCaptureUnsupported,
                   "a stream is being captured, and the graph would not repeat this call");
  }
  return cudaSuccess;
}

cudaError_t capture_check_unused(const Graph *graph) {
  EACH_CAPTURE(capture)
  REQUIRE(capture->graph != graph, cudaErrorIllegalState,
          "a stream is being captured into the graph");
  return cudaSuccess;
}

/* ---- Work and events ---- */

/* Another thread may have ended it since the caller looked. */
#define REQUIRE_CAPTURE(stream)                                                                    \
  REQUIRE((stream)->capture, cudaErrorIllegalState, "the stream is not being captured")

cudaError_t capture_add(Stream *stream, Work work) {
  HOLD(&graphs_lock);
  if (!stream->capture) work_clear(&work);
  REQUIRE_CAPTURE(stream);
  NodeList *tail = stream_tail(stream);
  Node *node = graph_add(stream->capture->graph, tail->items, tail->count, work);
  nodes_clear(tail);
  nodes_append(tail, node);
  return cudaSuccess;
}

cudaError_t capture_record(Stream *stream, cudaEvent_t event) {
  HOLD(&graphs_lock);
  REQUIRE_CAPTURE(stream);
  EACH_CAPTURE(other)
  EACH_TAIL(tail, other) if (other != stream->capture && tail->event == event) tail->event = NULL;
  NodeList *mark = tail_of(stream->capture, NULL, event), *tail = stream_tail(stream);
  nodes_clear(mark);
  nodes_merge(mark, tail->items, tail->count);
  return cudaSuccess;
}

cudaError_t capture_wait(Stream *stream, cudaEvent_t event) {
  HOLD(&graphs_lock);
  Capture *capture = capture_of_event(event);
  if (!capture) return capture_refuse_event(event);
  if (stream->is_legacy)
    return spoil(capture, cudaErrorStreamCaptureImplicit,
                 "the legacy stream cannot join a capture");
  if (stream->capture && stream->capture != capture)
    return spoil(stream->capture, cudaErrorStreamCaptureMerge, "the event is of another capture");
  stream->capture = capture;
  NodeList *mark = tail_of(capture, NULL, event);
  nodes_merge(stream_tail(stream), mark->items, mark->count);
  return cudaSuccess;
}

/* ---- Beginning and ending ---- */

static cudaError_t begin(cudaStream_t handle, Graph *graph, cudaStreamCaptureMode mode,
                         Stream **stream) {
  static unsigned long long last_id;
  TRY(stream_find(handle, stream));
  REQUIRE((unsigned)mode <= cudaStreamCaptureModeRelaxed, cudaErrorInvalidValue,
          "%d is not a cudaStreamCaptureMode", (int)mode);
  REQUIRE(!(*stream)->is_legacy, cudaErrorStreamCaptureUnsupported,
          "the legacy stream cannot be captured");
  REQUIRE(!(*stream)->capture, cudaErrorIllegalState, "the stream is being captured already");
  Capture *capture = emu_alloc(sizeof *capture);
  *capture = (Capture){
      ++last_id, graph ? graph : graph_new(), !graph, false, *stream, mode, pthread_self(), NULL,
      captures};
  (*stream)->capture = captures = capture;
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

/* Whether the origin's tail follows the work of every other stream. */
static bool is_joined(Capture *capture) {
  bool *reached = emu_alloc(capture->graph->nodes.count + 1), all = true;
  NodeList pending = {0};
  EACH_NODE(node, *stream_tail(capture->origin)) nodes_append(&pending, node);
  while (pending.count) {
    const Node *node = pending.items[--pending.count];
    if (reached[node->index]) continue;
    reached[node->index] = true;
    EACH_NODE(earlier, node->after) nodes_append(&pending, earlier);
  }
  EACH_TAIL(tail, capture)
  EACH_NODE(node, tail->nodes) all &= reached[node->index] || !tail->stream;
  nodes_clear(&pending);
  free(reached);
  return all;
}

static void end(Capture *doomed, bool keeps_graph) {
  if (captures == doomed) captures = doomed->next;
  EACH_CAPTURE(capture) if (capture->next == doomed) capture->next = doomed->next;
  for (Tail *tail; (tail = doomed->tails); free(tail)) {
    doomed->tails = tail->next;
    if (tail->stream) tail->stream->capture = NULL;
    nodes_clear(&tail->nodes);
  }
  if (doomed->owns_graph && !keeps_graph) graph_free(doomed->graph);
  free(doomed);
}

static cudaError_t check_ending(Capture *capture) {
  REQUIRE(capture->mode == cudaStreamCaptureModeRelaxed ||
              pthread_equal(capture->thread, pthread_self()),
          cudaErrorStreamCaptureWrongThread, "another thread began the capture");
  REQUIRE(!capture->is_spoilt, cudaErrorStreamCaptureInvalidated,
          "an earlier error has spoilt the capture");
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
    return spoil(capture, cudaErrorStreamCaptureUnmatched, "the capture began in another stream");
  cudaError_t code = check_ending(capture);
  bool delivers = graph && code == cudaSuccess;
  if (delivers) *graph = capture->graph;
  end(capture, delivers);
  return code;
}

void capture_forget_stream(Stream *stream) {
  if (!stream->capture) return;
  HOLD(&graphs_lock);
  Capture *capture = stream->capture;
  if (!capture) return;
  EACH_TAIL(tail, capture) if (tail->stream == stream) tail->stream = NULL;
  if (capture->origin == stream) end(capture, false);
}

/* ---- Questions and settings ---- */

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t handle, cudaStreamCaptureStatus *status,
                                     unsigned long long *id, cudaGraph_t *graph,
                                     const cudaGraphNode_t **after, const cudaGraphEdgeData **edges,
                                     size_t *count) {
  GRAPH_BEGIN();
  static _Thread_local cudaGraphEdgeData *plain_edges;
  Stream *stream;
  REQUIRE_POINTER(status);
  TRY(stream_find(handle, &stream));
  REQUIRE(!stream->is_legacy || !capture_on(stream->device, true), cudaErrorStreamCaptureImplicit,
          "a blocking stream is being captured");
  const Capture *capture = stream->capture;
  *status = !capture             ? cudaStreamCaptureStatusNone
            : capture->is_spoilt ? cudaStreamCaptureStatusInvalidated
                                 : cudaStreamCaptureStatusActive;
  if (*status != cudaStreamCaptureStatusActive) return cudaSuccess;
  const NodeList *tail = stream_tail(stream);
  if (id) *id = capture->id;
  if (graph) *graph = capture->graph;
  if (after) *after = tail->items;
  if (count) *count = tail->count;
  if (!edges) return cudaSuccess;
  free(plain_edges);
  *edges = plain_edges = emu_alloc((tail->count + 1) * sizeof *plain_edges);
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
  nodes_clear(tail);
  *tail = updated;
  return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode) {
  API_BEGIN();
  REQUIRE(mode && (unsigned)*mode <= cudaStreamCaptureModeRelaxed, cudaErrorInvalidValue,
          "the mode is not a cudaStreamCaptureMode");
  cudaStreamCaptureMode before = thread_mode;
  thread_mode = *mode;
  *mode = before;
  return cudaSuccess;
}
