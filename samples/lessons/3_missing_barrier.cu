// Each thread adds up what its left neighbour wrote.
// README.md has the lesson. Build with -DFIXED for the fix.
#include <cstdio>

__device__ int total;

__global__ void neighbours() {
  __shared__ int cell[64];
  int t = threadIdx.x;
  cell[t] = 0;
  __syncthreads();
  cell[t] = 1;
#ifdef FIXED
  __syncthreads();
#endif
  if (t > 0) atomicAdd(&total, cell[t - 1]);
}

int main() {
  int result;
  neighbours<<<1, 64>>>();
  cudaMemcpyFromSymbol(&result, total, sizeof result);
  printf("total %d\n", result);
}
