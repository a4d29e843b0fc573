// An assertion fails in the second launch, unless there is an argument.
#include <cassert>
#include <cstdio>

__global__ void check(int *out, int limit) {
  assert(int(threadIdx.x) < limit);
  out[threadIdx.x] = limit;
}

int main(int argc, char **) {
  int *out;
  cudaMalloc(&out, 8 * sizeof *out);
  check<<<1, 8>>>(out, 8);
  check<<<1, 8>>>(out, argc > 1 ? 9 : 7);
  cudaError_t error = cudaDeviceSynchronize();
  printf("%s\n", cudaGetErrorName(error));
  return error ? 3 : 0;
}
