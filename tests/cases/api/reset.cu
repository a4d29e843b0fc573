// What cudaDeviceReset ends, and what it sets back.
#include "show.h"

__device__ int counter = 5;
__global__ void count() { counter++; }

static void show_state(const char *when) {
  int value;
  unsigned flags;
  size_t stack;
  cudaFuncAttributes about;
  OK(cudaMemcpyFromSymbol(&value, counter, sizeof value));
  OK(cudaDeviceGetLimit(&stack, cudaLimitStackSize));
  OK(cudaGetDeviceFlags(&flags));
  OK(cudaFuncGetAttributes(&about, count));
  printf("%s: counter %d, stack %zu, flags %u, shared %d\n", when, value, stack, flags, about.maxDynamicSharedSizeBytes);
}

int main() {
  int *device, *pinned, *managed;
  cudaPointerAttributes about;
  OK(cudaSetDeviceFlags(cudaDeviceScheduleYield));
  OK(cudaMalloc(&device, 4));
  OK(cudaMallocHost(&pinned, 4));
  OK(cudaMallocManaged(&managed, 4));
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  OK(cudaFuncSetAttribute(count, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
  count<<<1, 1>>>();
  show_state("before");
  SHOW(cudaSetDevice(99));
  SHOW(cudaDeviceReset());
  SHOW(cudaGetLastError());
  OK(cudaPointerGetAttributes(&about, device));
  printf("type %d\n", about.type);
  SHOW(cudaFree(device));
  SHOW(cudaFree(managed));
  SHOW(cudaFreeHost(pinned));
  show_state("after");
}
