// CUB's algorithms for a whole device.
// The .out is what an H100 printed.
// needs: cub/version.cuh
#include "../show.h"
#include <cub/cub.cuh>

// CUB's two calls: one to size the scratch memory, and one to do the work.
#define RUN(algorithm, ...)                                                                        \
  do {                                                                                             \
    size_t bytes = 0;                                                                              \
    cub::algorithm(nullptr, bytes, __VA_ARGS__);                                                   \
    char *scratch = unwritten<char>(bytes);                                                        \
    cub::algorithm(scratch, bytes, __VA_ARGS__);                                                   \
    cudaFree(scratch);                                                                             \
  } while (0)

struct Below {
  int limit;
  __device__ bool operator()(int a) const { return a < limit; }
};

int main() {
  const int n = 40009, segments = 5;
  int *in = filled<int>(n, 1000), *bits = filled<int>(n, 2), *out = unwritten<int>(n), *other = unwritten<int>(n);
  int *count = unwritten<int>(1), *offsets = unwritten<int>(segments + 1), found;
  const int starts[] = {0, 3, 3, 700, 9000, 20000};
  cudaMemcpy(offsets, starts, sizeof starts, cudaMemcpyHostToDevice);
  auto counted = [&] { return cudaMemcpy(&found, count, sizeof found, cudaMemcpyDeviceToHost), found; };

  RUN(DeviceReduce::Sum, in, out, n);
  show("reduce", out, 1);
  RUN(DeviceSegmentedReduce::Max, in, out, segments, offsets, offsets + 1);
  show("segmented reduce", out, segments);
  RUN(DeviceHistogram::HistogramEven, in, out, 51, 0, 1000, n);
  show("histogram", out, 50);
  RUN(DeviceSelect::Flagged, in, bits, out, count, n);
  show("select", out, counted());
  RUN(DevicePartition::If, in, out, count, n, Below{300});
  show("partition", out, n);
  RUN(DeviceRunLengthEncode::Encode, bits, out, other, count, n);
  show("run lengths", other, counted());

  long long *wide = filled<long long>(n, 1 << 20), *sorted = unwritten<long long>(n);
  RUN(DeviceScan::InclusiveSum, wide, sorted, n);
  show("scan", sorted, n);
  RUN(DeviceRadixSort::SortPairsDescending, wide, sorted, in, out, n, 0, 20);
  show("radix sort", out, n);
  RUN(DeviceSegmentedRadixSort::SortKeys, in, out, 20000, segments, offsets, offsets + 1, 0, 10);
  show("segmented radix sort", out, 20000);
}
