#include "tools/diff/reordering.h"
#include "base/util.h"
#include <math.h>

/* Beyond this many values, only their checksums are kept, and floats have to be equal. */
enum { MOST_VALUES = 1 << 20 };

typedef struct {
  const Type *type;
  uint64_t key, bits;
} Value;

struct Bag {
  uint64_t count, checksum;
  GArray *ours, *theirs;
};

static const Outcome *find_outcome(const Sides *sides, const Buffer *buffer,
                                   const Difference *difference) {
  const Outcome *outcomes = (const Outcome *)sides->ours->outcomes->data;
  uint64_t address = buffer->address + difference->scalar.offset;
  guint low = 0, count = sides->ours->outcomes->len;
  for (guint high = count; low < high;) {
    guint middle = (low + high) / 2;
    if (outcomes[middle].address < address)
      low = middle + 1;
    else
      high = middle;
  }
  for (; low < count && outcomes[low].address == address; low++) {
    bool is_sum = outcomes[low].slack >= 0 && is_floating(difference->scalar.type);
    if (is_sum ? isfinite(difference->distance.absolute) &&
                     difference->distance.absolute <= outcomes[low].slack
               : outcomes[low].slack < 0 && outcomes[low].offer == difference->translated)
      return &outcomes[low];
  }
  return NULL;
}

bool is_other_outcome(const Sides *sides, const Buffer *buffer, const Difference *difference) {
  return find_outcome(sides, buffer, difference) != NULL;
}

bool is_sum(const Sides *sides, const Buffer *buffer, const Difference *difference) {
  return find_outcome(sides, buffer, difference)->slack >= 0;
}

uint64_t checksum_change(const Difference *difference) {
  const Type *type = difference->scalar.type;
  return mix_bits(sort_key(type, difference->ours) + type->kind) -
         mix_bits(sort_key(type, difference->translated) + type->kind);
}

Bag *bag_new(void) {
  Bag *bag = g_new0(Bag, 1);
  bag->ours = g_array_new(false, false, sizeof(Value));
  bag->theirs = g_array_new(false, false, sizeof(Value));
  return bag;
}

void bag_free(Bag *bag) {
  if (!bag) return;
  g_array_unref(bag->ours);
  g_array_unref(bag->theirs);
  g_free(bag);
}

void bag_add(Bag *bag, const Difference *difference) {
  const Type *type = difference->scalar.type;
  Value ours = {type, sort_key(type, difference->ours), difference->ours},
        theirs = {type, sort_key(type, difference->translated), difference->translated};
  bag->checksum += checksum_change(difference);
  if (bag->count++ >= MOST_VALUES) return;
  g_array_append_val(bag->ours, ours);
  g_array_append_val(bag->theirs, theirs);
}

static int compare_values(const void *left, const void *right) {
  const Value *a = left, *b = right;
  return a->type != b->type ? three_way((uintptr_t)a->type, (uintptr_t)b->type)
                            : three_way(a->key, b->key);
}

bool bag_has_same_values(Bag *bag, const Tolerance *tolerance) {
  if (bag->count > MOST_VALUES) return bag->checksum == 0;
  g_array_sort(bag->ours, compare_values);
  g_array_sort(bag->theirs, compare_values);
  for (guint i = 0; i < bag->ours->len; i++) {
    Value ours = g_array_index(bag->ours, Value, i), theirs = g_array_index(bag->theirs, Value, i);
    if (ours.key == theirs.key) continue;
    if (!is_floating(ours.type) ||
        !is_tolerable(tolerance, ours.type, distance_between(ours.type, ours.bits, theirs.bits)))
      return false;
  }
  return true;
}
