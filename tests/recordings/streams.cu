// What a recorder that simply synchronised would break: a kernel that waits for the host, and a
// launch in the middle of a capture.
#include <cstdio>

__global__ void await_host(volatile int *flag, int *out) {
  long long end = clock64() + (1LL << 35);  // so that it can never hang a GPU
  while (!*flag && clock64() < end) {}
  *out = *flag;
}

__global__ void add(int *values, int term) { values[threadIdx.x] += term; }

int main() {
  int *flag, *values, *other, seen;
  cudaStream_t captured, beside;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaMallocHost(&flag, sizeof *flag);
  cudaMalloc(&values, 32 * sizeof *values);
  cudaMalloc(&other, 32 * sizeof *other);
  cudaMemset(values, 0, 32 * sizeof *values);
  cudaMemset(other, 0, 32 * sizeof *other);
  cudaStreamCreate(&captured);
  cudaStreamCreate(&beside);

  *flag = 0;
  await_host<<<1, 1>>>(flag, values);
  *(volatile int *)flag = 5;
  cudaDeviceSynchronize();

  add<<<1, 32>>>(other, 1);
  cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal);
  add<<<1, 32, 0, captured>>>(values, 10);
  add<<<1, 32, 0, beside>>>(other, 1);
  add<<<1, 32, 0, captured>>>(values, 100);
  cudaStreamEndCapture(captured, &graph);
  cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphLaunch(executable, captured);

  cudaMemcpy(&seen, values, sizeof seen, cudaMemcpyDeviceToHost);
  printf("%d, %s\n", seen, cudaGetErrorName(cudaGetLastError()));
  cudaFree(values);
  cudaFree(other);
  cudaFreeHost(flag);
}
