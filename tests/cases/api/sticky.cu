// Which calls still work once a kernel has trapped.
// may: trap api-error
#include "show.h"

__device__ int symbol;
__global__ void idle() {}
__global__ void stop() { __trap(); }
static void hostFunction(void *) { printf("the host function ran\n"); }
static void callback(cudaStream_t, cudaError_t status, void *seen) { *(cudaError_t *)seen = status; }

int main() {
  cudaStream_t stream;
  cudaEvent_t before, after;
  cudaGraph_t graph;
  cudaDeviceProp properties;
  cudaPointerAttributes about;
  cudaFuncAttributes function;
  int *d, *pinned, number;
  unsigned flags;
  size_t size;
  float time;
  OK(cudaMalloc(&d, 4));
  OK(cudaMallocHost(&pinned, 4));
  OK(cudaStreamCreate(&stream));
  OK(cudaEventCreate(&before));
  OK(cudaEventCreate(&after));
  OK(cudaEventRecord(before));
  idle<<<1, 1>>>();
  OK(cudaDeviceSynchronize());
  stop<<<1, 1>>>();
  SHOW(cudaMemcpy(&number, d, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaGetLastError());
  SHOW(cudaGetDevice(&number));
  SHOW(cudaSetDevice(0));
  SHOW(cudaGetDeviceProperties(&properties, 0));
  SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 0));
  SHOW(cudaGetDeviceFlags(&flags));
  SHOW(cudaRuntimeGetVersion(&number));
  SHOW(cudaDeviceGetLimit(&size, cudaLimitStackSize));
  SHOW(cudaMemGetInfo(&size, &size));
  SHOW(cudaPointerGetAttributes(&about, d));
  SHOW(cudaFuncGetAttributes(&function, idle));
  SHOW(cudaGetSymbolSize(&size, symbol));
  SHOW(cudaGraphCreate(&graph, 0));
  SHOW(cudaMemset(d, 0, 4));
  SHOW(cudaEventQuery(before));
  SHOW(cudaEventSynchronize(before));
  SHOW(cudaEventRecord(after));
  SHOW(cudaEventElapsedTime(&time, before, before));
  SHOW(cudaEventDestroy(after));
  SHOW(cudaStreamQuery(stream));
  SHOW(cudaStreamGetFlags(stream, &flags));
  SHOW(cudaLaunchHostFunc(stream, hostFunction, nullptr));
  SHOW(cudaStreamAddCallback(stream, callback, nullptr, 0));
  SHOW(cudaStreamDestroy(stream));
  SHOW(cudaFree(nullptr));
  SHOW(cudaFree(d));
  SHOW(cudaFreeHost(pinned));
  SHOW(cudaDeviceReset());
  SHOW(cudaGetLastError());
  SHOW(cudaMalloc(&d, 4));
  SHOW(cudaDeviceSynchronize());
}
