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

void grow_and_fill(char *start, std::vector<char> &owner, const char *device) {
  owner.resize(64);
  cudaMemcpy(start, device, 64, DOWN);
}

// Pointers into a vector stay valid while it grows within its capacity, and through a swap or a move.
void keep_pointers(char *device) {
  std::vector<char> first, second(1);
  first.reserve(128);
  grow_and_fill(first.data(), first, device);
  char *kept = first.data();
  first.swap(second);
  second.resize(100);
  cudaMemcpy(kept, device, 100, DOWN);
  std::vector<char> third = std::move(second);
  third.resize(128);
  cudaMemcpy(kept, device, 128, DOWN);
}

int main() {
  char *device;
  cudaMalloc(&device, 8192);
  cudaMemset(device, 1, 8192);
  std::thread(churn, device + 4096).join();
  churn(device + 4096);
  keep_pointers(device);

  std::vector<char> rows(3 * 32 + 8);
  cudaMemcpy2D(rows.data(), 32, device, 8, 8, 4, DOWN);
  cudaMemcpy(rows.data() + rows.size(), device, 0, DOWN);

  cudaMemcpy(device + 100, device, 100, cudaMemcpyDeviceToDevice);
  cudaMemcpy(device, device, 100, cudaMemcpyDeviceToDevice);
  cudaMemcpy2D(device, 64, device + 56, 64, 8, 16, cudaMemcpyDeviceToDevice);
  printf("%d %d\n", rows[31], rows.back());
  cudaFree(device);
}
