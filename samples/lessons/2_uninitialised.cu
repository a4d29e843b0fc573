// A histogram of thread numbers.
// README.md has the lesson. Build with -DFIXED for the fix.
#include <cstdio>

__global__ void histogram() {
  __shared__ int bins[4];
#ifdef FIXED
  if (threadIdx.x < 4) bins[threadIdx.x] = 0;
  __syncthreads();
#endif
  atomicAdd(&bins[threadIdx.x % 4], 1);
  __syncthreads();
  if (threadIdx.x == 0) printf("bin 0 has %d\n", bins[0]);
}

int main() {
  histogram<<<1, 64>>>();
  cudaDeviceSynchronize();
}
