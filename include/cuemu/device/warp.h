/* warp.h: operations among the lanes of a warp. */
#ifndef CUEMU_DEVICE_WARP_H
#define CUEMU_DEVICE_WARP_H
#include "bits.h"

CUEMU_DEVICE unsigned __activemask() { return __cuemu_activemask(0); }
CUEMU_DEVICE void __syncwarp(unsigned mask = ~0U) { __cuemu_warp(CUEMU_WARP_SYNC, mask, 0, 0, 32); }

/* The forms without a mask act on the lanes that make the call together. */
#define CUEMU_MASKLESS(name)                                                                       \
  template <int = 0>                                                                               \
  __attribute__((                                                                                  \
      deprecated("current nvcc refuses it; use " #name "_sync"))) static CUEMU_INLINE __device__

#define CUEMU_VOTE(Result, name, op)                                                               \
  CUEMU_REPLACEABLE __device__ Result name##_sync(unsigned mask, int predicate) {                  \
    return (Result)__cuemu_warp(op, mask, predicate != 0, 0, 32);                                  \
  }                                                                                                \
  CUEMU_MASKLESS(name) Result name(int predicate) {                                                \
    return name##_sync(__cuemu_activemask(1), predicate);                                          \
  }
CUEMU_VOTE(unsigned, __ballot, CUEMU_VOTE_BALLOT)
CUEMU_VOTE(int, __any, CUEMU_VOTE_ANY)
CUEMU_VOTE(int, __all, CUEMU_VOTE_ALL)
CUEMU_VOTE(int, __uni, CUEMU_VOTE_UNI)
#undef CUEMU_VOTE

#define CUEMU_SHUFFLE(T, name, op, Operand)                                                        \
  CUEMU_REPLACEABLE __device__ T name##_sync(unsigned mask, T value, Operand operand,              \
                                             int width = 32) {                                     \
    return __cuemu::from_bits<T>(__cuemu_warp(op, mask, __cuemu::to_bits(value), operand, width)); \
  }                                                                                                \
  CUEMU_MASKLESS(name) T name(T value, Operand operand, int width = 32) {                          \
    return name##_sync(__cuemu_activemask(1), value, operand, width);                              \
  }
#define CUEMU_EXCHANGES(T)                                                                         \
  CUEMU_SHUFFLE(T, __shfl, CUEMU_SHFL_IDX, int)                                                    \
  CUEMU_SHUFFLE(T, __shfl_up, CUEMU_SHFL_UP, unsigned)                                             \
  CUEMU_SHUFFLE(T, __shfl_down, CUEMU_SHFL_DOWN, unsigned)                                         \
  CUEMU_SHUFFLE(T, __shfl_xor, CUEMU_SHFL_XOR, int)                                                \
  CUEMU_REPLACEABLE __device__ unsigned __match_any_sync(unsigned mask, T value) {                 \
    return (unsigned)__cuemu_warp(CUEMU_MATCH_ANY, mask, __cuemu::to_bits(value), 0, 32);          \
  }                                                                                                \
  CUEMU_REPLACEABLE __device__ unsigned __match_all_sync(unsigned mask, T value, int *all) {       \
    auto lanes = (unsigned)__cuemu_warp(CUEMU_MATCH_ALL, mask, __cuemu::to_bits(value), 0, 32);    \
    *all = lanes != 0;                                                                             \
    return lanes;                                                                                  \
  }
CUEMU_EXCHANGES(int)
CUEMU_EXCHANGES(unsigned)
CUEMU_EXCHANGES(long)
CUEMU_EXCHANGES(unsigned long)
CUEMU_EXCHANGES(long long)
CUEMU_EXCHANGES(unsigned long long)
CUEMU_EXCHANGES(float)
CUEMU_EXCHANGES(double)
#undef CUEMU_EXCHANGES
#undef CUEMU_SHUFFLE

#define CUEMU_REDUCTION(T, name, op)                                                               \
  CUEMU_DEVICE T name(unsigned mask, T value) {                                                    \
    return (T)__cuemu_warp(op, mask, (unsigned)value, 0, 32);                                      \
  }
CUEMU_REDUCTION(int, __reduce_add_sync, CUEMU_REDUCE_ADD)
CUEMU_REDUCTION(int, __reduce_min_sync, CUEMU_REDUCE_MIN)
CUEMU_REDUCTION(int, __reduce_max_sync, CUEMU_REDUCE_MAX)
CUEMU_REDUCTION(unsigned, __reduce_add_sync, CUEMU_REDUCE_ADD)
CUEMU_REDUCTION(unsigned, __reduce_min_sync, CUEMU_REDUCE_UMIN)
CUEMU_REDUCTION(unsigned, __reduce_max_sync, CUEMU_REDUCE_UMAX)
CUEMU_REDUCTION(unsigned, __reduce_and_sync, CUEMU_REDUCE_AND)
CUEMU_REDUCTION(unsigned, __reduce_or_sync, CUEMU_REDUCE_OR)
CUEMU_REDUCTION(unsigned, __reduce_xor_sync, CUEMU_REDUCE_XOR)
#undef CUEMU_REDUCTION

#endif
