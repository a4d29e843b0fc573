// An unsigned index below zero, from a pointer into the middle of shared memory. The .out is what an
// H200 printed.
#include <cstdio>

constexpr int Threads = 64, Radius = 2;

__global__ void smooth(int *out) {
  __shared__ int fixed[Threads + 2 * Radius];
  extern __shared__ int dynamic[];
  for (int i = threadIdx.x; i < Threads + 2 * Radius; i += Threads) fixed[i] = i * i, dynamic[i] = i;
  __syncthreads();
  int sum = (dynamic + Threads)[~threadIdx.x];
  for (int offset = -Radius; offset <= Radius; offset++) sum += (fixed + Radius)[threadIdx.x + offset];
  out[threadIdx.x] = sum;
}

int main() {
  int *out;
  cudaMallocManaged(&out, Threads * sizeof(int));
  smooth<<<1, Threads, (Threads + 2 * Radius) * sizeof(int)>>>(out);
  cudaDeviceSynchronize();
  printf("%d %d %d\n", out[0], out[1], out[Threads - 1]);
  cudaFree(out);
}
