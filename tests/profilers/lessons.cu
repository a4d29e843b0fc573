// One small program for each thing that hand-outs use a profiler to show. The argument chooses it.
#include <cstdio>
#include <cstring>
#include <cuda_profiler_api.h>
#include <nvtx3/nvtx3.hpp>
#include <string>

namespace tiles {
template <int padding> __global__ void transpose(const double *from, double *to, int size) {
  __shared__ double tile[32][32 + padding];
  int x = blockIdx.x * 32, y = blockIdx.y * 32;
  tile[threadIdx.x][threadIdx.y] = from[(y + threadIdx.y) * size + x + threadIdx.x];
  __syncthreads();
  to[(x + threadIdx.y) * size + y + threadIdx.x] = tile[threadIdx.y][threadIdx.x];
}
} // namespace tiles

__global__ void strided(const double *from, double *to, int stride) {
  to[threadIdx.x] = from[threadIdx.x * stride];
}
__global__ void increment(int *array) { array[blockIdx.x * blockDim.x + threadIdx.x]++; }
__global__ void racy(int *cell) { *cell = threadIdx.x; }
__global__ void long_sums(const int *array, int *sums, int rounds) {
  int sum = 0;
  for (int i = 0; i < rounds; i++) sum += array[(threadIdx.x + 32 * i) % 1024];
  sums[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

struct library {
  static constexpr const char *name = "library";
};

void kernels() {
  NVTX3_FUNC_RANGE();
  static double host[64 * 64];
  double *from, *to;
  cudaMalloc(&from, sizeof host);
  cudaMalloc(&to, sizeof host);
  cudaMemcpy(from, host, sizeof host, cudaMemcpyHostToDevice);
  {
    nvtx3::scoped_range range{std::string("tiles"), nvtx3::rgb{1, 2, 3}};
    tiles::transpose<0><<<dim3(2, 2), dim3(32, 32)>>>(from, to, 64);
    nvtx3::scoped_range_in<library> inner{nvtx3::registered_string_in<library>{"padded"}};
    tiles::transpose<1><<<dim3(2, 2), dim3(32, 32)>>>(from, to, 64);
  }
  nvtxRangeId_t range = nvtxRangeStartA("first stride");
  strided<<<1, 32>>>(from, to, 1);
  nvtxRangeEnd(range);
  cudaProfilerStart();
  strided<<<1, 32>>>(from, to, 64);
  cudaMemcpy(host, to, sizeof host, cudaMemcpyDeviceToHost);
  cudaProfilerStop();
  cudaFree(from);
  cudaFree(to);
}

void managed(bool prefetches) {
  const int bytes = 2 << 20;
  int *array;
  cudaMallocManaged(&array, bytes);
  memset(array, 0, bytes);
  if (prefetches) cudaMemPrefetchAsync(array, bytes, cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0);
  for (int i = 0; i < 2; i++) increment<<<bytes / sizeof(int) / 256, 256>>>(array);
  cudaDeviceSynchronize();
  printf("%d\n", array[0]);
  cudaFree(array);
}

// A graph is submitted by one call, so the host's speed has no part in its timeline.
void chunks(int stream_count) {
  const int chunk_count = 8, count = 1 << 16, bytes = count * sizeof(int);
  int *host, *device;
  cudaMallocHost(&host, chunk_count * bytes);
  cudaMalloc(&device, chunk_count * bytes);
  memset(host, 0, chunk_count * bytes);
  cudaStream_t streams[2];
  cudaEvent_t event;
  cudaEventCreate(&event);
  for (cudaStream_t &stream : streams) cudaStreamCreate(&stream);
  cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal);
  cudaEventRecord(event, streams[0]);
  cudaStreamWaitEvent(streams[1], event);
  for (int i = 0; i < chunk_count; i++) {
    cudaStream_t stream = streams[i % stream_count];
    cudaMemcpyAsync(device + i * count, host + i * count, bytes, cudaMemcpyHostToDevice, stream);
    increment<<<count / 256, 256, 0, stream>>>(device + i * count);
    cudaMemcpyAsync(host + i * count, device + i * count, bytes, cudaMemcpyDeviceToHost, stream);
  }
  cudaEventRecord(event, streams[1]);
  cudaStreamWaitEvent(streams[0], event);
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaStreamEndCapture(streams[0], &graph);
  cudaGraphInstantiate(&exec, graph, 0);
  cudaGraphLaunch(exec, streams[0]);
  cudaDeviceSynchronize();
  cudaFree(device);
  cudaFreeHost(host);
}

int main(int argc, char **argv) {
  std::string lesson = argc > 1 ? argv[1] : "kernels";
  if (lesson == "kernels") kernels();
  if (lesson == "faults" || lesson == "prefetch") managed(lesson == "prefetch");
  if (lesson == "serial" || lesson == "streams") chunks(lesson == "serial" ? 1 : 2);
  if (lesson == "long") {
    int *array;
    cudaMalloc(&array, 2048 * sizeof(int));
    cudaMemset(array, 0, 2048 * sizeof(int));
    long_sums<<<32, 32>>>(array, array + 1024, 1 << 17);
    cudaFree(array);
  }
  if (lesson == "race") {
    int *cell;
    cudaMalloc(&cell, sizeof(int));
    racy<<<1, 32>>>(cell);
    cudaFree(cell);
  }
  return lesson == "failure" ? cudaFree(nullptr) + 3 : 0;
}
