// Two devices: their own variables, memory and default streams, and copies between them.
#include <cstdio>

__device__ int counter = 10;
__global__ void count(int step) { counter += step; }
__global__ void produce(int *v, int value) { *v = value; } // <- stream-race
__global__ void consume(int *v) { *v += 1; }

static int *on[2];
static cudaStream_t streams[2];

static void variables() {
  int values[2];
  for (int device = 0; device < 2; device++) cudaSetDevice(device), count<<<1, 1>>>(device + 1);
  for (int device = 0; device < 2; device++) cudaSetDevice(device), cudaMemcpyFromSymbol(values + device, counter, sizeof(int));
  printf("counters %d %d\n", values[0], values[1]);
}

static void show_second() {
  int value;
  cudaSetDevice(1);
  cudaMemcpy(&value, on[1], sizeof value, cudaMemcpyDeviceToHost);
  printf("%d\n", value);
}

// cudaMemcpyPeer is ordered with the work of both devices, whichever is current.
static void plain_copies() {
  for (int current = 0; current < 2; current++) {
    cudaSetDevice(0);
    produce<<<1, 1>>>(on[0], 20 + current);
    cudaSetDevice(current);
    cudaMemcpyPeer(on[1], 1, on[0], 0, sizeof(int));
    cudaSetDevice(1);
    consume<<<1, 1>>>(on[1]);
    show_second();
    cudaSetDevice(0);
    produce<<<1, 1>>>(on[0], 30 + current);
    cudaSetDevice(current);
    cudaMemcpy(on[1], on[0], sizeof(int), cudaMemcpyDefault);
    cudaSetDevice(1);
    consume<<<1, 1>>>(on[1]);
    show_second();
  }
}

static void copy_in_streams(bool waits) {
  cudaEvent_t ready;
  cudaSetDevice(0);
  cudaEventCreate(&ready);
  produce<<<1, 1, 0, streams[0]>>>(on[0], 40);
  cudaEventRecord(ready, streams[0]);
  cudaSetDevice(1);
  if (waits) cudaStreamWaitEvent(streams[1], ready);
  cudaMemcpyPeerAsync(on[1], 1, on[0], 0, sizeof(int), streams[1]); // <- stream-race
  consume<<<1, 1, 0, streams[1]>>>(on[1]);
  show_second();
}

int main(int arguments, char **) {
  for (int device = 0; device < 2; device++) {
    cudaSetDevice(device);
    cudaMalloc(on + device, sizeof(int));
    cudaStreamCreate(streams + device);
  }
  variables();
  plain_copies();
  copy_in_streams(arguments == 1);
  printf("%s\n", cudaGetErrorName(cudaLaunchKernel(count, 1, 1, nullptr, 0, streams[0])));
  for (int *memory : on) cudaFree(memory);
}
