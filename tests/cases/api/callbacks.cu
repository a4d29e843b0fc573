// What a host function may call, and what it is told.
#include "show.h"

static cudaStream_t stream, other;
static cudaEvent_t event;
static int *d;
__global__ void idle() {}

static void inside(void *) {
  int number, *more;
  cudaEvent_t made;
  cudaStream_t created;
  SHOW(cudaGetDevice(&number));
  SHOW(cudaGetDeviceCount(&number));
  SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 0));
  SHOW(cudaMalloc(&more, 4));
  SHOW(cudaMallocHost(&more, 4));
  SHOW(cudaEventCreate(&made));
  SHOW(cudaStreamCreate(&created));
  SHOW(cudaEventQuery(event));
  SHOW(cudaEventRecord(event, other));
  SHOW(cudaStreamQuery(other));
  SHOW(cudaMemsetAsync(d, 0, 4, other));
  SHOW(cudaLaunchKernel(idle, 1, 1, nullptr, 0, other));
  SHOW(cudaStreamSynchronize(other));
  SHOW(cudaMemcpy(&number, d, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaFree(d));
  SHOW(cudaGetLastError());
}

static void told(cudaStream_t given, cudaError_t status, void *wanted) { printf("the same handle %d, %s\n", given == wanted, cudaGetErrorName(status)); }

int main() {
  OK(cudaStreamCreate(&stream));
  OK(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
  OK(cudaEventCreate(&event));
  OK(cudaMalloc(&d, 4));
  idle<<<1, 1, 0, stream>>>();
  OK(cudaStreamAddCallback(stream, told, stream, 0));
  OK(cudaStreamAddCallback(0, told, nullptr, 0));
  OK(cudaLaunchHostFunc(stream, inside, nullptr));
  OK(cudaDeviceSynchronize());
  SHOW(cudaGetLastError());
  SHOW(cudaFree(d));
}
