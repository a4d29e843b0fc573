/* launch.h: the runtime API in device code, for dynamic parallelism.
 *
 * A grid's children run one after another once it has ended, which every stream's rules allow. So a
 * stream here is only a name, and an event has nothing to order. */
#ifndef CUEMU_DEVICE_LAUNCH_H
#define CUEMU_DEVICE_LAUNCH_H
#include "../../cuda_runtime.h"
#include "../launch_primitives.h"

/* clang turns <<< >>> into calls of these two. The compiler puts the buffer on the stack, and gives
 * the kernel as its symbol. */
extern "C" __device__ void *cudaGetParameterBuffer(size_t alignment, size_t bytes);
extern "C" CUEMU_INLINE __device__ cudaError_t cudaLaunchDevice(void *kernel, void *parameters,
                                                                dim3 grid, dim3 block,
                                                                unsigned shared_bytes = 0,
                                                                cudaStream_t stream = 0) {
  return (cudaError_t)__cuemu_device_launch((const char *)kernel, parameters, grid.x, grid.y,
                                            grid.z, block.x, block.y, block.z, shared_bytes,
                                            stream);
}

/* Before version 22, clang refuses a launch in device code. The dialect step then puts it in a
 * lambda, which may hold host code, and this calls the lambda in a way that clang does not follow.
 */
namespace __cuemu {
template <class Lambda> struct Unfollowed {
  static constexpr auto call = &Lambda::operator();
};
template <class Lambda> CUEMU_DEVICE void launch(const Lambda &lambda) {
  (void)&cudaLaunchDevice;
  (lambda.*Unfollowed<Lambda>::call)();
}
} // namespace __cuemu

/* The compiler warns of it. An attribute would do so in the host's lambdas too. */
CUEMU_DEVICE cudaError_t cudaDeviceSynchronize() {
  __cuemu_device_await_children();
  return cudaSuccess;
}

CUEMU_DEVICE cudaError_t cudaGetLastError() { return (cudaError_t)__cuemu_device_last_error(true); }
CUEMU_DEVICE cudaError_t cudaPeekAtLastError() {
  return (cudaError_t)__cuemu_device_last_error(false);
}

/* Only these arise in device code. Long texts would cost every program a table. */
CUEMU_DEVICE const char *cudaGetErrorName(cudaError_t error) {
  return error == cudaSuccess                     ? "cudaSuccess"
         : error == cudaErrorInvalidValue         ? "cudaErrorInvalidValue"
         : error == cudaErrorMemoryAllocation     ? "cudaErrorMemoryAllocation"
         : error == cudaErrorInvalidConfiguration ? "cudaErrorInvalidConfiguration"
                                                  : "unrecognized error code";
}
CUEMU_DEVICE const char *cudaGetErrorString(cudaError_t error) {
  return error == cudaSuccess                     ? "no error"
         : error == cudaErrorInvalidValue         ? "invalid argument"
         : error == cudaErrorMemoryAllocation     ? "out of memory"
         : error == cudaErrorInvalidConfiguration ? "invalid configuration argument"
                                                  : "unrecognized error code";
}

CUEMU_DEVICE cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  *stream = cudaStreamFireAndForget;
  return flags == cudaStreamNonBlocking ? cudaSuccess : cudaErrorInvalidValue;
}
CUEMU_DEVICE cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
CUEMU_DEVICE cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  *event = 0;
  return flags & cudaEventDisableTiming ? cudaSuccess : cudaErrorInvalidValue;
}
CUEMU_DEVICE cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t = 0) { return cudaSuccess; }
CUEMU_DEVICE cudaError_t cudaEventDestroy(cudaEvent_t) { return cudaSuccess; }
CUEMU_DEVICE cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned = 0) {
  return cudaSuccess;
}

CUEMU_DEVICE cudaError_t cudaMalloc(void **pointer, size_t bytes) {
  *pointer = __cuemu_malloc(bytes);
  return *pointer || !bytes ? cudaSuccess : cudaErrorMemoryAllocation;
}
template <class T> CUEMU_DEVICE cudaError_t cudaMalloc(T **pointer, size_t bytes) {
  return cudaMalloc((void **)pointer, bytes);
}
CUEMU_DEVICE cudaError_t cudaFree(void *pointer) {
  __cuemu_free(pointer);
  return cudaSuccess;
}
CUEMU_DEVICE cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind,
                                         cudaStream_t stream = 0) {
  return (cudaError_t)__cuemu_device_transfer(to, from, 0, bytes, stream);
}
CUEMU_DEVICE cudaError_t cudaMemsetAsync(void *to, int byte, size_t bytes,
                                         cudaStream_t stream = 0) {
  return (cudaError_t)__cuemu_device_transfer(to, 0, byte, bytes, stream);
}

#endif
