// What allocations and managed memory cost on a GPU, for emu/observe/profile/migration.c and
// runtime/timeline/call_log.c. Prints the microseconds of each step.
#include <chrono>
#include <cstdio>
#include <cstring>

__global__ void increment(int *array, size_t count) {
  for (size_t i = threadIdx.x + blockDim.x * blockIdx.x; i < count; i += blockDim.x * gridDim.x) array[i]++;
}

template <class Step> void time_step(const char *name, size_t bytes, Step step) {
  auto start = std::chrono::steady_clock::now();
  step();
  std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  printf("%s\t%zu\t%.1f\n", name, bytes, time.count());
}

void time_allocations(size_t bytes) {
  void *memory;
  time_step("cudaMalloc", bytes, [&] { cudaMalloc(&memory, bytes); });
  time_step("cudaFree", bytes, [&] { cudaFree(memory); });
  if (bytes >= 1 << 30) return;
  time_step("cudaMallocHost", bytes, [&] { cudaMallocHost(&memory, bytes); });
  time_step("cudaFreeHost", bytes, [&] { cudaFreeHost(memory); });
}

void time_managed(size_t bytes, bool prefetches) {
  int *array;
  auto launch = [&] {
    increment<<<256, 256>>>(array, bytes / sizeof(int));
    cudaDeviceSynchronize();
  };
  auto prefetch = [&](cudaMemLocationType side) {
    cudaMemPrefetchAsync(array, bytes, cudaMemLocation{side, 0}, 0);
    cudaDeviceSynchronize();
  };
  time_step("cudaMallocManaged", bytes, [&] { cudaMallocManaged(&array, bytes); });
  memset(array, 0, bytes);
  if (prefetches) time_step("prefetch to the device", bytes, [&] { prefetch(cudaMemLocationTypeDevice); });
  time_step(prefetches ? "launch after a prefetch" : "launch with faults", bytes, launch);
  time_step("launch again", bytes, launch);
  if (prefetches) time_step("prefetch to the host", bytes, [&] { prefetch(cudaMemLocationTypeHost); });
  cudaFree(array);
}

int main() {
  time_step("start of CUDA", 0, [] { cudaFree(nullptr); });
  increment<<<1, 1>>>(nullptr, 0);
  cudaDeviceSynchronize();
  for (size_t bytes : {1 << 12, 1 << 20, 1 << 27, 1 << 30}) time_allocations(bytes);
  for (size_t bytes : {1 << 16, 1 << 20, 1 << 24, 1 << 27})
    for (bool prefetches : {false, true}) time_managed(bytes, prefetches);
}
