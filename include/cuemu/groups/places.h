/* places.h: where a thread is, and how its groups meet, in terms of the primitives. */
#ifndef CUEMU_GROUPS_PLACES_H
#define CUEMU_GROUPS_PLACES_H
#include "../primitives.h"
#include "../qualifiers.h"
#include <type_traits>

#define CUEMU_METHOD CUEMU_INLINE __device__

/* libcu++ declares some of the classes ahead, in this namespace. */
#define CUEMU_BEGIN_GROUPS                                                                         \
  namespace cooperative_groups {                                                                   \
  namespace __v1 {
#define CUEMU_END_GROUPS                                                                           \
  }                                                                                                \
  using namespace __v1;                                                                            \
  }

namespace __cuemu {

CUEMU_DEVICE dim3 registers(unsigned first) {
  return dim3(__cuemu_register(first), __cuemu_register(first + 1), __cuemu_register(first + 2));
}
CUEMU_DEVICE unsigned long long volume(dim3 shape) {
  return (unsigned long long)shape.x * shape.y * shape.z;
}
CUEMU_DEVICE unsigned long long rank_in(dim3 index, dim3 shape) {
  return ((unsigned long long)index.z * shape.y + index.y) * shape.x + index.x;
}

CUEMU_DEVICE unsigned thread_rank() { return __cuemu_register(CUEMU_THREAD_RANK); }
CUEMU_DEVICE unsigned block_threads() { return blockDim.x * blockDim.y * blockDim.z; }
CUEMU_DEVICE unsigned lane() { return thread_rank() % 32; }
CUEMU_DEVICE unsigned rank_among(unsigned lanes) {
  return __builtin_popcount(lanes & ((1U << lane()) - 1));
}
/* The lanes of the aligned run of `size` threads that the caller is in. */
CUEMU_DEVICE unsigned tile_lanes(unsigned size) {
  return ~0U >> (32 - size) << (lane() & ~(size - 1) & 31);
}
/* The lane that has `rank` among `lanes`; the caller's own if there is none. */
CUEMU_DEVICE unsigned lane_with_rank(unsigned lanes, unsigned rank) {
  if (rank >= (unsigned)__builtin_popcount(lanes)) return lane();
  for (; rank; rank--) lanes &= lanes - 1;
  return __builtin_ctz(lanes);
}
/* Turns a bit for each lane into a bit for each rank among `lanes`. */
CUEMU_DEVICE unsigned by_rank(unsigned bits, unsigned lanes) {
  unsigned packed = 0;
  for (unsigned rank = 0; lanes; lanes &= lanes - 1, rank++)
    packed |= (bits >> __builtin_ctz(lanes) & 1) << rank;
  return packed;
}

CUEMU_DEVICE void sync_block() { __cuemu_barrier(CUEMU_BARRIER_SYNC, 0); }
/* For the second half of a split barrier, which threads may reach at different places. */
CUEMU_DEVICE void sync_block_anywhere() { __cuemu_barrier(CUEMU_BARRIER_ANY_SITE, 0); }
CUEMU_DEVICE void sync_lanes(unsigned lanes) { __cuemu_warp(CUEMU_WARP_SYNC, lanes, 0, 0, 32); }

template <class T>
using IsNumber = std::integral_constant<bool, __is_arithmetic(T) && sizeof(T) <= 8>;

template <unsigned op, class T>
CUEMU_DEVICE T shuffle(unsigned lanes, T value, unsigned operand, unsigned width, std::true_type) {
  return from_bits<T>(__cuemu_warp(op, lanes, to_bits(value), operand, width));
}
template <unsigned op, class T>
CUEMU_DEVICE T shuffle(unsigned lanes, T value, unsigned operand, unsigned width, std::false_type) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof value);
  for (unsigned &word : words) word = (unsigned)__cuemu_warp(op, lanes, word, operand, width);
  __builtin_memcpy((void *)&value, words, sizeof value);
  return value;
}
/* For any type that can be copied as bytes. */
template <unsigned op, class T>
CUEMU_DEVICE T shuffle(unsigned lanes, T value, unsigned operand, unsigned width = 32) {
  return shuffle<op>(lanes, value, operand, width, IsNumber<T>());
}

/* The blocks of a cooperative launch meet at one of these words. Each round adds 2^31 in all, so
 * the top bit tells the rounds apart and the word is ready for a later launch. Odd and even
 * rounds have different words, or a block that wakes late would acquire what the others have
 * released for the next round, and its races with them would go unseen. */
constexpr unsigned GRID_BARRIERS = 256, GRID_ROUND = 1U << 31;
template <class = void> __device__ unsigned __cuemu_grid_barriers[GRID_BARRIERS][2];

template <unsigned op, class Unused>
CUEMU_DEVICE unsigned at_grid_barrier(unsigned round, unsigned value) {
  return (unsigned)__cuemu_atomic(
      &__cuemu_grid_barriers<Unused>[__cuemu_cooperative_launch() % GRID_BARRIERS][round % 2],
      value, 0, CUEMU_ATOMIC_HOW(op, 4, CUEMU_SCOPE_DEVICE),
      op == CUEMU_ATOMIC_LOAD ? CUEMU_ACQUIRE : CUEMU_RELEASE);
}
/* These are templates so that only programs that call them get the words. An arrival has the
 * word's top bit, and in its lowest bit the parity of the round. */
template <class Unused> CUEMU_DEVICE unsigned arrive_at_grid(bool waits) {
  if (!__cuemu_cooperative_launch())
    __cuemu_assert_fail("a kernel that synchronises its grid was launched with "
                        "cudaLaunchCooperativeKernel");
  sync_block();
  if (thread_rank()) return 0;
  unsigned round = __cuemu_next_grid_round();
  __cuemu_note_grid_arrival(waits);
  unsigned others = gridDim.x * gridDim.y * gridDim.z - 1;
  bool first = !(blockIdx.x | blockIdx.y | blockIdx.z);
  unsigned word = at_grid_barrier<CUEMU_ATOMIC_ADD, Unused>(round, first ? GRID_ROUND - others : 1);
  return (word & GRID_ROUND) | round % 2;
}
template <class Unused> CUEMU_DEVICE void wait_for_grid(unsigned arrival) {
  while (!thread_rank() &&
         !((at_grid_barrier<CUEMU_ATOMIC_LOAD, Unused>(arrival, 0) ^ arrival) & GRID_ROUND))
    __cuemu_sleep(0);
  sync_block_anywhere();
}

} // namespace __cuemu
#endif
