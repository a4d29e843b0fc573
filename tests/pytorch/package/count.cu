// It includes little of PyTorch, to build quickly.
#include "start.h"
#include <c10/cuda/CUDAStream.h>
#include <cublas_v2.h>

int step();

__global__ void count_kernel(int *out, int step) { out[threadIdx.x] = START + step * threadIdx.x; }

extern "C" void count(int *out, int n) {
  count_kernel<<<1, n, 0, c10::cuda::getCurrentCUDAStream()>>>(out, step());
}

// setup.py does not name cuBLAS, which comes with PyTorch.
extern "C" int start_cublas() {
  cublasHandle_t handle;
  return cublasCreate(&handle) || cublasDestroy(handle);
}
