// It includes little of PyTorch, to build quickly.
#include "start.h"
#include <c10/cuda/CUDAStream.h>

int step();

__global__ void count_kernel(int *out, int step) { out[threadIdx.x] = START + step * threadIdx.x; }

extern "C" void count(int *out, int n) {
  count_kernel<<<1, n, 0, c10::cuda::getCurrentCUDAStream()>>>(out, step());
}
