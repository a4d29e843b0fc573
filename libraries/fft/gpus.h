/* gpus.h: the GPUs of a plan, and how its calls are ordered with their other work.
 *
 * As in cuFFT, a plan has a blocking stream on each GPU. Its work therefore follows the earlier
 * work of their default streams, and comes before the later. */
#ifndef CUEMU_FFT_GPUS_H
#define CUEMU_FFT_GPUS_H
#include "libraries/fft/spread.h"

typedef struct {
  int count; /* 0 until cufftXtSetGPUs */
  int ids[MAX_GPUS];
  cudaStream_t streams[MAX_GPUS];
} Gpus;

/* Which work of each GPU the host waits for. */
typedef enum { AWAIT_OWN_STREAM, AWAIT_BLOCKING_STREAMS, AWAIT_ALL } Await;

cudaError_t gpus_create_streams(Gpus *gpus);
void gpus_destroy_streams(const Gpus *gpus);
cudaError_t gpus_allocate(const Gpus *gpus, int gpu, void **memory, size_t size);

cudaError_t gpus_await(const Gpus *gpus, Await await);
/* These stand before and after the work that a call gives to `stream`. */
cudaError_t gpus_enter(const Gpus *gpus, cudaStream_t stream);
cudaError_t gpus_leave(const Gpus *gpus, cudaStream_t stream);

#endif
