#pragma once
#include <ATen/Context.h>
#include <c10/cuda/CUDAException.h>

#define AT_CUDA_CHECK(call) C10_CUDA_CHECK(call)

#define CUEMU_CHECK_STATUS(library, call)                                                          \
  do {                                                                                             \
    const int cuemu_status = (call);                                                               \
    TORCH_CHECK(cuemu_status == 0, library " error ", cuemu_status, " from " #call);               \
  } while (0)
#define AT_CUDA_DRIVER_CHECK(call) CUEMU_CHECK_STATUS("CUDA driver", call)
#define TORCH_CUDABLAS_CHECK(call) CUEMU_CHECK_STATUS("cuBLAS", call)
