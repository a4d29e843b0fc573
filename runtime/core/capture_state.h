/* capture_state.h: the captures in progress. core/capture.c decides which calls they forbid, and
 * graph/capture.c builds their graphs. */
#ifndef CUEMU_RUNTIME_CAPTURE_STATE_H
#define CUEMU_RUNTIME_CAPTURE_STATE_H
#include "base/array.h"
#include "runtime/core/capture.h"

typedef ARRAY_OF(cudaGraphNode_t) NodeList;

/* The nodes that a stream's next node will depend on, or those that a captured event stands for. */
typedef struct Tail {
  Stream *stream; /* at most one of these two is set */
  cudaEvent_t event;
  NodeList nodes;
  struct Tail *next;
} Tail;

typedef struct Capture {
  unsigned long long id;
  cudaGraph_t graph;
  bool owns_graph, is_invalidated;
  Stream *origin; /* the stream in which the capture began */
  cudaStreamCaptureMode mode;
  pthread_t thread;
  Tail *tails;
  struct Capture *next;
} Capture;

/* Guards all graphs and captures, and is recursive. No worker or callback takes it. */
extern pthread_mutex_t graphs_lock;
/* Without the lock, this may only be compared with NULL. */
extern _Atomic(Capture *) active_captures;

#define EACH_CAPTURE(capture)                                                                      \
  for (Capture *capture = active_captures; capture; capture = capture->next)
#define EACH_TAIL(tail, capture) for (Tail *tail = (capture)->tails; tail; tail = tail->next)

/* These need the lock. The first two return NULL if there is no such capture. */
Capture *capture_of_event(cudaEvent_t event);
Capture *capture_on(int device, bool only_blocking);
/* Invalidates the capture, which may be NULL, and fails the current call with `code`. */
cudaError_t capture_fail(Capture *capture, cudaError_t code, const char *reason);

#endif
