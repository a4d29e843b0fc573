/* reduce.h: one value from all the threads of a tile or a coalesced group. Values are combined in
 * the order that a GPU uses, which decides how floats round. */
#ifndef CUEMU_GROUPS_REDUCE_H
#define CUEMU_GROUPS_REDUCE_H
#include "scan.h"

namespace __cuemu {

template <unsigned Size, class T, class Op>
CUEMU_DEVICE T combine(const Tile<Size, false> &tile, T value, Op &op) {
  for (unsigned bit = Size / 2; bit; bit /= 2) value = op(value, tile.shfl_xor(value, bit));
  return value;
}

template <unsigned Size, class T, class Op>
CUEMU_DEVICE T combine(const Tile<Size, true> &tile, T value, Op &op) {
  value = __cuemu::combine(Tile<32>(0, 1), value, op);
  return __cuemu::combine(Tile<Size / 32>(0, 1),
                          tile.__exchange(value, !lane(), lane() % (Size / 32)), op);
}

template <class T, class Op>
CUEMU_DEVICE T combine(const cooperative_groups::coalesced_group &group, T value, Op &op) {
  if (group.size() == 32) return __cuemu::combine(Tile<32>(0, 1), value, op);
  return group.shfl(scan_lanes(group, value, op), group.size() - 1);
}

} // namespace __cuemu

CUEMU_BEGIN_GROUPS

template <class Group, class T, class Op>
CUEMU_DEVICE T reduce(const Group &group, T value, Op op) {
  return __cuemu::combine(group, value, op);
}

template <class Group, class Atomic, class T, class Op>
CUEMU_DEVICE void reduce_update_async(const Group &group, Atomic &&atomic, T value, Op op) {
  value = __cuemu::combine(group, value, op);
  if (group.thread_rank() == 0) __cuemu::update(atomic, value, op);
}

template <class Group, class Atomic, class T, class Op>
CUEMU_DEVICE auto reduce_store_async(const Group &group, Atomic &&atomic, T value, Op op)
    -> decltype(atomic.store(value)) {
  value = __cuemu::combine(group, value, op);
  if (group.thread_rank() == 0) atomic.store(value, {});
}

template <class Group, class Target, class T, class Op>
CUEMU_DEVICE void reduce_store_async(const Group &group, Target *target, T value, Op op) {
  value = __cuemu::combine(group, value, op);
  if (group.thread_rank() == 0) *target = value;
}

CUEMU_END_GROUPS
#endif
