// Every thread makes several small asynchronous copies that all report to one barrier.
#include <cstdio>
#include <cuda/barrier>

enum { THREADS = 256, EACH = 8, ROUNDS = 128 };

__global__ void staged_sum(const int *in, int *sums) {
  __shared__ int stage[EACH][THREADS];
  __shared__ cuda::barrier<cuda::thread_scope_block> filled;
  int t = threadIdx.x, sum = 0;
  if (t == 0) init(&filled, THREADS);
  __syncthreads();
  for (int round = 0; round < ROUNDS; round++) {
    for (int row = 0; row < EACH; row++)
      cuda::memcpy_async(&stage[row][t], in + row * THREADS + t, cuda::aligned_size_t<4>(4), filled);
    filled.arrive_and_wait();
    for (int row = 0; row < EACH; row++) sum += stage[row][THREADS - 1 - t];
    __syncthreads();
  }
  sums[t] = sum;
}

int main() {
  int *in, *sums;
  cudaMallocManaged(&in, EACH * THREADS * sizeof *in);
  cudaMallocManaged(&sums, THREADS * sizeof *sums);
  for (int i = 0; i < EACH * THREADS; i++) in[i] = i % THREADS;
  staged_sum<<<1, THREADS>>>(in, sums);
  cudaDeviceSynchronize();
  bool is_right = sums[0] == ROUNDS * EACH * (THREADS - 1);
  if (!is_right) printf("wrong sum: %d\n", sums[0]);
  cudaFree(in);
  cudaFree(sums);
  return !is_right;
}
