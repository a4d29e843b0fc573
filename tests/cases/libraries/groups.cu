// Cooperative groups beyond the tiles of a warp. The .out is what an H200 printed.
#include "show.h"
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;

constexpr int Threads = 128, Blocks = 4, N = Threads * Blocks;

// As NVIDIA's introduction writes it, for any group.
__device__ int sum_of(cg::thread_group group, int *room, int value) {
  int rank = group.thread_rank();
  for (int half = group.size() / 2; half > 0; half /= 2) {
    room[rank] = value;
    group.sync();
    if (rank < half) value += room[rank + half];
    group.sync();
  }
  return rank ? 0 : value;
}

__global__ void any_group(const int *in, int *out) {
  __shared__ int room[Threads];
  cg::thread_block block = cg::this_thread_block();
  int t = block.thread_rank();
  out[t] = sum_of(block, room, in[t]);
  out[Threads + t] = sum_of(cg::tiled_partition(block, 16), room + t / 16 * 16, in[t]);
  cg::sync(block);
  out[2 * Threads + t] = sum_of(cg::tiled_partition<4>(cg::tiled_partition<32>(block)), room + t / 4 * 4, in[t]);
}

__global__ void large_tiles(const int *in, int *out) {
  auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  int t = threadIdx.x;
  out[t] = __float_as_int(cg::reduce(tile, in[t] / 7.f, cg::plus<float>()));
  out[Threads + t] = cg::exclusive_scan(tile, in[t]) + tile.meta_group_rank();
  out[2 * Threads + t] = tile.shfl(in[t], 37) + 1000 * tile.any(t == 70);
  out[3 * Threads + t] = cg::reduce(tile, make_int2(in[t], t), [](int2 a, int2 b) {
    return a.x > b.x || (a.x == b.x && a.y < b.y) ? a : b;
  }).y;
}

__global__ void partitions(const int *in, int *out) {
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  int t = threadIdx.x;
  auto alike = cg::labeled_partition(warp, in[t] % 5);
  out[t] = cg::inclusive_scan(alike, in[t]) + 10000 * alike.size();
  auto side = cg::binary_partition(warp, in[t] < 30);
  out[Threads + t] = cg::reduce(side, in[t], cg::greater<int>()) + 100 * side.shfl_down(t, 2) + side.ballot(t & 1);
  out[2 * Threads + t] = cg::invoke_one_broadcast(warp, [] { return int(threadIdx.x / 32); });
}

__global__ void double_buffer(const int *in, int *out) {
  __shared__ int stages[2][100];
  auto block = cg::this_thread_block();
  int sum = 0;
  cg::memcpy_async(block, stages[0], 100, in, 512);
  for (int step = 0; step < 4; step++) {
    cg::memcpy_async(block, stages[(step + 1) % 2], in + 100 * (step + 1), sizeof stages[0]);
    cg::wait_prior<1>(block);
    sum = 3 * sum + stages[step % 2][threadIdx.x * 7 % 100];
    block.sync();
  }
  cg::wait(block);
  out[threadIdx.x] = sum;
}

__global__ void split_barrier(const int *in, int *out) {
  __shared__ int cells[Threads];
  auto block = cg::this_thread_block();
  cells[threadIdx.x] = in[threadIdx.x];
  auto token = block.barrier_arrive();
  int own = 3 * threadIdx.x;
  block.barrier_wait(std::move(token));
  out[threadIdx.x] = own + cells[Threads - 1 - threadIdx.x];
}

// The histogram of NVIDIA's guide, with its bins spread over a cluster.
__global__ void __cluster_dims__(2, 1, 1) spread_bins(const int *in, int *out) {
  __shared__ int bins[50];
  auto cluster = cg::this_cluster();
  if (threadIdx.x < 50) bins[threadIdx.x] = 0;
  cluster.sync();
  int value = in[cg::this_grid().thread_rank()];
  int *theirs = cluster.map_shared_rank(bins, value / 50);
  atomicAdd(theirs + value % 50, 1 + __isShared(theirs));
  cluster.sync();
  if (threadIdx.x < 50) atomicAdd(&out[50 * cluster.block_rank() + threadIdx.x], bins[threadIdx.x]);
}

int main() {
  int *in = filled<int>(N, 100), *out = filled<int>(N, 2);
#define RUN(name, blocks) name<<<blocks, Threads>>>(in, out), show(#name, out, N)
  RUN(any_group, 1), RUN(large_tiles, 1), RUN(partitions, 1), RUN(double_buffer, 1), RUN(split_barrier, 1);
  RUN(spread_bins, Blocks);
  cudaFree(in);
  cudaFree(out);
}
