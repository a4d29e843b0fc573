#pragma once
#include <c10/cuda/CUDAMacros.h>
#include <c10/util/Exception.h>
#include <cuda.h>
#include <cuda_runtime.h>

/* The exception reports the error, so it does not stay the last one. */
#define C10_CUDA_CHECK(call)                                                                       \
  do {                                                                                             \
    const cudaError_t cuemu_error = (call);                                                        \
    if (cuemu_error != cudaSuccess) (void)cudaGetLastError();                                      \
    TORCH_CHECK(cuemu_error == cudaSuccess, "CUDA error: ", cudaGetErrorString(cuemu_error));      \
  } while (0)

#define C10_CUDA_CHECK_WARN(call)                                                                  \
  do {                                                                                             \
    const cudaError_t cuemu_error = (call);                                                        \
    if (cuemu_error == cudaSuccess) break;                                                         \
    (void)cudaGetLastError();                                                                      \
    TORCH_WARN("CUDA warning: ", cudaGetErrorString(cuemu_error));                                 \
  } while (0)

#define C10_CUDA_ERROR_HANDLED(call) call
#define C10_CUDA_CLEAR_ERROR() ((void)cudaGetLastError())
#define C10_CUDA_IGNORE_ERROR(call) ((call) == cudaSuccess ? (void)0 : C10_CUDA_CLEAR_ERROR())
#define C10_CUDA_KERNEL_LAUNCH_CHECK() C10_CUDA_CHECK(cudaGetLastError())
