// With a default stream for each host thread, stream 0 no longer orders the others.
// flags: --default-stream per-thread
#include <thread>

__global__ void inZero(int *v) { *v = 1; }     // <- stream-race
__global__ void inBlocking(int *v) { *v = 2; } // <- stream-race
__global__ void inWorker(int *v) { *v = 3; }   // <- stream-race
__global__ void inMain(int *v) { *v = 4; }     // <- stream-race
__global__ void ordered(int *v) { *v = 5; }

int main() {
  cudaStream_t blocking;
  int *d;
  cudaStreamCreate(&blocking);
  cudaMalloc(&d, 4 * sizeof(int));
  inZero<<<1, 1>>>(d);
  inBlocking<<<1, 1, 0, blocking>>>(d);
  std::thread([=] { inWorker<<<1, 1, 0, 0>>>(d + 1); }).join();
  inMain<<<1, 1>>>(d + 1);

  inBlocking<<<1, 1, 0, blocking>>>(d + 2);
  cudaMemset(d + 2, 0, sizeof(int)); // <- stream-race
  ordered<<<1, 1>>>(d + 3);
  ordered<<<1, 1, 0, cudaStreamPerThread>>>(d + 3);
  ordered<<<1, 1, 0, cudaStreamLegacy>>>(d + 3);
  ordered<<<1, 1, 0, blocking>>>(d + 3);
  cudaFree(d);
}
