/* memory.h: the memory of tensors.
 *
 * Each storage is an allocation of its own, of the exact size, and nothing is cached. PyTorch's
 * allocator would hide an overrun in its rounding, and a dangling pointer in its reuse. */
#pragma once
#include "device.h"
#include <c10/core/Allocator.h>
#include <cuemu/tensors.h>

/* For torch.cuda.max_memory_allocated. */
extern "C" {
__attribute__((visibility("default"))) std::atomic<size_t> cuemu_torch_peak_bytes;
}

namespace cuemu {

inline void note_peak() {
  size_t free, total;
  C10_CUDA_CHECK(cudaMemGetInfo(&free, &total));
  size_t peak = cuemu_torch_peak_bytes;
  while (peak < total - free && !cuemu_torch_peak_bytes.compare_exchange_weak(peak, total - free)) {
  }
}

struct Allocator final : c10::Allocator {
  const bool is_pinned;
  explicit Allocator(bool is_pinned) : is_pinned(is_pinned) {}

  c10::DataPtr allocate(size_t bytes) override {
    void *start = nullptr;
    cudaError_t status = !bytes      ? cudaSuccess
                         : is_pinned ? cudaMallocHost(&start, bytes)
                                     : cudaMalloc(&start, bytes);
    if (status == cudaErrorMemoryAllocation) {
      C10_CUDA_CLEAR_ERROR();
      TORCH_CHECK_WITH(OutOfMemoryError, false, "CUDA out of memory. Tried to allocate ", bytes,
                       " bytes");
    }
    C10_CUDA_CHECK(status);
    note_peak();
    return {start, start, raw_deleter(), is_pinned ? c10::Device(c10::kCPU) : the_device};
  }

  c10::DeleterFnPtr raw_deleter() const override { return cuemu_python_free_tensor; }

  void copy_data(void *to, const void *from, size_t bytes) const override {
    C10_CUDA_CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, current_stream));
  }
};

/* These are never destroyed, since a tensor may outlive static objects. */
inline Allocator *device_allocator() {
  static Allocator *allocator = new Allocator(false);
  return allocator;
}

inline Allocator *pinned_allocator() {
  static Allocator *allocator = new Allocator(true);
  return allocator;
}

} // namespace cuemu
