/* stream.h: streams, each a queue of the machine, and the default stream's rules.
 *
 * Work in a device's legacy stream follows all earlier work in its blocking streams, and the other
 * way round. */
#ifndef CUEMU_RUNTIME_STREAM_H
#define CUEMU_RUNTIME_STREAM_H
#include "base/array.h"
#include "runtime/core/api.h"

typedef struct CUstream_st {
  Queue *queue;
  unsigned flags;
  int device;
  unsigned context; /* the number of the context that it was created in */
  bool is_legacy;
  uint64_t id;
  cudaStreamAttrValue attributes[cudaStreamAttributeMemSyncDomain + 1];
  _Atomic(struct Capture *) capture; /* while set, work becomes nodes and does not run */
  bool next_starts_early;            /* its last wait in a capture was for a programmatic event */
  ARRAY_OF(Queue *) side_queues;     /* for the branches of graphs */
  struct CUstream_st *next;
} Stream;

cudaError_t stream_find(cudaStream_t handle, Stream **stream);
/* As stream_find, but fails if a capture in progress forbids giving work to this stream. If
 * `capture` is set in the result, the caller must add a node instead of a task. */
cudaError_t stream_find_for_work(cudaStream_t handle, Stream **stream);
/* Takes the task over. */
void stream_submit(Stream *stream, Task *task);
/* Makes the stream's queue wait for what the default stream's rules put before its next task. */
void stream_join_default(Stream *stream);
/* Adds to `frontier` all the work that the stream's next task would have to wait for. */
void stream_frontier(Stream *stream, Frontier *frontier);
/* Adds to `frontier` the work of all streams of a device. */
void streams_frontier(int device, Frontier *frontier);
/* Makes all later work on a device wait for `frontier`. */
void streams_wait_for(int device, const Frontier *frontier);
cudaError_t stream_synchronize(Stream *stream);
/* Whether all other device work, earlier or later, is ordered with this stream's. */
bool stream_orders_everything(const Stream *stream);

#endif
