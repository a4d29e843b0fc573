/* tally.h: the differences that the current launch left in one buffer. */
#ifndef CUEMU_COMPARE_TALLY_H
#define CUEMU_COMPARE_TALLY_H
#include "tools/compare/comparison.h"
#include "tools/diff/reordering.h"

typedef struct {
  const Sides *sides;
  const Buffer *buffer;
  const Variation *variation; /* may be NULL */
  /* The elements whose input already differed by the order of atomics; may be NULL. */
  GHashTable *reordered_inputs;
  /* If the launch's input differed, that may explain small values and what varied in the trials, so
   * neither excuses anything. */
  bool has_other_input;
  GArray *stores; /* what is known of each store instruction of the launch */

  /* The differences that nothing explains. */
  uint64_t elements, last_element;
  Difference first, worst;
  /* Whether one of them varied between trials, and whether one is not in `reordered_inputs`. */
  bool has_varying_element, has_own_input;
  /* Whether one of them kept its value in all trials, and whether its store then wrote no element
   * that varied either. */
  bool has_steady_element, has_steady_store;
  /* The differing values as multisets, for launches in which atomics may decide positions;
   * otherwise NULL. `bag` leaves out the differences that are explained. */
  Bag *bag, *whole_bag;

  /* The differences that are explained. */
  Difference worst_rounded;
  bool has_heap_pointers, has_other_pointers, has_other_outcomes, has_loose_sums;
  bool has_cancellation, follows_order, follows_clock;
} Tally;

/* tally.c. The first five fields are the input. */
void tally_count(Tally *tally);
void tally_clear(Tally *tally);

/* elements.c */
json_t *describe_element(const Sides *sides, const Buffer *buffer, const Difference *difference);
/* The first scalar that differed before the current launch, among those it can reach; or NULL. */
json_t *find_unequal_input(const Sides *sides);
void report_elements(Comparison *comparison, const Tally *tally);
void report_sizes(Comparison *comparison, const Buffer *buffer);

#endif
