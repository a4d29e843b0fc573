/* reordering.h: whether another order of a launch's atomics explains a difference. */
#ifndef CUEMU_DIFF_REORDERING_H
#define CUEMU_DIFF_REORDERING_H
#include "tools/diff/walk.h"

/* Whether the other side's value is a sum of the same terms in another order, or a value that
 * another thread tried to store at this address. */
bool is_other_outcome(const Sides *sides, const Buffer *buffer, const Difference *difference);
/* For a difference that is_other_outcome accepts: whether it is a sum. */
bool is_sum(const Sides *sides, const Buffer *buffer, const Difference *difference);

/* The difference's share of a checksum that is zero if both sides hold the same values, in whatever
 * positions. */
uint64_t checksum_change(const Difference *difference);

/* A multiset of the values in which the two sides differ, regardless of their positions. */
typedef struct Bag Bag;
Bag *bag_new(void);
void bag_free(Bag *bag);
void bag_add(Bag *bag, const Difference *difference);
bool bag_has_same_values(Bag *bag, const Tolerance *tolerance);

#endif
