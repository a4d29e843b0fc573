/* race_rule.h: what a data race is.
 *
 * Two accesses to one byte race if they conflict, and neither happens before the other. They
 * conflict if at least one writes, unless both are atomic and each one's scope includes the other's
 * thread.
 *
 * This is the only statement of that rule. The fast paths (emu/inline/checked.c and
 * emu/check/fast_path.c) accept only cases that it accepts, and a build with assertions tests that
 * at every access. */
#ifndef CUEMU_CHECK_RACES_RACE_RULE_H
#define CUEMU_CHECK_RACES_RACE_RULE_H
#include "emu/check/races/access.h"

/* The host's atomics have the system's scope, and no narrower one includes the host. */
enum { ON_HOST = SCOPES, ATOMIC_CLASSES };

/* All that matters about an access for conflicts. An atomic's class is one of these plus its scope,
 * or plus ON_HOST. */
typedef enum {
  PLAIN_READ,
  ATOMIC_READ,
  ATOMIC_WRITE = ATOMIC_READ + ATOMIC_CLASSES,
  PLAIN_WRITE = ATOMIC_WRITE + ATOMIC_CLASSES
} AccessClass;

static inline bool class_is_atomic(AccessClass class) {
  return class != PLAIN_READ && class != PLAIN_WRITE;
}

/* An access, and what the rule needs to know about it for each earlier one. */
typedef struct {
  const Access *access;
  Region *region;
  AccessClass class;
  bool is_shared; /* only its own block can reach the memory */
  /* Every stamp below this happens before the access, or was left in shared memory by an earlier
   * block. */
  Stamp horizon;
} Newcomer;

Newcomer newcomer_for(const Access *access);
/* For a stamp in a read cell, which holds every class but PLAIN_WRITE. */
AccessClass class_of_stamp(const Newcomer *newcomer, Stamp earlier);
bool is_of_same_block(const Newcomer *newcomer, Stamp earlier);
/* Whether the scope of the newcomer, an atomic, includes the thread that made an earlier access. */
bool scope_includes(const Newcomer *newcomer, Stamp earlier);
/* Whether the newcomer conflicts with one of `classes`, a bit for each, at least from as far
 * away as the memory can be reached. */
bool conflicts_with_any(const Newcomer *newcomer, uint32_t classes);

/* Returns ORDERED if the two accesses do not race. `is_plain_write` tells that `earlier` is from a
 * write cell. */
Order race_rule(const Newcomer *newcomer, Stamp earlier, bool is_plain_write);

#endif
