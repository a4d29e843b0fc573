/* device.h: the one device, its streams and its events. A stream's id is its cudaStream_t. */
#pragma once
#include <c10/cuda/CUDAStream.h>
#include <utility>

namespace cuemu {

inline const c10::Device the_device(c10::kCUDA, 0);
inline thread_local cudaStream_t current_stream;

inline c10::Device checked(c10::Device device) {
  TORCH_CHECK(device.index() <= 0,
              "CUDA error: invalid device ordinal; cuemu gives PyTorch one "
              "device, and this is ",
              device);
  return the_device;
}

inline c10::Stream wrap(cudaStream_t handle) { return c10::cuda::getStreamFromExternal(handle, 0); }
inline cudaStream_t handle_of(c10::Stream stream) { return c10::cuda::CUDAStream(stream); }

inline bool is_ready(cudaError_t status) {
  if (status != cudaErrorNotReady) C10_CUDA_CHECK(status);
  return status == cudaSuccess;
}

struct DeviceGuard final : c10::impl::DeviceGuardImplInterface {
  using Device = c10::Device;
  using Index = c10::DeviceIndex;
  using Stream = c10::Stream;

  c10::DeviceType type() const override { return c10::kCUDA; }
  Index deviceCount() const noexcept override { return 1; }
  Device getDevice() const override { return the_device; }
  Device exchangeDevice(Device device) const override { return checked(device); }
  void setDevice(Device device) const override { checked(device); }
  void uncheckedSetDevice(Device) const noexcept override {}
  void synchronizeDevice(Index) const override { c10::cuda::device_synchronize(); }

  Stream getStream(Device) const noexcept override { return wrap(current_stream); }
  Stream getDefaultStream(Device) const override { return wrap(nullptr); }
  Stream exchangeStream(Stream stream) const noexcept override {
    return wrap(std::exchange(current_stream, handle_of(stream)));
  }
  /* As in PyTorch, a stream does not wait for the default stream, and is never destroyed. */
  Stream getNewStream(Device device, int priority) const override {
    checked(device);
    cudaStream_t handle;
    C10_CUDA_CHECK(cudaStreamCreateWithPriority(&handle, cudaStreamNonBlocking, priority));
    return wrap(handle);
  }
  Stream getStreamFromGlobalPool(Device device, bool is_urgent) const override {
    return getNewStream(device, is_urgent ? -1 : 0);
  }
  bool queryStream(const Stream &stream) const override {
    return is_ready(cudaStreamQuery(handle_of(stream)));
  }
  void synchronizeStream(const Stream &stream) const override {
    c10::cuda::stream_synchronize(handle_of(stream));
  }

  void record(void **event, const Stream &stream, Index, c10::EventFlag flag) const override {
    unsigned flags = flag == c10::EventFlag::BACKEND_DEFAULT ? 0 : cudaEventDisableTiming;
    if (!*event) C10_CUDA_CHECK(cudaEventCreateWithFlags((cudaEvent_t *)event, flags));
    C10_CUDA_CHECK(cudaEventRecord((cudaEvent_t)*event, handle_of(stream)));
  }
  void block(void *event, const Stream &stream) const override {
    if (event) C10_CUDA_CHECK(cudaStreamWaitEvent(handle_of(stream), (cudaEvent_t)event, 0));
  }
  bool queryEvent(void *event) const override {
    return !event || is_ready(cudaEventQuery((cudaEvent_t)event));
  }
  void synchronizeEvent(void *event) const override {
    if (event) C10_CUDA_CHECK(cudaEventSynchronize((cudaEvent_t)event));
  }
  double elapsedTime(void *start, void *end, Index) const override {
    float milliseconds;
    C10_CUDA_CHECK(cudaEventElapsedTime(&milliseconds, (cudaEvent_t)start, (cudaEvent_t)end));
    return milliseconds;
  }
  void destroyEvent(void *event, Index) const noexcept override {
    if (event) cudaEventDestroy((cudaEvent_t)event);
  }
};

} // namespace cuemu
