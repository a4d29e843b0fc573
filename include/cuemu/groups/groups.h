/* groups.h: the groups that a launch defines: blocks, clusters and the grid. */
#ifndef CUEMU_GROUPS_GROUPS_H
#define CUEMU_GROUPS_GROUPS_H
#include "places.h"

namespace __cuemu {
enum GroupKind : unsigned char { GROUP_LANES, GROUP_WARPS, GROUP_BLOCK, GROUP_CLUSTER, GROUP_GRID };

/* `members` is a mask for lanes, and a number of threads for whole warps. */
struct Group {
  GroupKind kind;
  unsigned members;
  unsigned short meta_rank, meta_size;
};
struct Arrival {};
} // namespace __cuemu

CUEMU_BEGIN_GROUPS

/* Any group, with its kind decided at run time. The classes below hide these methods. */
class thread_group {
public:
  __cuemu::Group __group;
  CUEMU_METHOD explicit thread_group(__cuemu::GroupKind kind, unsigned members = 0,
                                     unsigned meta_rank = 0, unsigned meta_size = 1)
      : __group{kind, members, (unsigned short)meta_rank, (unsigned short)meta_size} {}

  template <class Unused = void> CUEMU_METHOD void sync() const;
  CUEMU_METHOD unsigned long long num_threads() const;
  CUEMU_METHOD unsigned long long thread_rank() const;
  CUEMU_METHOD unsigned long long size() const { return num_threads(); }
};

class thread_block : public thread_group {
public:
  using arrival_token = __cuemu::Arrival;
  CUEMU_METHOD thread_block() : thread_group(__cuemu::GROUP_BLOCK) {}

  CUEMU_DEVICE void sync() { __cuemu::sync_block(); }
  CUEMU_DEVICE arrival_token barrier_arrive() { return {}; }
  CUEMU_DEVICE void barrier_wait(arrival_token &&) { __cuemu::sync_block_anywhere(); }
  CUEMU_DEVICE unsigned thread_rank() { return __cuemu::thread_rank(); }
  CUEMU_DEVICE unsigned num_threads() { return __cuemu::block_threads(); }
  CUEMU_DEVICE unsigned size() { return num_threads(); }
  CUEMU_DEVICE dim3 group_index() { return __cuemu::registers(CUEMU_BLOCK_IDX); }
  CUEMU_DEVICE dim3 thread_index() { return __cuemu::registers(CUEMU_THREAD_IDX); }
  CUEMU_DEVICE dim3 dim_threads() { return __cuemu::registers(CUEMU_BLOCK_DIM); }
  CUEMU_DEVICE dim3 group_dim() { return dim_threads(); }
};

class cluster_group : public thread_group {
public:
  using arrival_token = __cuemu::Arrival;
  CUEMU_METHOD cluster_group() : thread_group(__cuemu::GROUP_CLUSTER) {}

  CUEMU_DEVICE arrival_token barrier_arrive() {
    return __cluster_barrier_arrive(), arrival_token();
  }
  CUEMU_DEVICE void barrier_wait(arrival_token && = {}) { __cuemu_cluster_wait(); }
  CUEMU_DEVICE void sync() { barrier_wait(barrier_arrive()); }
  CUEMU_DEVICE dim3 dim_blocks() { return __clusterDim(); }
  CUEMU_DEVICE dim3 block_index() { return __clusterRelativeBlockIdx(); }
  CUEMU_DEVICE unsigned num_blocks() { return __clusterSizeInBlocks(); }
  CUEMU_DEVICE unsigned block_rank() { return __clusterRelativeBlockRank(); }
  CUEMU_DEVICE unsigned num_threads() { return num_blocks() * thread_block::size(); }
  CUEMU_DEVICE unsigned size() { return num_threads(); }
  CUEMU_DEVICE unsigned thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  CUEMU_DEVICE dim3 dim_threads() {
    dim3 blocks = dim_blocks();
    return dim3(blocks.x * blockDim.x, blocks.y * blockDim.y, blocks.z * blockDim.z);
  }
  CUEMU_DEVICE dim3 thread_index() {
    dim3 block = block_index();
    return dim3(block.x * blockDim.x + threadIdx.x, block.y * blockDim.y + threadIdx.y,
                block.z * blockDim.z + threadIdx.z);
  }
  CUEMU_DEVICE unsigned query_shared_rank(const void *shared) {
    return __cuemu_cluster_rank_of(shared);
  }
  template <class T> CUEMU_DEVICE T *map_shared_rank(T *shared, int rank) {
    return (T *)__cuemu_cluster_map((const void *)shared, rank);
  }
};

