// A tree of sums in which half the threads drop out at each step.
// README.md has the lesson. Build with -DFIXED for the fix.
#include <cstdio>

__global__ void tree_sum() {
  __shared__ int part[64];
  int t = threadIdx.x;
  part[t] = t;
  __syncthreads();
  for (int half = 32; half > 0; half /= 2) {
#ifdef FIXED
    if (t < half) part[t] += part[t + half];
    __syncthreads();
#else
    if (t < half) {
      part[t] += part[t + half];
      __syncthreads();
    }
#endif
  }
  __syncthreads();
  if (t == 0) printf("sum %d\n", part[0]);
}

int main() {
  tree_sum<<<1, 64>>>();
  cudaDeviceSynchronize();
}
