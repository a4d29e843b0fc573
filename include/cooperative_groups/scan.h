/* scan.h: prefix sums over a tile or a coalesced group. */
#ifndef CUEMU_GROUPS_SCAN_H
#define CUEMU_GROUPS_SCAN_H
#include "../cooperative_groups.h"
#include "../cuemu/groups/operators.h"

namespace __cuemu {

template <class Group, class T, class Op>
CUEMU_DEVICE T scan_lanes(const Group &group, T value, Op &op) {
  for (unsigned distance = 1; distance < group.size(); distance *= 2) {
    T earlier = group.shfl_up(value, distance);
    if (distance <= group.thread_rank()) value = op(value, earlier);
  }
  return value;
}

template <bool exclusive, class Group, class T, class Op>
CUEMU_DEVICE auto scan(const Group &group, T value, Op &op) -> decltype(group.__lanes(), T(value)) {
  value = scan_lanes(group, value, op);
  if constexpr (!exclusive)
    return value;
  else {
    value = group.shfl_up(value, 1);
    return group.thread_rank() ? value : T();
  }
}

template <bool exclusive, unsigned Size, class T, class Op>
CUEMU_DEVICE T scan(const Tile<Size, true> &tile, T value, Op &op) {
  constexpr unsigned warps = Size / 32;
  cooperative_groups::thread_block_tile<32> warp(0, 1);
  unsigned own = thread_rank() % Size / 32;
  value = scan_lanes(warp, value, op);
  T totals = scan_lanes(cooperative_groups::thread_block_tile<warps>(0, 1),
                        tile.__exchange(value, lane() == 31, lane() % warps), op);
  T before = warp.shfl(totals, own - 1);
  if constexpr (exclusive) {
    value = warp.shfl_up(value, 1);
    if (!lane()) return own ? before : T();
  }
  return own ? op(value, before) : value;
}

template <bool exclusive, class Group, class Atomic, class T, class Op>
CUEMU_DEVICE T scan_and_update(const Group &group, Atomic &atomic, T value, Op &op) {
  unsigned last = group.size() - 1;
  T prefix = scan<exclusive>(group, value, op), old = value;
  if (group.thread_rank() == last)
    old = update(atomic, !exclusive ? prefix : last ? T(op(prefix, value)) : value, op);
  old = group.shfl(old, last);
  return exclusive && !group.thread_rank() ? old : op(old, prefix);
}

} // namespace __cuemu

CUEMU_BEGIN_GROUPS
#define CUEMU_SCAN(name, exclusive)                                                                \
  template <class Group, class T, class Op = plus<T>>                                              \
  CUEMU_DEVICE T name(const Group &group, T value, Op op = Op()) {                                 \
    return __cuemu::scan<exclusive>(group, value, op);                                             \
  }                                                                                                \
  template <class Group, class Atomic, class T, class Op = plus<T>>                                \
  CUEMU_DEVICE T name##_update(const Group &group, Atomic &&atomic, T value, Op op = Op()) {       \
    return __cuemu::scan_and_update<exclusive>(group, atomic, value, op);                          \
  }
CUEMU_SCAN(inclusive_scan, false)
CUEMU_SCAN(exclusive_scan, true)
#undef CUEMU_SCAN
CUEMU_END_GROUPS
#endif
