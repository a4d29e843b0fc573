// Copies that run past a host buffer, wherever it was allocated, and copies that overlap.
// seeds: no
// says: spare capacity
// says: copy each vector by itself
#include <array>
#include <cstdlib>
#include <cstring>
#include <string>
#include <sys/mman.h>
#include <vector>

__device__ char table[4096];
constexpr auto UP = cudaMemcpyHostToDevice, DOWN = cudaMemcpyDeviceToHost;

__attribute__((noinline)) void download(void *to, const void *from, size_t bytes) {
  cudaMemcpy(to, from, bytes, DOWN);  // <- global-oob
}

__attribute__((noinline)) void upload(void *to, const int *from, int count) {
  cudaMemcpy(to, from, count * sizeof(int), UP);  // <- global-oob
}

void upload_twice_as_many(void *to, const int *from, int count) { upload(to, from + 1, 2 * count); }

int main() {
  const size_t big = 8 << 20;
  char *device, rows[4][16] = {};
  cudaMalloc(&device, big);
  cudaMemset(device, 0, big);

  std::vector<char> small(100), large(big / 4);
  download(large.data(), device, big);
  cudaMemcpyAsync(device, &small[90], 11, UP);  // <- global-oob
  cudaMemcpyToSymbol(table, small.data(), 101);  // <- global-oob
  cudaMemcpy2D(small.data(), 32, device, 32, 8, 4, DOWN);  // <- global-oob
  cudaMemcpy2D(device, 16, rows, 16, 16, 5, UP);  // <- global-oob
  cudaMemcpy(device, strdup("from the C library"), 20, UP);  // <- global-oob
  cudaMemcpy(device, std::string(50, 'x').data(), 200, UP);  // <- global-oob
  cudaMemcpy(aligned_alloc(256, 512), device, 513, DOWN);  // <- global-oob

  int five[5] = {};
  std::array<char, 8> eight = {};
  std::vector<float> reserved;
  reserved.reserve(16);
  upload_twice_as_many(device, five, 3);
  cudaMemcpy(device, eight.data(), 9, UP);  // <- global-oob
  cudaMemcpy(reserved.data(), device, 64, DOWN);  // <- global-oob
  float *kept = reserved.data();
  cudaMemcpy(kept, device, 64, DOWN);  // <- global-oob
  reserved.resize(1000);
  cudaMemcpy(kept, device, 64, DOWN);  // <- use-after-free
  std::vector<std::vector<int>> matrix(4, std::vector<int>(8));
  cudaMemcpy(device, matrix[0].data(), 4 * 8 * sizeof(int), UP);  // <- global-oob
  void *freed = malloc(3000);
  free(freed);
  cudaMemcpy(device, freed, 3000, UP);  // <- use-after-free
  struct {
    char *data;
  } kept_in_struct = {(char *)malloc(5000)};
  free(kept_in_struct.data);
  cudaMemcpy(device, kept_in_struct.data + 4000, 1000, UP);  // <- use-after-free

  char *pages = (char *)mmap(0, 2 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  munmap(pages + (1 << 20), 1 << 20);
  cudaMemcpy(device, pages, 2 << 20, UP);  // <- global-oob

  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphExec_t exec;
  cudaGraphCreate(&graph, 0);
  cudaGraphAddMemcpyNode1D(&node, graph, 0, 0, large.data(), device, big, DOWN);  // <- global-oob
  cudaGraphInstantiate(&exec, graph, 0);
  cudaGraphLaunch(exec, 0);

  cudaMemcpy(device + 4, device, 400, cudaMemcpyDeviceToDevice);  // <- global-race
  cudaMemcpy2D(device, 64, device + 64, 64, 16, 4, cudaMemcpyDeviceToDevice);  // <- global-race
  cudaDeviceSynchronize();
}
