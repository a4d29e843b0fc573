/* tensors.h: what the backend in pytorch/ needs beyond the CUDA API.
 *
 * PyTorch's own operators run on the calling thread. To the checks, each is work in a stream: the
 * backend waits for that stream, runs the operator, and then tells what it has accessed. These
 * waits order nothing, so they hide no stream race. */
#ifndef CUEMU_TENSORS_H
#define CUEMU_TENSORS_H
#include "../cuda_runtime_api.h"
#include <stdint.h>

typedef enum { TENSOR_READ_IN_PART, TENSOR_READ, TENSOR_WRITTEN } TensorUse;

/* Runs of `bytes` bytes, at `start` plus any multiple, below its count, of each axis's stride. */
typedef struct {
  const char *start;
  uint64_t bytes;
  const int64_t *counts, *strides; /* the strides are in bytes */
  uint32_t axes;
  TensorUse use;
} TensorAccess;

#ifdef __cplusplus
extern "C" {
#endif
cudaError_t cuemu_python_await_stream(cudaStream_t stream);
/* `name` must last as long as the process. */
cudaError_t cuemu_python_note_accesses(const char *name, cudaStream_t stream,
                                       const TensorAccess *accesses, size_t count);
/* Frees what cudaMalloc gave. Like PyTorch's allocator, it does not synchronise. */
void cuemu_python_free_tensor(void *start);
/* The value of --cuemu-engines that is enough for this run, or NULL if it needs them all. */
const char *cuemu_python_engines(void);
#ifdef __cplusplus
}
#endif

#endif