class grid_group : public thread_group {
public:
  using arrival_token = unsigned;
  CUEMU_METHOD grid_group() : thread_group(__cuemu::GROUP_GRID) {}

  /* An H100 says so for any launch. */
  CUEMU_DEVICE bool is_valid() { return true; }
  template <class Unused = void> CUEMU_DEVICE arrival_token barrier_arrive() {
    return __cuemu::arrive_at_grid<Unused>(false);
  }
  template <class Unused = void> CUEMU_DEVICE void barrier_wait(arrival_token &&arrival) {
    __cuemu::wait_for_grid<Unused>(arrival);
  }
  template <class Unused = void> CUEMU_DEVICE void sync() {
    __cuemu::wait_for_grid<Unused>(__cuemu::arrive_at_grid<Unused>(true));
  }

  CUEMU_DEVICE dim3 dim_blocks() { return __cuemu::registers(CUEMU_GRID_DIM); }
  CUEMU_DEVICE dim3 group_dim() { return dim_blocks(); }
  CUEMU_DEVICE dim3 block_index() { return __cuemu::registers(CUEMU_BLOCK_IDX); }
  CUEMU_DEVICE unsigned long long num_blocks() {
    return (unsigned long long)gridDim.x * gridDim.y * gridDim.z;
  }
  CUEMU_DEVICE unsigned long long block_rank() {
    return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  CUEMU_DEVICE unsigned long long num_threads() { return num_blocks() * thread_block::size(); }
  CUEMU_DEVICE unsigned long long size() { return num_threads(); }
  CUEMU_DEVICE unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  CUEMU_DEVICE dim3 dim_threads() {
    return dim3(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z);
  }
  CUEMU_DEVICE dim3 thread_index() {
    return dim3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z);
  }
  CUEMU_DEVICE dim3 dim_clusters() { return __clusterGridDimInClusters(); }
  CUEMU_DEVICE dim3 cluster_index() { return __clusterIdx(); }
  CUEMU_DEVICE unsigned long long num_clusters() { return __cuemu::volume(dim_clusters()); }
  CUEMU_DEVICE unsigned long long cluster_rank() {
    return __cuemu::rank_in(cluster_index(), dim_clusters());
  }
};

template <class Unused> CUEMU_METHOD void thread_group::sync() const {
  switch (__group.kind) {
  case __cuemu::GROUP_LANES: return __cuemu::sync_lanes(__group.members);
  case __cuemu::GROUP_WARPS: return __cuemu_tile_barrier(__group.members);
  case __cuemu::GROUP_BLOCK: return thread_block::sync();
  case __cuemu::GROUP_CLUSTER: return cluster_group::sync();
  default: return grid_group::sync<Unused>();
  }
}

CUEMU_METHOD unsigned long long thread_group::num_threads() const {
  switch (__group.kind) {
  case __cuemu::GROUP_LANES: return __builtin_popcount(__group.members);
  case __cuemu::GROUP_WARPS: return __group.members;
  case __cuemu::GROUP_BLOCK: return thread_block::num_threads();
  case __cuemu::GROUP_CLUSTER: return cluster_group::num_threads();
  default: return grid_group::num_threads();
  }
}

CUEMU_METHOD unsigned long long thread_group::thread_rank() const {
  switch (__group.kind) {
  case __cuemu::GROUP_LANES: return __cuemu::rank_among(__group.members);
  case __cuemu::GROUP_WARPS: return thread_block::thread_rank() % __group.members;
  case __cuemu::GROUP_BLOCK: return thread_block::thread_rank();
  case __cuemu::GROUP_CLUSTER: return cluster_group::thread_rank();
  default: return grid_group::thread_rank();
  }
}

/* GPUs before compute capability 8.0 need this room for tiles larger than a warp. */
template <unsigned MaxBlockSize = 1024> struct block_tile_memory {};

CUEMU_DEVICE thread_block this_thread_block() { return thread_block(); }
template <unsigned MaxBlockSize>
CUEMU_DEVICE thread_block this_thread_block(block_tile_memory<MaxBlockSize> &) {
  return thread_block();
}
CUEMU_DEVICE cluster_group this_cluster() { return cluster_group(); }
CUEMU_DEVICE grid_group this_grid() { return grid_group(); }

template <class Group> CUEMU_DEVICE void sync(const Group &group) { group.sync(); }
template <class Group> CUEMU_DEVICE void synchronize(const Group &group) { group.sync(); }
template <class Group>
CUEMU_DEVICE auto thread_rank(const Group &group) -> decltype(group.thread_rank()) {
  return group.thread_rank();
}
template <class Group> CUEMU_DEVICE auto group_size(const Group &group) -> decltype(group.size()) {
  return group.num_threads();
}

CUEMU_END_GROUPS
#endif
