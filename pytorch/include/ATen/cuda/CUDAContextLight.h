#pragma once
#include <ATen/cuda/Exceptions.h>
#include <c10/core/Allocator.h>
#include <c10/cuda/CUDAStream.h>
#include <cublasLt.h>
#include <cublas_v2.h>

namespace at::cuda {

inline int64_t getNumGPUs() { return device_count(); }
inline bool is_available() { return device_count() > 0; }
inline c10::Allocator *getCUDADeviceAllocator() { return c10::GetAllocator(c10::kCUDA); }

inline cudaDeviceProp *getDeviceProperties(c10::DeviceIndex index) {
  static cudaDeviceProp properties;
  static const cudaError_t status = cudaGetDeviceProperties(&properties, 0);
  C10_CUDA_CHECK(index < device_count() ? status : cudaErrorInvalidDevice);
  return &properties;
}

inline cudaDeviceProp *getCurrentDeviceProperties() { return getDeviceProperties(0); }
inline int warp_size() { return getCurrentDeviceProperties()->warpSize; }

/* As in PyTorch, each thread has a handle, and each call gives it the current stream. */
inline cublasHandle_t getCurrentCUDABlasHandle() {
  static thread_local cublasHandle_t handle;
  if (!handle) TORCH_CUDABLAS_CHECK(cublasCreate(&handle));
  TORCH_CUDABLAS_CHECK(cublasSetStream(handle, getCurrentCUDAStream()));
  TORCH_CUDABLAS_CHECK(cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH));
  return handle;
}

inline cublasLtHandle_t getCurrentCUDABlasLtHandle() {
  static thread_local cublasLtHandle_t handle;
  if (!handle) TORCH_CUDABLAS_CHECK(cublasLtCreate(&handle));
  return handle;
}

} // namespace at::cuda
