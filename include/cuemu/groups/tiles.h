/* tiles.h: groups within a block, whose threads can exchange values. */
#ifndef CUEMU_GROUPS_TILES_H
#define CUEMU_GROUPS_TILES_H
#include "groups.h"

CUEMU_BEGIN_GROUPS

/* Any set of lanes of one warp. */
class coalesced_group : public thread_group {
public:
  CUEMU_METHOD explicit coalesced_group(unsigned lanes, unsigned meta_rank = 0,
                                        unsigned meta_size = 1)
      : thread_group(__cuemu::GROUP_LANES, lanes, meta_rank, meta_size) {}
  CUEMU_METHOD unsigned __lanes() const { return __group.members; }

  CUEMU_METHOD void sync() const { __cuemu::sync_lanes(__lanes()); }
  CUEMU_METHOD unsigned num_threads() const { return __builtin_popcount(__lanes()); }
  CUEMU_METHOD unsigned size() const { return num_threads(); }
  CUEMU_METHOD unsigned thread_rank() const { return __cuemu::rank_among(__lanes()); }
  CUEMU_METHOD unsigned meta_group_rank() const { return __group.meta_rank; }
  CUEMU_METHOD unsigned meta_group_size() const { return __group.meta_size; }

  template <class T> CUEMU_METHOD T shfl(T value, unsigned rank) const {
    return __cuemu::shuffle<CUEMU_SHFL_IDX>(__lanes(), value,
                                            __cuemu::lane_with_rank(__lanes(), rank));
  }
  template <class T> CUEMU_METHOD T shfl_up(T value, unsigned distance) const {
    return shfl(value, thread_rank() - distance);
  }
  template <class T> CUEMU_METHOD T shfl_down(T value, unsigned distance) const {
    return shfl(value, thread_rank() + distance);
  }
  CUEMU_METHOD int any(int predicate) const { return __any_sync(__lanes(), predicate); }
  CUEMU_METHOD int all(int predicate) const { return __all_sync(__lanes(), predicate); }
  CUEMU_METHOD unsigned ballot(int predicate) const {
    return __cuemu::by_rank(__ballot_sync(__lanes(), predicate), __lanes());
  }
  template <class T> CUEMU_METHOD unsigned match_any(T value) const {
    return __cuemu::by_rank(__match_any_sync(__lanes(), value), __lanes());
  }
  template <class T> CUEMU_METHOD unsigned match_all(T value, int &alike) const {
    return __cuemu::by_rank(__match_all_sync(__lanes(), value, &alike), __lanes());
  }
};

CUEMU_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__cuemu_activemask(0)); }

CUEMU_END_GROUPS

