#include "tools/diff/variation.h"
#include "base/util.h"
#include "tools/diff/reordering.h"
#include <math.h>

/* A GPU's order may move a float much further than the emulator's random ones, since it is
 * systematic: it can add all the positive terms first. */
enum { SPREAD_FACTOR = 100, MOST_SAMPLES = 1 << 22 };

typedef struct {
  double low, high;
} Range;

/* One scalar that was unequal to the other side's in some trials. */
typedef struct {
  uint64_t offset, first;
  unsigned runs; /* in which it was unequal */
  bool has_changed;
  Range range;
} Sample;

struct Variation {
  GHashTable *samples; /* by offset */
  unsigned runs, varying;
  bool is_growing, is_full;
  /* A checksum of the buffer's values in whatever positions, minus that of the other side's
   * values. */
  uint64_t checksum;
  bool checksum_varies;
  Range integers; /* the range of all the integers that have changed */
};

static const Range no_range = {INFINITY, -INFINITY};

static Range widened(Range range, Range other) {
  return (Range){fmin(range.low, other.low), fmax(range.high, other.high)};
}

static bool is_near(Range range, double factor, double value) {
  double margin = factor * (range.high - range.low);
  return value >= range.low - margin && value <= range.high + margin;
}

static char *key_of(const Sides *sides, const Buffer *buffer) {
  return g_strdup_printf("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT, sides->theirs->launch_count,
                         buffer->partner->id);
}

Trials *trials_new(void) {
  Trials *trials = g_new(Trials, 1);
  *trials = (Trials){0, g_hash_table_new(g_str_hash, g_str_equal), g_ptr_array_new()};
  return trials;
}

static Sample *sample_for(Variation *variation, const Difference *difference) {
  Sample *sample = g_hash_table_lookup(variation->samples, &difference->scalar.offset);
  if (sample) return sample;
  if ((variation->is_full = g_hash_table_size(variation->samples) == MOST_SAMPLES)) return NULL;
  sample = g_new(Sample, 1);
  *sample = (Sample){difference->scalar.offset, difference->ours, 0, false, no_range};
  g_hash_table_insert(variation->samples, &sample->offset, sample);
  return sample;
}

static bool add_sample(const Difference *difference, void *context) {
  Variation *variation = context;
  const Type *type = difference->scalar.type;
  if (difference->how == HEAP_POINTER || difference->how == OTHER_POINTER) return true;
  variation->checksum += checksum_change(difference);
  Sample *sample = difference->how == ROUNDED ? NULL : sample_for(variation, difference);
  if (!sample) return true;
  double value = number_of(type, difference->ours);
  sample->runs++;
  sample->has_changed |= sample->first != difference->ours;
  sample->range = widened(sample->range, (Range){value, value});
  if (sample->has_changed && !is_floating(type))
    variation->integers = widened(variation->integers, sample->range);
  return true;
}

static unsigned count_varying(const Variation *variation) {
  unsigned count = 0;
  GHashTableIter samples;
  g_hash_table_iter_init(&samples, variation->samples);
  for (void *item; g_hash_table_iter_next(&samples, NULL, &item);) {
    const Sample *sample = item;
    count += sample->has_changed || sample->runs < variation->runs;
  }
  return count;
}

void trials_add(Trials *trials, const Sides *sides, const Buffer *buffer) {
  Variation *variation = (Variation *)trials_find(trials, sides, buffer);
  if (!variation) {
    variation = g_new(Variation, 1);
    *variation =
        (Variation){.samples = g_hash_table_new(g_int64_hash, g_int64_equal), .integers = no_range};
    g_hash_table_insert(trials->variations, key_of(sides, buffer), variation);
  }
  uint64_t earlier_checksum = variation->checksum;
  variation->checksum = 0;
  walk_differences(sides, buffer, WALK_CHANGES, add_sample, variation);
  variation->checksum_varies |= variation->runs++ && variation->checksum != earlier_checksum;
  unsigned varying = count_varying(variation);
  variation->is_growing = varying > variation->varying;
  variation->varying = varying;
}

const Variation *trials_find(const Trials *trials, const Sides *sides, const Buffer *buffer) {
  g_autofree char *key = key_of(sides, buffer);
  return g_hash_table_lookup(trials->variations, key);
}

/* Whether some trial had the other side's value, given the scalar's sample or NULL. */
static bool was_matched(const Variation *variation, const Sample *sample) {
  return sample ? sample->runs < variation->runs : !variation->is_full;
}

/* If every trial left the same values and only their positions varied, the other side must hold
 * those values too. */
static bool holds_other_values(const Variation *variation) {
  return !variation->checksum_varies && variation->checksum;
}

bool varies_with_order(const Variation *variation, const Difference *difference) {
  const Sample *sample = g_hash_table_lookup(variation->samples, &difference->scalar.offset);
  const Type *type = difference->scalar.type;
  if (holds_other_values(variation)) return false;
  if (was_matched(variation, sample)) return true;
  if (!sample || !sample->has_changed) return false;
  double theirs = number_of(type, difference->translated);
  return is_floating(type) ? is_near(sample->range, SPREAD_FACTOR, theirs)
                           : is_near(variation->integers, 1, theirs);
}

bool varies_at_all(const Variation *variation, const Difference *difference) {
  const Sample *sample = g_hash_table_lookup(variation->samples, &difference->scalar.offset);
  return was_matched(variation, sample) || (sample && sample->has_changed);
}

bool may_vary_elsewhere(const Variation *variation) {
  return !holds_other_values(variation) && (variation->is_growing || variation->is_full);
}
