/* atomics.h: atomicAdd and its kin, each for the device, a block and the whole system. */
#ifndef CUEMU_DEVICE_ATOMICS_H
#define CUEMU_DEVICE_ATOMICS_H
#include "../../vector_types.h"
#include "bits.h"

namespace __cuemu {
template <unsigned op, unsigned scope, class T>
CUEMU_DEVICE T atomic(T *address, T value, T expected = T()) {
  return from_bits<T>(__cuemu_atomic(address, to_bits(value), to_bits(expected),
                                     CUEMU_ATOMIC_HOW(op, sizeof(T), scope), CUEMU_RELAXED));
}
} // namespace __cuemu

#define CUEMU_IN_SCOPES(DEFINE, name, ...)                                                         \
  DEFINE(name, CUEMU_SCOPE_DEVICE, __VA_ARGS__)                                                    \
  DEFINE(name##_block, CUEMU_SCOPE_BLOCK, __VA_ARGS__)                                             \
  DEFINE(name##_system, CUEMU_SCOPE_SYSTEM, __VA_ARGS__)
#define CUEMU_UPDATE(name, scope, T, op)                                                           \
  CUEMU_REPLACEABLE __device__ T name(T *address, T value) {                                       \
    return __cuemu::atomic<op, scope>(address, value);                                             \
  }
#define CUEMU_SUBTRACT(name, scope, T)                                                             \
  CUEMU_REPLACEABLE __device__ T name(T *address, T value) {                                       \
    return __cuemu::atomic<CUEMU_ATOMIC_ADD, scope>(address, (T)(0U - value));                     \
  }
#define CUEMU_COMPARE(name, scope, T)                                                              \
  CUEMU_REPLACEABLE __device__ T name(T *address, T expected, T value) {                           \
    return __cuemu::atomic<CUEMU_ATOMIC_CAS, scope>(address, value, expected);                     \
  }
#define CUEMU_VECTOR_ADD(name, scope, unused)                                                      \
  CUEMU_REPLACEABLE __device__ float2 name(float2 *to, float2 value) {                             \
    return {name(&to->x, value.x), name(&to->y, value.y)};                                         \
  }                                                                                                \
  CUEMU_REPLACEABLE __device__ float4 name(float4 *to, float4 value) {                             \
    return {name(&to->x, value.x), name(&to->y, value.y), name(&to->z, value.z),                   \
            name(&to->w, value.w)};                                                                \
  }

/* Of any type of 16 bytes. */
#define CUEMU_WIDE(name, scope)                                                                    \
  template <class T, class = char[sizeof(T) == 16 && alignof(T) >= 16 ? 1 : -1]>                   \
  CUEMU_DEVICE T atomicCAS##name(T *address, T expected, T value) {                                \
    ulonglong2 old = __builtin_bit_cast(ulonglong2, expected),                                     \
               next = __builtin_bit_cast(ulonglong2, value);                                       \
    asm volatile("{ .reg .b128 old, next; mov.b128 old, {%0, %1}; mov.b128 next, {%2, %3};"        \
                 "atom.cas." scope ".b128 old, [%4], old, next; mov.b128 {%0, %1}, old; }"         \
                 : "+l"(old.x), "+l"(old.y)                                                        \
                 : "l"(next.x), "l"(next.y), "l"(address)                                          \
                 : "memory");                                                                      \
    return __builtin_bit_cast(T, old);                                                             \
  }                                                                                                \
  template <class T, class = char[sizeof(T) == 16 && alignof(T) >= 16 ? 1 : -1]>                   \
  CUEMU_DEVICE T atomicExch##name(T *address, T value) {                                           \
    ulonglong2 bits = __builtin_bit_cast(ulonglong2, value);                                       \
    asm volatile("{ .reg .b128 bits; mov.b128 bits, {%0, %1};"                                     \
                 "atom.exch." scope ".b128 bits, [%2], bits; mov.b128 {%0, %1}, bits; }"           \
                 : "+l"(bits.x), "+l"(bits.y)                                                      \
                 : "l"(address)                                                                    \
                 : "memory");                                                                      \
    return __builtin_bit_cast(T, bits);                                                            \
  }
CUEMU_WIDE(, "gpu")
CUEMU_WIDE(_block, "cta")
CUEMU_WIDE(_system, "sys")
#undef CUEMU_WIDE

#define CUEMU_ORDERED(T, least, most)                                                              \
  CUEMU_IN_SCOPES(CUEMU_UPDATE, atomicMin, T, least)                                               \
  CUEMU_IN_SCOPES(CUEMU_UPDATE, atomicMax, T, most)                                                \
  CUEMU_IN_SCOPES(CUEMU_UPDATE, atomicAnd, T, CUEMU_ATOMIC_AND)                                    \
  CUEMU_IN_SCOPES(CUEMU_UPDATE, atomicOr, T, CUEMU_ATOMIC_OR)                                      \
  CUEMU_IN_SCOPES(CUEMU_UPDATE, atomicXor, T, CUEMU_ATOMIC_XOR)
