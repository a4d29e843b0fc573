// Calls that make the host, or another stream, wait for earlier work. None of this is a race.
#include "show.h"
#include <cstdlib>

__device__ int symbol;
__global__ void slow(int *flag) {
  for (int i = 0; i < 10; i++) __nanosleep(1000000);
  *flag = 1;
}
__global__ void pass(int *flag) { flag[1] = flag[0]; }
static void nothing(void *) {}

static int *flag;

#define HOST_WAITS(stream, call) \
  *flag = 0; \
  slow<<<1, 1, 0, stream>>>(flag); \
  OK(call); \
  printf("%d: %s, after work in %s\n", *flag, #call, #stream); \
  OK(cudaDeviceSynchronize())

#define FOLLOWS(first, between, second) \
  *flag = 0; \
  slow<<<1, 1, 0, first>>>(flag); \
  between; \
  pass<<<1, 1, 0, second>>>(flag); \
  OK(cudaStreamSynchronize(second)); \
  printf("%d: %s follows %s %s\n", flag[1], #second, #first, #between); \
  OK(cudaDeviceSynchronize())

int main() {
  cudaStream_t blocking, other, free_running;
  cudaEvent_t event;
  int *plain = (int *)calloc(2, 4), *pinned, *managed, *device;
  OK(cudaStreamCreate(&blocking));
  OK(cudaStreamCreate(&other));
  OK(cudaStreamCreateWithFlags(&free_running, cudaStreamNonBlocking));
  OK(cudaEventCreate(&event));
  OK(cudaMallocHost(&flag, 8));
  OK(cudaMallocHost(&pinned, 8));
  OK(cudaMallocManaged(&managed, 8));
  OK(cudaMalloc(&device, 8));
  OK(cudaMemset(device, 0, 8));

  HOST_WAITS(blocking, cudaMemset(pinned, 0, 8));
  HOST_WAITS(blocking, cudaMemset(managed, 0, 8));
  HOST_WAITS(blocking, cudaMemcpy(device, plain, 4, cudaMemcpyDefault));
  HOST_WAITS(blocking, cudaMemcpy(device, managed, 4, cudaMemcpyDeviceToDevice));
  HOST_WAITS(cudaStreamPerThread, cudaMemcpy(managed, device, 4, cudaMemcpyDeviceToDevice));
  HOST_WAITS(0, cudaMemcpyToSymbol(symbol, plain, 4));
  HOST_WAITS(other, cudaMemcpyAsync(plain, device, 4, cudaMemcpyDefault, other));
  HOST_WAITS(other, cudaMemcpyAsync(pinned, plain, 4, cudaMemcpyDefault, other));
  HOST_WAITS(other, cudaMemcpyAsync(pinned, pinned + 1, 4, cudaMemcpyDefault, other));
  HOST_WAITS(other, cudaMemcpyAsync(managed, device, 4, cudaMemcpyDeviceToHost, other));
  HOST_WAITS(other, cudaMemcpyAsync(device, managed, 4, cudaMemcpyHostToDevice, other));
  HOST_WAITS(blocking, cudaStreamSynchronize(0));
  HOST_WAITS(blocking, cudaEventRecord(event, 0) ?: cudaEventSynchronize(event));
  HOST_WAITS(0, cudaEventRecord(event, blocking) ?: cudaEventSynchronize(event));
  HOST_WAITS(free_running, cudaDeviceSetLimit(cudaLimitStackSize, 2048));

  FOLLOWS(blocking, , 0);
  FOLLOWS(0, , blocking);
  FOLLOWS(0, , cudaStreamPerThread);
  FOLLOWS(blocking, cudaEventRecord(event, 0), other);
  FOLLOWS(blocking, cudaMemset(device, 0, 4), other);
  FOLLOWS(blocking, cudaLaunchHostFunc(0, nothing, nullptr), other);
  FOLLOWS(blocking, (cudaEventRecord(event, free_running), cudaStreamWaitEvent(0, event)), other);
  FOLLOWS(free_running, (cudaEventRecord(event, free_running), cudaStreamWaitEvent(0, event)), other);
  FOLLOWS(free_running, (cudaEventRecord(event, free_running), cudaStreamWaitEvent(blocking, event)), 0);

  OK(cudaHostRegister(plain, 8, 0));
  HOST_WAITS(free_running, cudaHostUnregister(plain));
  HOST_WAITS(free_running, cudaFreeHost(pinned));
  HOST_WAITS(free_running, cudaFree(managed));
  HOST_WAITS(free_running, cudaFree(device));
  OK(cudaFreeHost(flag));
}
