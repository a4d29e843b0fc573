// CUB BlockReduce, BlockScan and BlockRadixSort sharing one union, then DeviceScan over many tiles.
// needs: cub/version.cuh
#include <cstdio>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_scan.cuh>
#include <vector>

constexpr int Threads = 96, Items = 4, Blocks = 130, N = Threads * Items * Blocks;
struct Larger {
  __device__ int operator()(int a, int b) const { return a > b ? a : b; }
};

__global__ void perBlock(int *sorted, int *origins, int *prefixes, int *totals) {
  using Reduce = cub::BlockReduce<int, Threads>;
  using Scan = cub::BlockScan<int, Threads>;
  using Sort = cub::BlockRadixSort<int, Threads, Items, int>;
  __shared__ union {
    Reduce::TempStorage reduce;
    Scan::TempStorage scan;
    Sort::TempStorage sort;
  } temp;
  int base = (blockIdx.x * Threads + threadIdx.x) * Items, keys[Items], values[Items], scanned[Items], total;
  for (int i = 0; i < Items; i++) keys[i] = int((base + i) * 2654435761u >> 24) - 100, values[i] = base + i;

  int sum = Reduce(temp.reduce).Sum(keys);
  __syncthreads();
  int largest = Reduce(temp.reduce).Reduce(keys[0], Larger(), 50);  // The first 50 threads only.
  __syncthreads();
  Scan(temp.scan).ExclusiveSum(keys, scanned, total);
  __syncthreads();
  Sort(temp.sort).Sort(keys, values);
  for (int i = 0; i < Items; i++) sorted[base + i] = keys[i], origins[base + i] = values[i], prefixes[base + i] = scanned[i];
  if (threadIdx.x == 0) totals[blockIdx.x] = sum, totals[Blocks + blockIdx.x] = largest;
  if (threadIdx.x == Threads - 1) totals[2 * Blocks + blockIdx.x] = total;
}

static void show(const char *label, const int *d, int n) {
  std::vector<int> h(n);
  cudaMemcpy(h.data(), d, n * sizeof(int), cudaMemcpyDeviceToHost);
  unsigned hash = 0;
  for (int x : h) hash = hash * 31 + x;
  printf("%s: %d %d %d %d hash %08x\n", label, h[0], h[1], h[n / 2], h[n - 1], hash);
}

int main() {
  int *sorted, *origins, *prefixes, *totals;
  for (int **p : {&sorted, &origins, &prefixes, &totals}) cudaMalloc(p, N * sizeof(int));
  perBlock<<<Blocks, Threads>>>(sorted, origins, prefixes, totals);
  show("block sum", totals, Blocks);
  show("block max", totals + Blocks, Blocks);
  show("scan aggregate", totals + 2 * Blocks, Blocks);
  show("block scan", prefixes, N);
  show("sorted keys", sorted, N);
  show("sorted values", origins, N);

  void *temp = nullptr;
  size_t bytes = 0;
  cub::DeviceScan::ExclusiveSum(temp, bytes, sorted, prefixes, N - 7);
  cudaMalloc(&temp, bytes);
  cub::DeviceScan::ExclusiveSum(temp, bytes, sorted, prefixes, N - 7);
  show("device scan", prefixes, N - 7);
  cudaFree(temp);
  for (int *p : {sorted, origins, prefixes, totals}) cudaFree(p);
  printf("status %s\n", cudaGetErrorName(cudaGetLastError()));
}
// slow: yes
