// The end of a reduction as older textbooks have it, without barriers.
// README.md has the lesson. Build with -DFIXED for the fix.
#include <cstdio>

__global__ void warp_sum() {
  int t = threadIdx.x;
#ifdef FIXED
  int sum = t + (t + 32);
  for (int half = 16; half > 0; half /= 2) sum += __shfl_down_sync(0xffffffff, sum, half);
#else
  __shared__ volatile int part[64];
  part[t] = t, part[t + 32] = t + 32;
  __syncthreads();
  for (int half = 32; half > 0; half /= 2) part[t] += part[t + half];
  int sum = part[t];
#endif
  if (t == 0) printf("sum %d\n", sum);
}

int main() {
  warp_sum<<<1, 32>>>();
  cudaDeviceSynchronize();
}
