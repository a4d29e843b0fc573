// Every thread sums 256 numbers, a tile at a time.
// README.md has the lesson. Build with -DFIXED for the fix.
#include <cstdio>

__global__ void sum_by_tiles() {
  __shared__ int tile[64];
  int sum = 0;
  for (int start = 0; start < 256; start += 64) {
    tile[threadIdx.x] = start + threadIdx.x;
    __syncthreads();
    for (int i = 0; i < 64; i++) sum += tile[i];
#ifdef FIXED
    __syncthreads();
#endif
  }
  if (threadIdx.x == 63) printf("sum %d\n", sum);
}

int main() {
  sum_by_tiles<<<1, 64>>>();
  cudaDeviceSynchronize();
}
