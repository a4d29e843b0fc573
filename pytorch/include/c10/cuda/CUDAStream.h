#pragma once
#include <c10/core/DeviceGuard.h>
#include <c10/core/Stream.h>
#include <c10/cuda/CUDAFunctions.h>

namespace c10::cuda {

/* A stream's id is its cudaStream_t. */
class CUDAStream {
public:
  explicit CUDAStream(Stream stream) : wrapped(stream) {
    TORCH_CHECK(stream.device_type() == DeviceType::CUDA, stream, " is not a CUDA stream");
  }

  cudaStream_t stream() const { return reinterpret_cast<cudaStream_t>(id()); }
  Stream unwrap() const { return wrapped; }
  operator cudaStream_t() const { return stream(); }
  operator Stream() const { return wrapped; }
  bool operator==(const CUDAStream &other) const { return wrapped == other.wrapped; }
  bool operator!=(const CUDAStream &other) const { return wrapped != other.wrapped; }

  StreamId id() const { return wrapped.id(); }
  Device device() const { return wrapped.device(); }
  DeviceType device_type() const { return wrapped.device_type(); }
  DeviceIndex device_index() const { return wrapped.device_index(); }
  bool query() const { return wrapped.query(); }
  void synchronize() const { stream_synchronize(stream()); }

private:
  Stream wrapped;
};

inline CUDAStream getCurrentCUDAStream(DeviceIndex index = -1) {
  return CUDAStream(cuemu_backend().getStream({DeviceType::CUDA, index}));
}

inline CUDAStream getDefaultCUDAStream(DeviceIndex index = -1) {
  return CUDAStream(cuemu_backend().getDefaultStream({DeviceType::CUDA, index}));
}

inline CUDAStream getStreamFromPool(bool is_urgent = false, DeviceIndex index = -1) {
  return CUDAStream(cuemu_backend().getStreamFromGlobalPool({DeviceType::CUDA, index}, is_urgent));
}

inline CUDAStream getStreamFromExternal(cudaStream_t handle, DeviceIndex index) {
  return CUDAStream(
      Stream(Stream::UNSAFE, {DeviceType::CUDA, index}, reinterpret_cast<StreamId>(handle)));
}

inline void setCurrentCUDAStream(CUDAStream stream) { cuemu_backend().exchangeStream(stream); }

inline std::ostream &operator<<(std::ostream &out, const CUDAStream &stream) {
  return out << stream.unwrap();
}

} // namespace c10::cuda
