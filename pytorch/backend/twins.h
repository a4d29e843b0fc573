/* twins.h: for one call of an operator, CPU tensors that lie in the memory of CUDA tensors. */
#pragma once
#include "accesses.h"
#include "memory.h"
#include <c10/core/CPUAllocator.h>
#include <cstring>

namespace cuemu {

inline at::Tensor tensor_in(c10::Storage storage, const at::Tensor &like) {
  auto key = storage.device().is_cuda() ? c10::DispatchKey::CUDA : c10::DispatchKey::CPU;
  at::Tensor tensor = at::detail::make_tensor<c10::TensorImpl>(
      std::move(storage), c10::DispatchKeySet(key), like.dtype());
  tensor.unsafeGetTensorImpl()->set_sizes_and_strides(like.sizes(), like.strides(),
                                                      like.storage_offset());
  tensor._set_conj(like.is_conj());
  tensor._set_neg(like.is_neg());
  return tensor;
}

class Twins {
public:
  /* Tensors that share a storage get twins that do, so that the operator sees their overlap. */
  at::Tensor on_host(const at::Tensor &tensor) {
    if (!tensor.defined() || !tensor.is_cuda()) return tensor;
    for (const auto &[device, host] : tensors)
      if (device.is_same(tensor)) return host;
    return tensors.emplace_back(tensor, tensor_in(on_host(tensor.storage()), tensor)).second;
  }

  /* For a result. One that lies in new memory is copied, which `accesses` is told. */
  at::Tensor on_device(const at::Tensor &result, Accesses &accesses) {
    if (!result.defined()) return result;
    for (const auto &[device, host] : tensors)
      if (host.is_same(result)) return device;
    TORCH_CHECK_NOT_IMPLEMENTED(result.layout() == c10::kStrided && !result.is_quantized(),
                                "cuemu does not support sparse or quantized CUDA tensors");
    return tensor_in(on_device(result.storage(), accesses), result);
  }

  /* An operator may resize the tensor that it is given for its result. */
  void follow_resizing(const at::Tensor &tensor) {
    at::Tensor twin = on_host(tensor);
    if (twin.sizes() == tensor.sizes() && twin.strides() == tensor.strides() &&
        twin.const_data_ptr() == tensor.const_data_ptr())
      return;
    at::Tensor values = twin.clone();
    tensor.resize_(values.sizes());
    Twins().on_host(tensor).copy_(values);
  }

private:
  c10::Storage on_host(const c10::Storage &storage) {
    for (const auto &[device, host] : storages)
      if (device.is_alias_of(storage)) return host;
    c10::Storage twin({}, storage.nbytes(), c10::DataPtr(storage.mutable_data(), c10::kCPU),
                      c10::GetCPUAllocator(), true);
    return storages.emplace_back(storage, twin).second;
  }

  c10::Storage on_device(const c10::Storage &storage, Accesses &accesses) {
    for (const auto &[device, host] : storages)
      if (host.is_alias_of(storage)) return device;
    c10::Storage copy({}, storage.nbytes(), device_allocator(), true);
    if (copy.nbytes()) std::memcpy(copy.mutable_data(), storage.data(), copy.nbytes());
    accesses.add_write(copy.data(), copy.nbytes());
    return storages.emplace_back(copy, storage).first;
  }

  std::vector<std::pair<at::Tensor, at::Tensor>> tensors;
  std::vector<std::pair<c10::Storage, c10::Storage>> storages;
};

} // namespace cuemu
