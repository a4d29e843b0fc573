// Counting all threads of a grid in a shared variable.
// README.md has the lesson. Build with -DFIXED for the fix.
#include <cstdio>

__device__ int total;

__global__ void count() {
  __shared__ int counted;
  if (threadIdx.x == 0) counted = 0;
  __syncthreads();
  atomicAdd(&counted, 1);
  __syncthreads();
#ifdef FIXED
  if (threadIdx.x == 0) atomicAdd(&total, counted);
#else
  if (threadIdx.x == 0 && blockIdx.x == 3) total = counted;
#endif
}

int main() {
  int result;
  count<<<4, 64>>>();
  cudaMemcpyFromSymbol(&result, total, sizeof result);
  printf("%d threads\n", result);
}
