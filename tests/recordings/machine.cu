// A program that depends on its machine: it sizes its grid by the multiprocessors, reads the clock,
// and prints its own path.
#include <cstdio>

constexpr int N = 10000;

__global__ void partial_sums(int *sums) {
  int sum = 0;
  for (int i = blockIdx.x; i < N; i += gridDim.x) sum += i;
  sums[blockIdx.x] = sum;
}

__global__ void measure(long long *ticks) { *ticks = clock64(); }

int main(int, char **argv) {
  cudaDeviceProp device;
  int *sums;
  long long *ticks;
  cudaGetDeviceProperties(&device, 0);
  cudaMalloc(&sums, device.multiProcessorCount * sizeof *sums);
  cudaMallocManaged(&ticks, sizeof *ticks);
  partial_sums<<<device.multiProcessorCount, 1>>>(sums);
  measure<<<1, 1>>>(ticks);
  cudaDeviceSynchronize();
  printf("%s on %s, with %d SMs\n", argv[0], device.name, device.multiProcessorCount);
  printf("now %lld\n", *ticks);
  cudaFree(sums);
  cudaFree(ticks);
}
