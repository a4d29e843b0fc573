#pragma once
#include <c10/core/StreamGuard.h>
#include <c10/cuda/CUDAStream.h>

namespace c10::cuda {

inline Device cuemu_cuda_only(Device device) {
  TORCH_CHECK(device.is_cuda(), "a CUDA guard was given the device ", device);
  return device;
}

struct CUDAGuard : DeviceGuard {
  explicit CUDAGuard(Device device) : DeviceGuard(cuemu_cuda_only(device)) {}
  explicit CUDAGuard(DeviceIndex index) : DeviceGuard({DeviceType::CUDA, index}) {}
  void set_device(Device device) { reset_device(cuemu_cuda_only(device)); }
};

struct OptionalCUDAGuard : OptionalDeviceGuard {
  OptionalCUDAGuard() = default;
  explicit OptionalCUDAGuard(std::optional<Device> device) {
    if (device) set_device(*device);
  }
  explicit OptionalCUDAGuard(std::optional<DeviceIndex> index) {
    if (index) set_index(*index);
  }
  void set_device(Device device) { reset_device(cuemu_cuda_only(device)); }
  void set_index(DeviceIndex index) { reset_device({DeviceType::CUDA, index}); }
};

struct CUDAStreamGuard : StreamGuard {
  using StreamGuard::StreamGuard;
  CUDAStream original_stream() const { return CUDAStream(StreamGuard::original_stream()); }
  CUDAStream current_stream() const { return CUDAStream(StreamGuard::current_stream()); }
};

using OptionalCUDAStreamGuard = OptionalStreamGuard;

} // namespace c10::cuda
