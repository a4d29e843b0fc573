/* transfer.h: copies and memsets, and when the host waits for them. */
#ifndef CUEMU_RUNTIME_TRANSFER_H
#define CUEMU_RUNTIME_TRANSFER_H
#include "runtime/core/api.h"

/* The distance in bytes from one row to the next, and from one layer to the next. */
typedef struct {
  size_t row, layer;
} Pitch;

typedef struct Transfer {
  void *to;
  const void *from;
  size_t bytes; /* of each row */
  cudaMemcpyKind kind;
  unsigned fill_size; /* of `value`, which is repeated; 0 for a copy */
  uint32_t value;
  bool is_box; /* else it is one row */
  size_t rows, layers;
  Pitch to_pitch, from_pitch;
  bool is_async;
  bool reads_at_once; /* the source is read before the call returns, as pageable memory always is */
  cudaStream_t stream;
  /* Set by transfer_find_faults: the bytes at the end of each side that lie beyond a host buffer.
   */
  bool is_examined;
  size_t to_excess, from_excess;
} Transfer;

cudaError_t transfer_check(const Transfer *transfer);
/* Reports a copy that leaves a buffer of ordinary host memory, or overlaps itself. */
void transfer_find_faults(Transfer *transfer, const TaskRecord *call);
/* The same for the host's side of a call that copies in pieces. Returns whether it is in bounds. */
bool transfer_host_side_fits(const void *start, size_t size, bool writes);
/* Checks it, and puts it into its stream. */
cudaError_t transfer_submit(Transfer transfer);
/* A task for a transfer that has passed transfer_check. Unlike transfer_submit, it makes no early
 * copy of pageable host memory. */
Task *transfer_task(const Transfer *transfer, TaskRecord record);

cudaError_t transfer_of_box(const cudaMemcpy3DParms *copy, Transfer *transfer);
Transfer transfer_of_fill(cudaPitchedPtr to, uint32_t value, unsigned size, cudaExtent bytes);
/* Fills in the side of `transfer` that lies in a __device__ or __constant__ variable. */
cudaError_t transfer_resolve_symbol(Transfer *transfer, const void *symbol, size_t offset,
                                    bool to_symbol);

/* A CUDA array as pitched device memory. `memory.xsize` is in bytes; no extent is 0. */
typedef struct {
  cudaPitchedPtr memory;
  size_t depth, element_size;
} ArrayView;

__attribute__((weak)) cudaError_t array_view(cudaArray_const_t array, ArrayView *view);

#endif
