/* dialect.h: what the fix-its in compiler/compat/fixits.c refer to. */
#ifndef CUEMU_DIALECT_HELPERS_H
#define CUEMU_DIALECT_HELPERS_H
#include "qualifiers.h"

#define CUEMU_OPERATOR CUEMU_INLINE __host__ __device__

namespace __cuemu {
template <class T> struct alignas(T) Raw {
  unsigned char bytes[sizeof(T)];
};
template <class T> using Element = __remove_all_extents(T);

/* As ceil and abs, but in constant expressions too. From 2^52 on every number is whole. */
template <class T> CUEMU_OPERATOR constexpr T next_whole(T x, T truncated) {
  return truncated < x ? truncated + 1 : truncated == 0 ? x * 0 : truncated;
}
template <class T> CUEMU_OPERATOR constexpr double constant_ceil(T x) {
  return x > -4503599627370496.0 && x < 4503599627370496.0 ? next_whole<double>(x, (long long)x)
                                                           : x;
}
CUEMU_OPERATOR constexpr float constant_ceil(float x) { return (float)constant_ceil<double>(x); }
template <class T> CUEMU_OPERATOR constexpr auto constant_abs(T x) -> decltype(+x) {
  return x <= 0 ? 0 - x : x;
}

/* With a `void *`, `p + n` becomes `p + Bytes() + n`, and `p += n` becomes `p += Bytes() = n`. The
 * operands keep their extent, which the rewrite therefore need not find. */
struct Bytes {
  long count;
  CUEMU_OPERATOR Bytes operator=(long bytes) const { return {bytes}; }
  template <class T> CUEMU_OPERATOR T *operator+(T *pointer) const {
    return (T *)((const char *)pointer + count);
  }
};
template <class T> struct InBytes {
  T *pointer;
  CUEMU_OPERATOR T *operator+(long bytes) const { return Bytes{bytes} + pointer; }
  CUEMU_OPERATOR T *operator-(long bytes) const { return Bytes{-bytes} + pointer; }
  template <class U> CUEMU_OPERATOR long operator-(U *other) const {
    return (const char *)pointer - (const char *)other;
  }
};
template <class T> CUEMU_OPERATOR InBytes<T> operator+(T *pointer, Bytes) { return {pointer}; }
CUEMU_OPERATOR Bytes operator+(long bytes, Bytes) { return {bytes}; }
template <class T> CUEMU_OPERATOR T *&operator+=(T *&pointer, Bytes bytes) {
  return pointer = bytes + pointer;
}
template <class T> CUEMU_OPERATOR T *&operator-=(T *&pointer, Bytes bytes) {
  return pointer = Bytes{-bytes.count} + pointer;
}
} // namespace __cuemu

#undef CUEMU_OPERATOR
#endif
