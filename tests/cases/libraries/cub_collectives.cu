// CUB's primitives for blocks and warps, with full and partial tiles.
// The .out is what an H100 printed.
// needs: cub/version.cuh
#include "show.h"
#include <cub/block/block_adjacent_difference.cuh>
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_exchange.cuh>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_exchange.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

constexpr int Threads = 128, Items = 4, Tile = Threads * Items, Valid = Tile - 37;
struct Less {
  __device__ bool operator()(int a, int b) const { return a < b; }
};
struct Minus {
  __device__ int operator()(int a, int b) const { return a - b; }
};
struct Running {
  int total;
  __device__ int operator()(int sum) { return (total += sum) - sum; }
};

// Runs `code` on `v`, a thread's share of the tile, with `P` for the primitive and its storage.
#define WARP(name, code, ...)                                                                    \
  __global__ void name(const int *in, int *out) {                                                  \
    using P = cub::__VA_ARGS__;                                                                    \
    __shared__ P::TempStorage storage[Threads / 8];                                                \
    int t = threadIdx.x, v[Items];                                                                 \
    cub::LoadDirectBlocked(t, in, v);                                                              \
    code;                                                                                          \
    cub::StoreDirectBlocked(t, out, v);                                                            \
  }
#define BLOCK(name, code, ...)                                                                     \
  __global__ void name(const int *in, int *out) {                                                  \
    using P = cub::__VA_ARGS__;                                                                    \
    __shared__ P::TempStorage storage;                                                             \
    int t = threadIdx.x, v[Items];                                                                 \
    cub::LoadDirectBlocked(t, in, v);                                                              \
    code;                                                                                          \
    cub::StoreDirectBlocked(t, out, v);                                                            \
  }
#define FIRST(lanes, value) { int result = value; if (t % lanes == 0) v[0] = result; }

BLOCK(load_partial, P(storage).Load(in + 1, v, Valid, -1), BlockLoad<int, Threads, Items, cub::BLOCK_LOAD_WARP_TRANSPOSE>)
BLOCK(load_vectors, P(storage).Load(in + 4, v), BlockLoad<int, Threads, Items, cub::BLOCK_LOAD_VECTORIZE>)
BLOCK(store_partial, P(storage).Store(out + Tile, v, Valid), BlockStore<int, Threads, Items, cub::BLOCK_STORE_TRANSPOSE>)
BLOCK(exchange, P(storage).BlockedToStriped(v, v), BlockExchange<int, Threads, Items>)
BLOCK(reduce_raking, FIRST(Threads, P(storage).Sum(v[0], 77)), BlockReduce<int, Threads, cub::BLOCK_REDUCE_RAKING>)
BLOCK(reduce_commutative, FIRST(Threads, P(storage).Sum(v)), BlockReduce<int, Threads, cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>)
BLOCK(reduce_floats, FIRST(Threads, __float_as_int(P(storage).Sum(v[0] / 7.f, 99))), BlockReduce<float, Threads>)
BLOCK(scan_raking, P(storage).InclusiveSum(v, v), BlockScan<int, Threads, cub::BLOCK_SCAN_RAKING_MEMOIZE>)
BLOCK(scan_with_prefix, Running r{5}; P(storage).ExclusiveSum(v, v, r); __syncthreads(); P(storage).ExclusiveSum(v, v, r),
      BlockScan<int, Threads, cub::BLOCK_SCAN_WARP_SCANS>)
BLOCK(radix_sort, P(storage).SortDescendingBlockedToStriped(v, 0, 7), BlockRadixSort<int, Threads, Items>)
BLOCK(merge_sort, P(storage).Sort(v, Less()), BlockMergeSort<int, Threads, Items>)
BLOCK(differences, P(storage).SubtractLeft(v, v, Minus()), BlockAdjacentDifference<int, Threads>)
BLOCK(heads, int f[Items]; P(storage).FlagHeads(f, v, Less()); for (int i = 0; i < Items; i++) v[i] = f[i],
      BlockDiscontinuity<int, Threads>)
BLOCK(histogram_sort, __shared__ int bins[Threads]; P(storage).Histogram(v, bins); __syncthreads(); v[0] = bins[t],
      BlockHistogram<int, Threads, Items, Threads, cub::BLOCK_HISTO_SORT>)
BLOCK(histogram_atomic, __shared__ int bins[Threads]; P(storage).Histogram(v, bins); __syncthreads(); v[0] = bins[t],
      BlockHistogram<int, Threads, Items, Threads, cub::BLOCK_HISTO_ATOMIC>)
WARP(warp_reduce, FIRST(32, P(storage[t / 32]).Sum(v[0])), WarpReduce<int>)
WARP(warp_reduce_doubles, FIRST(8, P(storage[t / 8]).Sum(v[0] + .25, 5)), WarpReduce<double, 8>)
WARP(warp_reduce_odd, if (t < 7) FIRST(7, P(storage[0]).Sum(v[0])), WarpReduce<int, 7>)
WARP(warp_segments, int head = t % 32 == 0 || v[1] < 30; int sum = P(storage[t / 32]).HeadSegmentedSum(v[0], head); if (head) v[0] = sum,
       WarpReduce<int>)
WARP(warp_scan, P(storage[t / 16]).ExclusiveSum(v[0], v[0], v[1]), WarpScan<int, 16>)
WARP(warp_scan_odd, if (t < 11) P(storage[0]).InclusiveSum(v[0], v[0]), WarpScan<int, 11>)
WARP(warp_exchange, P(storage[t / 16]).BlockedToStriped(v, v), WarpExchange<int, Items, 16>)
WARP(warp_sort, P(storage[t / 8]).Sort(v, Less()), WarpMergeSort<int, Items, 8>)

int main() {
  int *in = filled<int>(2 * Tile, 128), *out = filled<int>(2 * Tile, 2);
#define RUN(name) name<<<1, Threads>>>(in, out), show(#name, out, 2 * Tile)
  RUN(load_partial), RUN(load_vectors), RUN(store_partial), RUN(exchange);
  RUN(reduce_raking), RUN(reduce_commutative), RUN(reduce_floats), RUN(scan_raking), RUN(scan_with_prefix);
  RUN(radix_sort), RUN(merge_sort), RUN(differences), RUN(heads), RUN(histogram_sort), RUN(histogram_atomic);
  RUN(warp_reduce), RUN(warp_reduce_doubles), RUN(warp_reduce_odd), RUN(warp_segments);
  RUN(warp_scan), RUN(warp_scan_odd), RUN(warp_exchange), RUN(warp_sort);
}
// slow: yes
