// Two arrays in dynamic shared memory.
// README.md has the lesson. Build with -DFIXED for the fix.
#include <cstdio>

__global__ void pairs() {
  extern __shared__ int keys[];
#ifdef FIXED
  int *values = keys + blockDim.x;
#else
  extern __shared__ int values[];
#endif
  keys[threadIdx.x] = threadIdx.x;
  values[threadIdx.x] = 100 + threadIdx.x;
  __syncthreads();
  if (threadIdx.x == 0) printf("key %d has value %d\n", keys[5], values[5]);
}

int main() {
  pairs<<<1, 32, 2 * 32 * sizeof(int)>>>();
  cudaDeviceSynchronize();
}