#define CUEMU_COUNTER(T)                                                                           \
  CUEMU_IN_SCOPES(CUEMU_UPDATE, atomicAdd, T, CUEMU_ATOMIC_ADD)                                    \
  CUEMU_IN_SCOPES(CUEMU_UPDATE, atomicExch, T, CUEMU_ATOMIC_EXCH)                                  \
  CUEMU_IN_SCOPES(CUEMU_COMPARE, atomicCAS, T)

CUEMU_ORDERED(int, CUEMU_ATOMIC_MIN, CUEMU_ATOMIC_MAX)
CUEMU_ORDERED(long long, CUEMU_ATOMIC_MIN, CUEMU_ATOMIC_MAX)
CUEMU_ORDERED(unsigned, CUEMU_ATOMIC_UMIN, CUEMU_ATOMIC_UMAX)
CUEMU_ORDERED(unsigned long long, CUEMU_ATOMIC_UMIN, CUEMU_ATOMIC_UMAX)
CUEMU_COUNTER(int)
CUEMU_COUNTER(unsigned)
CUEMU_COUNTER(unsigned long long)
CUEMU_IN_SCOPES(CUEMU_SUBTRACT, atomicSub, int)
CUEMU_IN_SCOPES(CUEMU_SUBTRACT, atomicSub, unsigned)
CUEMU_IN_SCOPES(CUEMU_UPDATE, atomicInc, unsigned, CUEMU_ATOMIC_INC)
CUEMU_IN_SCOPES(CUEMU_UPDATE, atomicDec, unsigned, CUEMU_ATOMIC_DEC)
CUEMU_IN_SCOPES(CUEMU_COMPARE, atomicCAS, unsigned short)
CUEMU_IN_SCOPES(CUEMU_UPDATE, atomicExch, float, CUEMU_ATOMIC_EXCH)
CUEMU_IN_SCOPES(CUEMU_UPDATE, atomicAdd, float, CUEMU_ATOMIC_FADD)
CUEMU_IN_SCOPES(CUEMU_VECTOR_ADD, atomicAdd, float)
CUEMU_IN_SCOPES(CUEMU_UPDATE, atomicAdd, double, CUEMU_ATOMIC_FADD)

#undef CUEMU_COUNTER
#undef CUEMU_ORDERED
#undef CUEMU_VECTOR_ADD
#undef CUEMU_COMPARE
#undef CUEMU_SUBTRACT
#undef CUEMU_UPDATE
#undef CUEMU_IN_SCOPES

/* nvcc's builtins are the compiler's own with a scope, for which the widest stands in. */
enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};
#define CUEMU_BUILTIN(name)                                                                        \
  template <class T>                                                                               \
  CUEMU_DEVICE T __nv_atomic_fetch_##name(T *address, decltype(T()) value, int order, int = 0) {   \
    return __atomic_fetch_##name(address, value, order);                                           \
  }                                                                                                \
  template <class T>                                                                               \
  CUEMU_DEVICE void __nv_atomic_##name(T *address, decltype(T()) value, int order, int = 0) {      \
    __atomic_fetch_##name(address, value, order);                                                  \
  }
CUEMU_BUILTIN(add)
CUEMU_BUILTIN(sub)
CUEMU_BUILTIN(and)
CUEMU_BUILTIN(or)
CUEMU_BUILTIN(xor)
CUEMU_BUILTIN(min)
CUEMU_BUILTIN(max)
#undef CUEMU_BUILTIN
#define __nv_atomic_load(address, result, order, ...) __atomic_load(address, result, order)
#define __nv_atomic_load_n(address, order, ...) __atomic_load_n(address, order)
#define __nv_atomic_store(address, value, order, ...) __atomic_store(address, value, order)
#define __nv_atomic_store_n(address, value, order, ...) __atomic_store_n(address, value, order)
#define __nv_atomic_exchange(address, value, old, order, ...)                                      \
  __atomic_exchange(address, value, old, order)
#define __nv_atomic_exchange_n(address, value, order, ...)                                         \
  __atomic_exchange_n(address, value, order)
#define __nv_atomic_compare_exchange(address, expected, value, weak, success, failure, ...)        \
  __atomic_compare_exchange(address, expected, value, weak, success, failure)
#define __nv_atomic_compare_exchange_n(address, expected, value, weak, success, failure, ...)      \
  __atomic_compare_exchange_n(address, expected, value, weak, success, failure)
#define __nv_atomic_thread_fence(order, ...) __atomic_thread_fence(order)

#endif
