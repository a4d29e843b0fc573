// Copies that end exactly at the end of their host buffers, or come close to overlapping.
// seeds: no
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

constexpr auto UP = cudaMemcpyHostToDevice, DOWN = cudaMemcpyDeviceToHost;

// The allocator hands the same addresses out again, for blocks of other sizes.
void churn(char *device) {
  char *grown = nullptr;
  for (size_t size = 1; size < 3000; size += 7) {
    std::vector<char> block(size);
    cudaMemcpy(device, block.data(), size, UP);
    grown = (char *)realloc(grown, size);
    cudaMemcpy(grown + size / 2, device, size - size / 2, DOWN);
  }
  free(grown);
}

int main() {
  char *device;
  cudaMalloc(&device, 8192);
  cudaMemset(device, 1, 8192);
  std::thread(churn, device + 4096).join();
  churn(device + 4096);

  std::vector<char> rows(3 * 32 + 8);
  cudaMemcpy2D(rows.data(), 32, device, 8, 8, 4, DOWN);
  cudaMemcpy(rows.data() + rows.size(), device, 0, DOWN);

  cudaMemcpy(device + 100, device, 100, cudaMemcpyDeviceToDevice);
  cudaMemcpy(device, device, 100, cudaMemcpyDeviceToDevice);
  cudaMemcpy2D(device, 64, device + 56, 64, 8, 16, cudaMemcpyDeviceToDevice);
  printf("%d %d\n", rows[31], rows.back());
  cudaFree(device);
}
