// Correct cluster kernels that need no final cluster.sync(), or use the cluster's scope.
#include <cooperative_groups.h>
#include <cstdio>
namespace cg = cooperative_groups;

__device__ int data[4], flags[2], totals[2], sum;

__device__ void meet_relaxed() {
  asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
}

// As CUTLASS begins and ends: a restricted fence publishes the barrier, and its owner waits for
// every remote arrival before it returns.
__global__ void __cluster_dims__(2, 1, 1) remote_arrivals() {
  __shared__ unsigned long long barrier;
  unsigned own = __cvta_generic_to_shared(&barrier), remote, done = 0;
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(own), "r"(blockDim.x));
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
  }
  meet_relaxed();
  asm volatile("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(remote) : "r"(own), "r"(~blockIdx.x & 1));
  asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(remote));
  while (threadIdx.x == 0 && !done)
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
                 : "=r"(done) : "r"(own) : "memory");
}

__global__ void __cluster_dims__(2, 1, 1) relaxed_farewell() {
  __shared__ int cell;
  cg::cluster_group cluster = cg::this_cluster();
  if (threadIdx.x == 0) cell = 1;
  cluster.sync();
  atomicAdd(&sum, *cluster.map_shared_rank(&cell, 1 - cluster.block_rank()));
  if (threadIdx.x % 2) return;
  meet_relaxed();
}

__global__ void __cluster_dims__(2, 1, 1) counted_visits() {
  __shared__ int cell, visits;
  cg::cluster_group cluster = cg::this_cluster();
  if (threadIdx.x == 0) cell = 10, visits = 0;
  cluster.sync();
  if (cluster.block_rank() == 1) {
    atomicAdd(&sum, *cluster.map_shared_rank(&cell, 0));
    __threadfence_cluster();
    atomicAdd(cluster.map_shared_rank(&visits, 0), 1);
  } else if (threadIdx.x == 0) {
    while (atomicAdd(&visits, 0) < blockDim.x) {}
  }
}

__global__ void __cluster_dims__(2, 1, 1) cluster_scope() {
  int pair = blockIdx.x / 2, seen = 0;
  asm volatile("red.relaxed.cluster.add.s32 [%0], 1;" ::"l"(&totals[pair]));
  if (blockIdx.x % 2) {
    data[pair] = 100;
    asm volatile("st.release.cluster.s32 [%0], 1;" ::"l"(&flags[pair]) : "memory");
    return;
  }
  while (!seen) asm volatile("ld.acquire.cluster.s32 %0, [%1];" : "=r"(seen) : "l"(&flags[pair]) : "memory");
  atomicAdd(&sum, data[pair]);
}

__global__ void __cluster_dims__(2, 1, 1) fenced_relaxed_arrival() {
  data[blockIdx.x] = 1000;
  __threadfence_cluster();
  meet_relaxed();
  atomicAdd(&sum, data[blockIdx.x ^ 1]);
}

__global__ void without_clusters() {
  __shared__ int cells[3][64], own[64];
  int t = threadIdx.x, other = 63 - t;
  cells[0][t] = 1;
  cg::this_cluster().sync();
  cells[1][t] = cells[0][other];
  __threadfence_cluster();
  meet_relaxed();
  cells[2][t] = cells[1][other];
  asm volatile("barrier.cluster.arrive;" ::: "memory");
  own[t] = cells[2][t];
  asm volatile("barrier.cluster.wait;" ::: "memory");
  if (cells[2][other] != own[t]) __trap();
}

__global__ void show() { printf("%d\n", sum); }

int main() {
  remote_arrivals<<<4, 40>>>();
  relaxed_farewell<<<2, 4>>>();
  counted_visits<<<2, 4>>>();
  cluster_scope<<<4, 1>>>();
  fenced_relaxed_arrival<<<4, 1>>>();
  without_clusters<<<2, 64>>>();
  show<<<1, 1>>>();
  cudaDeviceSynchronize();
}
