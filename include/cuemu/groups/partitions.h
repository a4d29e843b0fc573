/* partitions.h: dividing a group, and letting one thread act for it. */
#ifndef CUEMU_GROUPS_PARTITIONS_H
#define CUEMU_GROUPS_PARTITIONS_H
#include "tiles.h"

CUEMU_BEGIN_GROUPS

template <unsigned Size, class Parent>
CUEMU_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent &) {
  /* On a GPU, making tiles of several warps is a barrier for the block. */
  if constexpr (Size > 32 && std::is_same<Parent, thread_block>::value) thread_block::sync();
  return thread_block_tile<Size, Parent>();
}

CUEMU_DEVICE coalesced_group tiled_partition(const coalesced_group &parent, unsigned size) {
  if (!size || size > 32 || size & (size - 1))
    __cuemu_assert_fail("the size of a tile is a power of two, up to 32");
  unsigned tile = parent.thread_rank() / size, lanes = 0, rank = 0;
  for (unsigned rest = parent.__lanes(); rest; rest &= rest - 1)
    if (rank++ / size == tile) lanes |= rest & -rest;
  return coalesced_group(lanes, tile, (parent.size() + size - 1) / size);
}

template <class Parent>
CUEMU_DEVICE thread_group tiled_partition(const Parent &parent, unsigned size) {
  unsigned in_warp = min(32U, thread_block::size() - thread_block::thread_rank() / 32 * 32);
  bool is_lanes = parent.__group.kind == __cuemu::GROUP_LANES;
  return tiled_partition(coalesced_group(is_lanes ? parent.__group.members : ~0U >> (32 - in_warp)),
                         size);
}

template <class Group, class Label>
CUEMU_DEVICE coalesced_group labeled_partition(const Group &parent, Label label) {
  unsigned lanes = parent.__lanes();
  unsigned peers = (unsigned)__cuemu_warp(CUEMU_MATCH_ANY, lanes, (unsigned long long)label, 0, 32);
  unsigned leaders = __ballot_sync(lanes, !__cuemu::rank_among(peers));
  return coalesced_group(peers, __builtin_popcount(leaders & ((peers & -peers) - 1)),
                         __builtin_popcount(leaders));
}

template <class Group>
CUEMU_DEVICE coalesced_group binary_partition(const Group &parent, bool predicate) {
  unsigned lanes = parent.__lanes(), ayes = __ballot_sync(lanes, predicate);
  if (!ayes || ayes == lanes) return coalesced_group(lanes);
  return coalesced_group(predicate ? ayes : lanes & ~ayes, predicate, 2);
}

template <class Group, class Function, class... Arguments>
CUEMU_DEVICE void invoke_one(const Group &group, Function &&function, Arguments &&...arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments &&>(arguments)...);
}

template <class Group, class Function, class... Arguments,
          class Result = typename std::decay<
              decltype(std::declval<Function>()(std::declval<Arguments>()...))>::type>
CUEMU_DEVICE Result invoke_one_broadcast(const Group &group, Function &&function,
                                         Arguments &&...arguments) {
  Result result{};
  if (group.thread_rank() == 0) result = function(static_cast<Arguments &&>(arguments)...);
  return group.shfl(result, 0);
}

/* Where CUDA 11 had these. */
namespace experimental {
using cooperative_groups::this_thread_block;
using cooperative_groups::tiled_partition;
template <unsigned TileCommunicationSize = 8, unsigned MaxBlockSize = 1024>
using block_tile_memory = cooperative_groups::block_tile_memory<MaxBlockSize>;
} // namespace experimental

CUEMU_END_GROUPS
#endif
