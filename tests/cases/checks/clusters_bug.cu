// A block's own barrier does not order another block's accesses to its shared memory.
// may: shared-uninit
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__device__ int sink[2];

__global__ void __cluster_dims__(2, 1, 1) peek() {
  __shared__ int cell[4];
  cg::cluster_group cluster = cg::this_cluster();
  cluster.sync();
  cell[0] = 1;  // <- shared-race
  __syncthreads();
  int *other = cluster.map_shared_rank(cell, 1 - cluster.block_rank());
  sink[blockIdx.x] = other[0];  // <- shared-race
  other[4] = 0;  // <- shared-oob
  cluster.sync();
}

int main() { peek<<<2, 1>>>(); }
