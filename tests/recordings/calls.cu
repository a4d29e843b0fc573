// Each way to allocate memory, and each way to launch a kernel.
#include <cstdio>
#include <cuda.h>

constexpr int N = 32;

__constant__ int factor = 3;

__global__ void fill(int *out, int base) { out[threadIdx.x] = base + factor * threadIdx.x; }

template <class T> static __global__ void halve(T *values) { values[threadIdx.x] /= 2; }

int main() {
  static int registered[N];
  int *pinned, *mapped, *pitched, *pooled, *seen, base = 100;
  size_t pitch;
  CUdeviceptr raw;
  cudaFunction_t function;
  cudaMallocHost(&pinned, N * sizeof(int));
  cudaHostAlloc(&mapped, N * sizeof(int), cudaHostAllocMapped);
  cudaHostRegister(registered, sizeof registered, cudaHostRegisterMapped);
  cudaHostGetDevicePointer(&seen, registered, 0);
  cudaMallocPitch(&pitched, &pitch, N * sizeof(int), 2);
  cudaMallocAsync(&pooled, N * sizeof(int), 0);
  cuMemAlloc(&raw, N * sizeof(int));

  fill<<<1, N>>>(pinned, 1);
  halve<<<1, N>>>(pinned);
  fill<<<1, N>>>(seen, 2);
  void *arguments[] = {&mapped, &base};
  cudaLaunchKernel((void *)fill, 1, N, arguments, 0, 0);
  arguments[0] = &pitched;
  cudaLaunchCooperativeKernel((void *)fill, 1, N, arguments, 0, 0);
  cudaLaunchConfig_t config = {1, N};
  cudaLaunchKernelEx(&config, fill, pooled, 5);
  arguments[0] = &raw;
  cudaGetFuncBySymbol(&function, (void *)fill);
  cuLaunchKernel((CUfunction)function, 1, 1, 1, N, 1, 1, 0, 0, arguments, nullptr);
  cudaFreeAsync(pooled, 0);
  cuMemFree(raw);
  cudaFree(pitched);
  cudaDeviceSynchronize();
  printf("%d %d %d\n", pinned[9], registered[9], mapped[9]);

  cudaHostUnregister(registered);
  cudaDeviceReset();
  cudaMallocManaged(&seen, N * sizeof(int));
  fill<<<1, N>>>(seen, 7);
  cudaDeviceSynchronize();
  printf("%d %s\n", seen[9], cudaGetErrorName(cudaGetLastError()));
  cudaFree(seen);
}
