/* variation.h: what the emulator's own reruns show of the values that differ from the other side.
 *
 * A trial runs the program again and loads the other side's memory after every launch. So each
 * launch gets the same input in all trials, and what still varies follows from its schedule or from
 * the clock. */
#ifndef CUEMU_DIFF_VARIATION_H
#define CUEMU_DIFF_VARIATION_H
#include "tools/diff/walk.h"

typedef struct {
  unsigned count;
  GHashTable *variations; /* by the other side's launch and buffer */
  GPtrArray *outputs;     /* the recordings of those trials whose memory was alike */
} Trials;

/* How one buffer varied between the trials, in one launch. */
typedef struct Variation Variation;

Trials *trials_new(void);
/* Adds what the current launch of a trial left in `buffer`. */
void trials_add(Trials *trials, const Sides *sides, const Buffer *buffer);
/* NULL if no trial has come to the current launch. */
const Variation *trials_find(const Trials *trials, const Sides *sides, const Buffer *buffer);

/* Whether some trial had the other side's value there, or the trials varied enough to reach it. */
bool varies_with_order(const Variation *variation, const Difference *difference);
/* Whether that scalar varied at all. */
bool varies_at_all(const Variation *variation, const Difference *difference);
/* Whether the last trial still found scalars that vary, so that more may do so unseen. */
bool may_vary_elsewhere(const Variation *variation);

#endif
