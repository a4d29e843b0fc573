/* A kernel in plain C, for any C compiler. Build with -DFORGET_BARRIER to see its race reported. */
#include <cuda.h>
#include <stdio.h>

enum { THREADS = 64, BLOCKS = 2 };

__global__ void reverse(int *values, int bias) {
  __shared__ int tile[THREADS];
  int *mine = &values[blockIdx.x * THREADS + threadIdx.x];
  tile[threadIdx.x] = *mine;
#ifndef FORGET_BARRIER
  __syncthreads();
#endif
  *mine = tile[THREADS - 1 - threadIdx.x] + bias;
}

int main(void) {
  int values[BLOCKS * THREADS], *device, bias = 1000;
  for (int i = 0; i < BLOCKS * THREADS; i++) values[i] = i;
  cudaMalloc((void **)&device, sizeof values);
  cudaMemcpy(device, values, sizeof values, cudaMemcpyHostToDevice);

  void *arguments[] = {&device, &bias};
  cudaError_t status =
      cuemuLaunch(reverse, "pi", (dim3){BLOCKS, 1, 1}, (dim3){THREADS, 1, 1}, arguments, 0, NULL);

  cudaMemcpy(values, device, sizeof values, cudaMemcpyDeviceToHost);
  cudaFree(device);
  printf("%s: %d %d %d\n", cudaGetErrorString(status), values[0], values[THREADS - 1],
         values[THREADS]);
  return status != cudaSuccess;
}
