#pragma once
#include <ATen/cuda/CUDAContext.h>
#include <c10/core/Event.h>
#include <c10/cuda/CUDAGuard.h>

namespace at::cuda {

class CUDAEvent {
public:
  CUDAEvent(unsigned flags = cudaEventDisableTiming)
      : wrapped(c10::kCUDA, flags & cudaEventDisableTiming ? c10::EventFlag::PYTORCH_DEFAULT
                                                           : c10::EventFlag::BACKEND_DEFAULT) {}

  cudaEvent_t event() const { return static_cast<cudaEvent_t>(wrapped.eventId()); }
  operator cudaEvent_t() const { return event(); }
  bool isCreated() const { return event(); }

  void record(const CUDAStream &stream = getCurrentCUDAStream()) { wrapped.record(stream); }
  void recordOnce(const CUDAStream &stream) { wrapped.recordOnce(stream); }
  void block(const CUDAStream &stream) { wrapped.block(stream); }
  bool query() const { return wrapped.query(); }
  void synchronize() const { wrapped.synchronize(); }
  float elapsed_time(const CUDAEvent &end) const { return wrapped.elapsedTime(end.wrapped); }

private:
  c10::Event wrapped;
};

} // namespace at::cuda
