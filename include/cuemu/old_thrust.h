/* old_thrust.h: what CCCL 3 removed from Thrust and books still use. cuemu-nvcc includes this only
 * where the user's Thrust turns out to lack it. */
#ifndef CUEMU_OLD_THRUST_H
#define CUEMU_OLD_THRUST_H
#pragma GCC system_header
#include "api_common.h"

namespace thrust {
template <class Argument, class Result>
struct CUEMU_REMOVED("a functor needs no base class") unary_function {
  using argument_type = Argument;
  using result_type = Result;
};

template <class First, class Second, class Result>
struct CUEMU_REMOVED("a functor needs no base class") binary_function {
  using first_argument_type = First;
  using second_argument_type = Second;
  using result_type = Result;
};

template <class T = void> struct CUEMU_REMOVED("use cuda::std::identity") identity {
  using argument_type = T;
  using result_type = T;
  /* By value, since the argument may be a temporary that was converted to T. */
  __host__ __device__ constexpr T operator()(const T &value) const { return value; }
};

template <> struct CUEMU_REMOVED("use cuda::std::identity") identity<void> {
  template <class T> __host__ __device__ constexpr T &&operator()(T &&value) const {
    return static_cast<T &&>(value);
  }
};
} // namespace thrust

#endif
