/* stream.h: streams, each a queue of the machine, and the default stream's rules.
 *
 * Work in the legacy stream follows all earlier work in blocking streams, and the other way round.
 */
#ifndef CUEMU_RUNTIME_STREAM_H
#define CUEMU_RUNTIME_STREAM_H
#include "runtime/api.h"

typedef struct CUstream_st {
  Queue *queue;
  unsigned flags;
  struct CUstream_st *next;
} Stream;

cudaError_t stream_find(cudaStream_t handle, Stream **stream);
/* Takes the task over. */
void stream_submit(Stream *stream, Task *task);
/* Adds all that the stream's next task would follow. */
void stream_frontier(Stream *stream, Frontier *frontier);
cudaError_t stream_synchronize(Stream *stream);
/* Whether all other device work, earlier or later, is ordered with this stream's. */
bool stream_orders_everything(const Stream *stream);

#endif
