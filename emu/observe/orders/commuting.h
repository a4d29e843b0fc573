/* commuting.h: which atomics on one word may swap places without anyone being able to tell. */
#ifndef CUEMU_OBSERVE_ORDERS_COMMUTING_H
#define CUEMU_OBSERVE_ORDERS_COMMUTING_H
#include "base/util.h"
#include "emu/execute/tasks/observer.h"

enum { GROUP_NONE, GROUP_LOADS };

/* An update that learns nothing: neither a value, nor what others have released. A store does not
 * count, since it ends a release sequence. */
static inline bool is_blind_update(const AtomicEvent *atomic) {
  unsigned op = CUEMU_ATOMIC_OP(atomic->how);
  return atomic->access->site->flags & SITE_RESULT_UNUSED && !(atomic->order & CUEMU_ACQUIRE) &&
         op != CUEMU_ATOMIC_LOAD && op != CUEMU_ATOMIC_STORE && op != CUEMU_ATOMIC_CAS;
}

/* The operation and the bytes that it works on. */
static inline uint64_t shape_of(const AtomicEvent *atomic) {
  return (uint64_t)CUEMU_ATOMIC_OP(atomic->how) << 16 | atomic->access->size << 8 |
         (uintptr_t)atomic->access->address % 8;
}

/* Two atomics commute if they have the same group, unless that is GROUP_NONE. Any blind update
 * commutes with one that has the same operand. */
static inline uint64_t commuting_group(const AtomicEvent *atomic) {
  if (CUEMU_ATOMIC_OP(atomic->how) == CUEMU_ATOMIC_LOAD) return GROUP_LOADS;
  if (!is_blind_update(atomic)) return GROUP_NONE;
  if (atomic_commutes(atomic->how)) return shape_of(atomic);
  return mix_bits(mix_bits(atomic->operand) + shape_of(atomic)) >> 2 | 1ULL << 62;
}

#endif
