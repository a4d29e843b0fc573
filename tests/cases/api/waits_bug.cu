// Calls that return before earlier work has ended, as they do on an H100.
#include <cstdio>
#include <unistd.h>

__device__ int symbol;
// Twice, since a single store at the very moment of the host's read can be missed (docs/checks.md).
__global__ void store(int *flag) {
  for (int i = 1; i <= 2; i++) {
    *flag = i;
    for (long long start = clock64(); clock64() - start < 20000;) {}
  }
}

static int *flag, sum;

// These have no way to tell the host that they ran.
static void note(void *) { puts("noted"); }
static void told(cudaStream_t, cudaError_t status, void *count) { *(int *)count += status; }

#define RUNS_AHEAD(stream, call) \
  store<<<1, 1, 0, stream>>>(flag); \
  call; \
  sum += *flag; \
  cudaDeviceSynchronize()

int main() {
  cudaStream_t stream;
  int plain = 0, *pinned, *managed, *device, *more;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaMallocHost(&flag, 4);
  cudaMallocHost(&pinned, 4);
  cudaMallocManaged(&managed, 4);
  cudaMalloc(&device, 8);
  RUNS_AHEAD(0, cudaMemset(device, 0, 8));                                               // <- stream-race
  RUNS_AHEAD(0, cudaMemcpy(device, device + 1, 4, cudaMemcpyDefault));                   // <- stream-race
  RUNS_AHEAD(0, cudaMemcpy(device, &plain, 0, cudaMemcpyDefault));                       // <- stream-race
  RUNS_AHEAD(stream, cudaMemcpy(&plain, device, 4, cudaMemcpyDefault));                  // <- stream-race
  RUNS_AHEAD(0, cudaMemsetAsync(pinned, 0, 4));                                          // <- stream-race
  RUNS_AHEAD(0, cudaMemcpyAsync(device, &plain, 4, cudaMemcpyDefault));                  // <- stream-race
  RUNS_AHEAD(0, cudaMemcpyAsync(pinned, device, 4, cudaMemcpyDeviceToHost));             // <- stream-race
  RUNS_AHEAD(0, cudaMemcpyAsync(managed, device, 4, cudaMemcpyDefault));                 // <- stream-race
  RUNS_AHEAD(0, cudaMemcpyToSymbolAsync(symbol, &plain, 4));                             // <- stream-race
  RUNS_AHEAD(0, cudaMalloc(&more, 4));                                                   // <- stream-race
  RUNS_AHEAD(0, cudaFree(nullptr));                                                      // <- stream-race
  RUNS_AHEAD(0, cudaStreamSynchronize(cudaStreamPerThread));                             // <- stream-race
  RUNS_AHEAD(0, (cudaLaunchHostFunc(0, note, nullptr), usleep(20000)));                  // <- stream-race
  RUNS_AHEAD(0, (cudaStreamAddCallback(0, told, &plain, 0), usleep(20000)));             // <- stream-race
  return sum < 0;
}
