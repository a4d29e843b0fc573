/* tally.h: the differences that the current launch left in one buffer. */
#ifndef CUEMU_COMPARE_TALLY_H
#define CUEMU_COMPARE_TALLY_H
#include "tools/compare/comparison.h"
#include "tools/diff/reordering.h"

typedef struct {
  const Sides *sides;
  const Buffer *buffer;
  const Variation *variation;   /* may be NULL */
  GHashTable *reordered_inputs; /* the indices of such elements; may be NULL */
  GArray *rounding; /* for each store of the launch, the largest error that was tolerated */

  /* What has no explanation. */
  uint64_t elements, last_element;
  Difference first, worst;
  bool has_varying_element, has_own_input; /* among those; that input was not reordered */
  /* NULL unless atomics hand out places. The first lacks what is another outcome of an atomic. */
  Bag *bag, *whole_bag;

  /* What has one. */
  Difference worst_rounded;
  bool has_heap_pointers, has_other_pointers, has_other_outcomes, has_loose_sums;
  bool has_small_values, has_cancellation, follows_order, follows_clock;
} Tally;

/* tally.c. The first four fields are the input. */
void tally_count(Tally *tally);
void tally_recount(Tally *tally);
void tally_clear(Tally *tally);

/* elements.c */
json_t *describe_element(const Sides *sides, const Buffer *buffer, const Difference *difference);
/* The first scalar that differed before the current launch, among those it can reach; or NULL. */
json_t *find_unequal_input(const Sides *sides);
void report_elements(Comparison *comparison, const Tally *tally);
void report_sizes(Comparison *comparison, const Buffer *buffer);

#endif
