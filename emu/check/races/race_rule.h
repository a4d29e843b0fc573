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

/* All that matters about an access for conflicts. A BLOCK_ class is an atomic of block scope. */
typedef enum {
  PLAIN_READ,
  ATOMIC_READ,
  BLOCK_ATOMIC_READ,
  ATOMIC_WRITE,
  BLOCK_ATOMIC_WRITE,
  PLAIN_WRITE
} AccessClass;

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
/* A bit for each class that the newcomer conflicts with, at least from another block. */
uint32_t conflicting_classes(const Newcomer *newcomer);

/* Returns ORDERED if the two accesses do not race. `is_plain_write` tells that `earlier` is from a
 * write cell. */
Order race_rule(const Newcomer *newcomer, Stamp earlier, bool is_plain_write);

#endif
