/* transfer.h: copies and memsets, and when the host waits for them. */
#ifndef CUEMU_RUNTIME_TRANSFER_H
#define CUEMU_RUNTIME_TRANSFER_H
#include "runtime/api.h"

typedef struct {
  void *to;
  const void *from;
  size_t bytes;
  cudaMemcpyKind kind;
  bool fills; /* with `byte`, instead of copying */
  int byte;
  bool is_async;
  cudaStream_t stream;
} Transfer;

cudaError_t transfer_submit(Transfer transfer);

#endif
