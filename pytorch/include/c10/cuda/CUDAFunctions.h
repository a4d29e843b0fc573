#pragma once
#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <c10/cuda/CUDAException.h>

namespace c10::cuda {

inline const c10::impl::DeviceGuardImplInterface &cuemu_backend() {
  return *c10::impl::getDeviceGuardImpl(DeviceType::CUDA);
}

inline DeviceIndex device_count() noexcept { return cuemu_backend().deviceCount(); }
inline DeviceIndex current_device() { return cuemu_backend().getDevice().index(); }
inline void set_device(DeviceIndex index) { cuemu_backend().setDevice({DeviceType::CUDA, index}); }
inline void device_synchronize() { C10_CUDA_CHECK(cudaDeviceSynchronize()); }
inline void stream_synchronize(cudaStream_t handle) {
  C10_CUDA_CHECK(cudaStreamSynchronize(handle));
}

} // namespace c10::cuda

namespace at::cuda {
using namespace c10::cuda;
}
