// Cluster kernels that are wrong whichever block runs first.
// may: shared-uninit
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__device__ int data[2], sink[2], total;

__global__ void __cluster_dims__(2, 1, 1) relaxed_arrival() {
  data[blockIdx.x] = 1;  // <- global-race
  asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
  sink[blockIdx.x] = data[1 - blockIdx.x];  // <- global-race
}

__global__ void __cluster_dims__(2, 1, 1) narrow_atomic() {
  asm volatile("red.relaxed.cluster.add.s32 [%0], 1;" ::"l"(&total));  // <- global-race
}

__device__ __noinline__ int fetch(const int *from) {
  return *from;  // <- shared-oob
}

// The owner dawdles, so it is still there when its partner reads.
__global__ void __cluster_dims__(2, 1, 1) slow_owner(unsigned owner) {
  __shared__ int cell, count;
  cg::cluster_group cluster = cg::this_cluster();
  cell = count = 0;
  cluster.sync();
  if (cluster.block_rank() == owner) {
    for (int i = 0; i < 200; i++) __nanosleep(100);
    return;
  }
  sink[0] = fetch(cluster.map_shared_rank(&cell, owner));
  atomicAdd(cluster.map_shared_rank(&count, owner), 1);  // <- shared-oob
}

__global__ void __cluster_dims__(2, 1, 1) after_arrival() {
  __shared__ int cell;
  cg::cluster_group cluster = cg::this_cluster();
  cell = 1;
  cluster.sync();
  auto token = cluster.barrier_arrive();
  sink[blockIdx.x] = *cluster.map_shared_rank(&cell, 1 - cluster.block_rank());  // <- shared-oob
  cluster.barrier_wait(static_cast<decltype(token) &&>(token));
}

__global__ void __cluster_dims__(2, 1, 1) fence_for_barriers() {
  data[blockIdx.x] = 1;  // <- global-race
  asm volatile("fence.mbarrier_init.release.cluster; barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
  sink[blockIdx.x] = data[1 - blockIdx.x];  // <- global-race
}

__global__ void without_clusters() {
  __shared__ int before[2], between[2];
  before[threadIdx.x] = 1;  // <- shared-race
  asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
  sink[threadIdx.x] = before[1 - threadIdx.x];  // <- shared-race
  asm volatile("barrier.cluster.arrive;" ::: "memory");
  between[threadIdx.x] = 1;  // <- shared-race
  asm volatile("barrier.cluster.wait;" ::: "memory");
  sink[threadIdx.x] = between[1 - threadIdx.x];  // <- shared-race
}

int main() {
  fence_for_barriers<<<2, 1>>>();
  without_clusters<<<1, 2>>>();
  relaxed_arrival<<<2, 1>>>();
  narrow_atomic<<<4, 1>>>();
  slow_owner<<<2, 1>>>(0);
  after_arrival<<<2, 1>>>();
}
