/* reordering.h: whether another order of a launch's atomics explains a difference. */
#ifndef CUEMU_DIFF_REORDERING_H
#define CUEMU_DIFF_REORDERING_H
#include "tools/diff/walk.h"

/* Their value is a sum of the same terms, or one that another thread offered to this address. */
bool is_other_outcome(const Sides *sides, const Buffer *buffer, const Difference *difference);
/* Of another outcome: it is no offered value, and further off than this relative error. */
bool is_loose_sum(const Sides *sides, const Buffer *buffer, const Difference *difference,
                  double relative);

/* What the difference adds to a checksum of our values less theirs, which ignores their places. */
uint64_t checksum_change(const Difference *difference);

/* The differing values of both sides, regardless of their places. */
typedef struct Bag Bag;
Bag *bag_new(void);
void bag_free(Bag *bag);
void bag_add(Bag *bag, const Difference *difference);
bool bag_has_same_values(Bag *bag, const Tolerance *tolerance);

#endif