namespace __cuemu {

/* A tile within a warp. */
template <unsigned Size, bool = (Size > 32)> class Tile : public cooperative_groups::thread_group {
  CUEMU_DEVICE unsigned by_rank(unsigned bits) { return bits >> (lane() & ~(Size - 1)); }

public:
  CUEMU_METHOD Tile(unsigned meta_rank, unsigned meta_size)
      : thread_group(GROUP_LANES, __lanes(), meta_rank, meta_size) {}
  CUEMU_METHOD operator cooperative_groups::coalesced_group() const {
    return cooperative_groups::coalesced_group(__lanes(), __group.meta_rank, __group.meta_size);
  }
  CUEMU_DEVICE unsigned __lanes() { return Size == 32 ? ~0U : tile_lanes(Size); }

  CUEMU_DEVICE void sync() { sync_lanes(__lanes()); }
  template <class T> CUEMU_DEVICE T shfl(T value, int rank) {
    return shuffle<CUEMU_SHFL_IDX>(__lanes(), value, rank, Size);
  }
  template <class T> CUEMU_DEVICE T shfl_up(T value, unsigned distance) {
    return shuffle<CUEMU_SHFL_UP>(__lanes(), value, distance, Size);
  }
  template <class T> CUEMU_DEVICE T shfl_down(T value, unsigned distance) {
    return shuffle<CUEMU_SHFL_DOWN>(__lanes(), value, distance, Size);
  }
  template <class T> CUEMU_DEVICE T shfl_xor(T value, unsigned bits) {
    return shuffle<CUEMU_SHFL_XOR>(__lanes(), value, bits, Size);
  }
  CUEMU_DEVICE int any(int predicate) { return __any_sync(__lanes(), predicate); }
  CUEMU_DEVICE int all(int predicate) { return __all_sync(__lanes(), predicate); }
  CUEMU_DEVICE unsigned ballot(int predicate) {
    return by_rank(__ballot_sync(__lanes(), predicate));
  }
  template <class T> CUEMU_DEVICE unsigned match_any(T value) {
    return by_rank(__match_any_sync(__lanes(), value));
  }
  template <class T> CUEMU_DEVICE unsigned match_all(T value, int &alike) {
    return by_rank(__match_all_sync(__lanes(), value, &alike));
  }
};

/* Room for one value from each warp of the block. */
template <class T> CUEMU_METHOD T *warp_slots() {
  struct alignas(T) Slot {
    unsigned char bytes[sizeof(T)];
  };
  static __shared__ Slot tile_exchange[32];
  return (T *)tile_exchange;
}

/* A tile of several warps. */
template <unsigned Size> class Tile<Size, true> : public cooperative_groups::thread_group {
public:
  CUEMU_METHOD Tile(unsigned meta_rank, unsigned meta_size)
      : thread_group(GROUP_WARPS, Size, meta_rank, meta_size) {}

  CUEMU_DEVICE void sync() { __cuemu_tile_barrier(Size); }
  /* One lane of a warp `gives` its value. Each thread gets that of the tile's warp `wanted`. */
  template <class T> CUEMU_DEVICE T __exchange(T value, bool gives, unsigned wanted) {
    T *slots = warp_slots<T>() + __cuemu::thread_rank() / Size * (Size / 32);
    if (gives)
      __builtin_memcpy((void *)&slots[__cuemu::thread_rank() % Size / 32], &value, sizeof(T));
    sync();
    __builtin_memcpy((void *)&value, &slots[wanted], sizeof(T));
    sync();
    return value;
  }
  template <class T> CUEMU_DEVICE T shfl(T value, unsigned rank) {
    return __exchange(value, __cuemu::thread_rank() % Size == rank % Size, rank % Size / 32);
  }
  CUEMU_DEVICE int any(int predicate) {
    return __any_sync(~0U, __exchange(__any_sync(~0U, predicate), !lane(), lane() % (Size / 32)));
  }
  CUEMU_DEVICE int all(int predicate) { return !any(!predicate); }
};

} // namespace __cuemu

CUEMU_BEGIN_GROUPS

/* The parent's type only tells tiles apart; each converts to the form without one. */
template <unsigned Size, class Parent = void> class thread_block_tile;

template <unsigned Size> class thread_block_tile<Size, void> : public __cuemu::Tile<Size> {
  static_assert(Size && Size <= 1024 && !(Size & (Size - 1)),
                "the size of a tile must be a power of two, up to 1024");

public:
  CUEMU_METHOD thread_block_tile(unsigned meta_rank, unsigned meta_size)
      : __cuemu::Tile<Size>(meta_rank, meta_size) {}

  CUEMU_DEVICE constexpr unsigned num_threads() { return Size; }
  CUEMU_DEVICE constexpr unsigned size() { return Size; }
  CUEMU_DEVICE unsigned thread_rank() { return __cuemu::thread_rank() % Size; }
  CUEMU_METHOD unsigned meta_group_rank() const { return this->__group.meta_rank; }
  CUEMU_METHOD unsigned meta_group_size() const { return this->__group.meta_size; }
};

template <unsigned Size, class Parent> class thread_block_tile : public thread_block_tile<Size> {
public:
  CUEMU_METHOD thread_block_tile()
      : thread_block_tile<Size>(meta_group_rank(), meta_group_size()) {}

  CUEMU_DEVICE unsigned meta_group_rank() { return Parent::thread_rank() / Size; }
  CUEMU_DEVICE unsigned meta_group_size() { return (Parent::num_threads() + Size - 1) / Size; }
};

CUEMU_DEVICE thread_block_tile<1> this_thread() {
  return thread_block_tile<1>(thread_block::thread_rank(), thread_block::num_threads());
}

CUEMU_END_GROUPS
#endif
