// Warp-synchronous code, run in so many blocks that a rare slip of one lane would show. It prints
// how many blocks came out wrong.
#include <cstdio>
#include <cstring>

enum { BLOCKS = 4096, THREADS = 64 };

__device__ void tail(volatile int *v, int t) {
  for (int half = 32; half; half /= 2) v[t] += v[t + half];
}

__global__ void in_shared(int *, int *sums) {
  __shared__ int cells[THREADS];
  cells[threadIdx.x] = threadIdx.x + blockIdx.x;
  __syncthreads();
  if (threadIdx.x < 32) tail(cells, threadIdx.x);
  if (threadIdx.x == 0) sums[blockIdx.x] = cells[0];
}

__global__ void in_global(int *all, int *sums) {
  int *cells = all + blockIdx.x * THREADS;
  cells[threadIdx.x] = threadIdx.x + blockIdx.x;
  __syncthreads();
  if (threadIdx.x < 32) tail(cells, threadIdx.x);
  if (threadIdx.x == 0) sums[blockIdx.x] = cells[0];
}

// The lanes leave the first loop at different times, and have to meet again before the tail.
__global__ void after_divergence(int *, int *sums) {
  __shared__ volatile int cells[THREADS];
  int t = threadIdx.x;
  if (t >= 32) return;
  cells[t] = blockIdx.x;
  cells[t + 32] = blockIdx.x + t + 32;
  for (int i = 0; i < t; i++) cells[t] = cells[t] + 1;
  tail(cells, t);
  if (t == 0) sums[blockIdx.x] = cells[0];
}

int main(int, char **argv) {
  int *all, *sums, wrong = 0;
  cudaMalloc(&all, BLOCKS * THREADS * sizeof(int));
  cudaMallocManaged(&sums, BLOCKS * sizeof(int));
  auto kernel = !strcmp(argv[1], "shared")   ? in_shared
                : !strcmp(argv[1], "global") ? in_global
                                             : after_divergence;
  kernel<<<BLOCKS, THREADS>>>(all, sums);
  cudaDeviceSynchronize();
  for (int b = 0; b < BLOCKS; b++) wrong += sums[b] != THREADS * b + THREADS * (THREADS - 1) / 2;
  printf("%d wrong\n", wrong);
  cudaFree(all), cudaFree(sums);
}
