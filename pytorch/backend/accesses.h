/* accesses.h: tells the checks which bytes an operator has read and written. */
#pragma once
#include "device.h"
#include <ATen/core/Tensor.h>
#include <algorithm>
#include <cuemu/tensors.h>
#include <list>
#include <vector>

namespace cuemu {

class Accesses {
public:
  /* The gaps between a view's elements are left out. */
  void add(const at::Tensor &tensor, TensorUse use) {
    if (!tensor.defined() || !tensor.is_cuda() || !tensor.numel()) return;
    const int64_t element = tensor.element_size();
    std::vector<std::pair<int64_t, int64_t>> axes;
    for (int64_t axis = 0; axis < tensor.dim(); axis++)
      if (tensor.size(axis) > 1 && tensor.stride(axis))
        axes.emplace_back(tensor.stride(axis) * element, tensor.size(axis));
    std::sort(axes.begin(), axes.end());
    int64_t run = element;
    std::vector<int64_t> &counts = arrays.emplace_back(), &strides = arrays.emplace_back();
    for (auto [stride, count] : axes) {
      if (stride == run) {
        run *= count;
      } else {
        counts.insert(counts.begin(), count);
        strides.insert(strides.begin(), stride);
      }
    }
    list.push_back({static_cast<const char *>(tensor.const_data_ptr()), uint64_t(run),
                    counts.data(), strides.data(), uint32_t(counts.size()), use});
  }

  void add_write(const void *start, size_t bytes) {
    if (bytes) list.push_back({(const char *)start, bytes, nullptr, nullptr, 0, TENSOR_WRITTEN});
  }

  void report(const char *name) const {
    C10_CUDA_CHECK(cuemu_python_note_accesses(name, current_stream, list.data(), list.size()));
  }

private:
  std::vector<TensorAccess> list;
  std::list<std::vector<int64_t>> arrays;
};

} // namespace cuemu
