/* atomic_op.h: what each atomic operation does to memory, for both engines. */
#ifndef CUEMU_ATOMIC_OP_H
#define CUEMU_ATOMIC_OP_H
#include "abi/abi.h"

#define ATOMIC_INLINE static inline __attribute__((always_inline))

ATOMIC_INLINE int64_t atomic_signed(uint64_t bits, unsigned bytes) {
  unsigned spare = 64 - 8 * bytes;
  return (int64_t)(bits << spare) >> spare;
}

ATOMIC_INLINE uint64_t atomic_float_sum(uint64_t left, uint64_t right, unsigned bytes) {
  if (bytes == 8) {
    union {
      uint64_t bits;
      double value;
    } a = {left}, b = {right};
    a.value += b.value;
    return a.bits;
  }
  union {
    uint32_t bits;
    float value;
  } a = {(uint32_t)left}, b = {(uint32_t)right};
  a.value += b.value;
  return a.bits;
}

ATOMIC_INLINE uint64_t atomic_combine(uint32_t how, uint64_t old, uint64_t value,
                                      uint64_t expected) {
  unsigned bytes = CUEMU_ATOMIC_BYTES(how);
  switch (CUEMU_ATOMIC_OP(how)) {
  case CUEMU_ATOMIC_LOAD: return old;
  case CUEMU_ATOMIC_CAS: return old == expected ? value : old;
  case CUEMU_ATOMIC_ADD: return (old + value) & (UINT64_MAX >> (64 - 8 * bytes));
  case CUEMU_ATOMIC_MIN:
    return atomic_signed(value, bytes) < atomic_signed(old, bytes) ? value : old;
  case CUEMU_ATOMIC_MAX:
    return atomic_signed(value, bytes) > atomic_signed(old, bytes) ? value : old;
  case CUEMU_ATOMIC_UMIN: return value < old ? value : old;
  case CUEMU_ATOMIC_UMAX: return value > old ? value : old;
  case CUEMU_ATOMIC_INC: return old >= value ? 0 : old + 1;
  case CUEMU_ATOMIC_DEC: return old == 0 || old > value ? value : old - 1;
  case CUEMU_ATOMIC_AND: return old & value;
  case CUEMU_ATOMIC_OR: return old | value;
  case CUEMU_ATOMIC_XOR: return old ^ value;
  case CUEMU_ATOMIC_FADD: return atomic_float_sum(old, value, bytes);
  default: return value;
  }
}

/* Returns the old bits, and sets `*changed`. Memory that only this worker can reach (`exclusive`)
 * needs no locked instruction. */
#define ATOMIC_APPLY_AS(Type)                                                                      \
  ATOMIC_INLINE uint64_t atomic_apply_##Type(void *address, uint64_t value, uint64_t expected,     \
                                             uint32_t how, bool exclusive, bool *changed) {        \
    Type old = __atomic_load_n((Type *)address, __ATOMIC_ACQUIRE), next;                           \
    do {                                                                                           \
      next = (Type)atomic_combine(how, old, value, expected);                                      \
      *changed = next != old;                                                                      \
      if (exclusive) *(Type *)address = next;                                                      \
    } while (!exclusive && *changed &&                                                             \
             !__atomic_compare_exchange_n((Type *)address, &old, next, true, __ATOMIC_SEQ_CST,     \
                                          __ATOMIC_ACQUIRE));                                      \
    return old;                                                                                    \
  }
ATOMIC_APPLY_AS(uint8_t)
ATOMIC_APPLY_AS(uint16_t)
ATOMIC_APPLY_AS(uint32_t)
ATOMIC_APPLY_AS(uint64_t)

ATOMIC_INLINE uint64_t atomic_apply(void *address, uint64_t value, uint64_t expected, uint32_t how,
                                    bool exclusive, bool *changed) {
  switch (CUEMU_ATOMIC_BYTES(how)) {
  case 1: return atomic_apply_uint8_t(address, value, expected, how, exclusive, changed);
  case 2: return atomic_apply_uint16_t(address, value, expected, how, exclusive, changed);
  case 4: return atomic_apply_uint32_t(address, value, expected, how, exclusive, changed);
  default: return atomic_apply_uint64_t(address, value, expected, how, exclusive, changed);
  }
}

#endif
