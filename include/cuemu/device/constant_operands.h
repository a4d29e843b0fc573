/* constant_operands.h: a shift that gives a GPU's result even when clang's front end folds it.
 *
 * compiler/compat/constant_operands.c turns `a << n` into `a << __cuemu_distance + n`. Since +
 * binds more tightly than <<, the rewrite need not find where `n` ends. In an #if the added name
 * counts as 0, and changes nothing. */
#ifndef CUEMU_DEVICE_CONSTANT_OPERANDS_H
#define CUEMU_DEVICE_CONSTANT_OPERANDS_H
#include "../qualifiers.h"

#define CUEMU_OPERATOR CUEMU_INLINE __host__ __device__ constexpr

namespace __cuemu {
namespace operands {
enum Shift { distance };

template <class N> struct Distance {
  N count;
  template <class T> CUEMU_OPERATOR auto operator+(T x) const -> Distance<decltype(N() + x)> {
    return {count + x};
  }
  template <class T> CUEMU_OPERATOR auto operator-(T x) const -> Distance<decltype(N() - x)> {
    return {count - x};
  }
  template <class T> CUEMU_OPERATOR bool fits(T) const { return (unsigned)count < 8 * sizeof(T); }
};

template <class N> CUEMU_OPERATOR auto operator+(Shift, N count) -> Distance<decltype(+count)> {
  return {+count};
}

/* In a template, the same line may also shift objects of a class. They get the distance as it was.
 */
template <class T, bool = __is_class(__remove_reference_t(T))> struct Shifted {
  using Integer = void;
};
template <class T> struct Shifted<T, true> {
  using Object = void;
};

template <class T, class N, class = typename Shifted<T>::Integer>
CUEMU_OPERATOR auto operator<<(T a, Distance<N> by) -> decltype(+a) {
  return by.fits(+a) ? a << (unsigned)by.count : 0;
}
template <class T, class N, class = typename Shifted<T>::Integer>
CUEMU_OPERATOR auto operator>>(T a, Distance<N> by) -> decltype(+a) {
  return by.fits(+a) ? a >> (unsigned)by.count : a >> (8 * sizeof(+a) - 1) >> 1;
}
template <class T, class N, class = typename Shifted<T>::Object>
CUEMU_OPERATOR auto operator<<(T &&a, Distance<N> by) -> decltype((T &&)a << by.count) {
  return (T &&)a << by.count;
}
template <class T, class N, class = typename Shifted<T>::Object>
CUEMU_OPERATOR auto operator>>(T &&a, Distance<N> by) -> decltype((T &&)a >> by.count) {
  return (T &&)a >> by.count;
}
} // namespace operands
} // namespace __cuemu

constexpr __cuemu::operands::Shift __cuemu_distance = __cuemu::operands::distance;

#undef CUEMU_OPERATOR
#endif
