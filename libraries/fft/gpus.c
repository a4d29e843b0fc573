#include "libraries/fft/gpus.h"
#include "runtime/core/context.h"
#include "runtime/core/stream.h"

static void restore_context(Context *const *context) { context_replace_current(*context); }
/* Makes a device current to the end of the block. */
#define ON_DEVICE(id)                                                                              \
  __attribute__((cleanup(restore_context), unused)) Context *const before = context_current();     \
  TRY(cudaSetDevice(id))

cudaError_t gpus_create_streams(Gpus *gpus) {
  for (int gpu = 0; gpu < gpus->count; gpu++) {
    ON_DEVICE(gpus->ids[gpu]);
    if (!gpus->streams[gpu]) TRY(cudaStreamCreate(&gpus->streams[gpu]));
  }
  return cudaSuccess;
}

void gpus_destroy_streams(const Gpus *gpus) {
  for (int gpu = 0; gpu < MAX_GPUS; gpu++)
    if (gpus->streams[gpu]) cudaStreamDestroy(gpus->streams[gpu]);
}

cudaError_t gpus_allocate(const Gpus *gpus, int gpu, void **memory, size_t size) {
  if (!size) return cudaSuccess;
  if (!gpus->count) return cudaMalloc(memory, size);
  ON_DEVICE(gpus->ids[gpu]);
  return cudaMalloc(memory, size);
}

cudaError_t gpus_await(const Gpus *gpus, Await await) {
  for (int gpu = 0; gpu < gpus->count; gpu++) {
    ON_DEVICE(gpus->ids[gpu]);
    if (await == AWAIT_ALL)
      TRY(cudaDeviceSynchronize());
    else
      TRY(cudaStreamSynchronize(await == AWAIT_OWN_STREAM ? gpus->streams[gpu] : cudaStreamLegacy));
  }
  return cudaSuccess;
}

/* A graph orders its own nodes, so a stream that is being captured is left alone. */
static cudaError_t follow(cudaStream_t later_handle, cudaStream_t earlier_handle) {
  Stream *later, *earlier;
  TRY(stream_find(later_handle, &later));
  TRY(stream_find(earlier_handle, &earlier));
  if (later->capture || earlier->capture) return cudaSuccess;
  Frontier work = {0};
  stream_frontier(earlier, &work);
  queue_wait_for(later->queue, &work);
  frontier_clear(&work);
  return cudaSuccess;
}

cudaError_t gpus_enter(const Gpus *gpus, cudaStream_t stream) {
  for (int gpu = 0; gpu < gpus->count; gpu++) TRY(follow(stream, gpus->streams[gpu]));
  return cudaSuccess;
}

cudaError_t gpus_leave(const Gpus *gpus, cudaStream_t stream) {
  for (int gpu = 0; gpu < gpus->count; gpu++) TRY(follow(gpus->streams[gpu], stream));
  return cudaSuccess;
}
