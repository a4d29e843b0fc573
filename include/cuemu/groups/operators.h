/* operators.h: what reductions and scans combine values with. */
#ifndef CUEMU_GROUPS_OPERATORS_H
#define CUEMU_GROUPS_OPERATORS_H
#include "places.h"

CUEMU_BEGIN_GROUPS
#define CUEMU_OPERATOR(name, result)                                                               \
  template <class T> struct name {                                                                 \
    CUEMU_METHOD T operator()(T a, T b) const { return result; }                                   \
  };
CUEMU_OPERATOR(plus, a + b)
CUEMU_OPERATOR(less, b < a ? b : a)
CUEMU_OPERATOR(greater, a < b ? b : a)
CUEMU_OPERATOR(bit_and, (a & b))
CUEMU_OPERATOR(bit_or, a | b)
CUEMU_OPERATOR(bit_xor, a ^ b)
#undef CUEMU_OPERATOR
CUEMU_END_GROUPS

namespace __cuemu {
/* `{}` is memory_order_relaxed, which cannot be named since libcu++ may not be there. */
template <class Atomic, class T, class Op> CUEMU_DEVICE T update(Atomic &atomic, T value, Op &op) {
  T old = atomic.load({});
  while (!atomic.compare_exchange_weak(old, op(old, value), {}, {})) {
  }
  return old;
}
} // namespace __cuemu
#endif
