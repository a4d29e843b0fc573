/* What another order of a launch's atomics could have left in memory. */
#include "base/util.h"
#include "emu/observe/record/record_parts.h"
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 1 << 21, MOST_ENTRIES = SLOTS / 2, SITE_SLOTS = 1024, LOCK_STATES = 2 };

/* The sums into one address, or one value that was offered to it. */
typedef struct {
  uint64_t address, offer;
  uint64_t additions; /* 0 for an offer */
  double magnitude;   /* no partial sum, in any order, is larger */
  double unit;        /* the largest power of two of which all terms are multiples */
  uint32_t size;
  /* Only in the entry for an address's compare-and-swaps: the first distinct values they found. */
  uint32_t found_count;
  uint64_t found[2];
} Entry;

/* In place of an offer, these name the entries for an address's sum and its compare-and-swaps. */
#define SUM UINT64_MAX
#define SWAPS (UINT64_MAX - 1)

/* As it is recorded. */
typedef struct {
  uint64_t address, offer;
  double slack;
} Outcome;

/* The first distinct operands at one site. */
typedef struct {
  const CuemuSite *site;
  unsigned count;
  uint64_t operands[LOCK_STATES + 1];
} Operands;

static SpinLock lock;
static Entry *entries;
static uint32_t *used, used_count;
static Operands operands[SITE_SLOTS];
static bool moves_places, changes_values;

/* The slot that holds this entry, or the empty one in which it belongs. */
static uint32_t slot_for(uint64_t address, uint64_t offer) {
  uint32_t slot = mix_bits(mix_bits(address) + offer) % SLOTS;
  while (entries[slot].address &&
         (entries[slot].address != address || entries[slot].offer != offer))
    slot = (slot + 1) % SLOTS;
  return slot;
}

/* NULL if the table is full. */
static Entry *entry_for(const char *address, uint64_t offer) {
  if (!entries) {
    entries = emu_alloc(SLOTS * sizeof *entries);
    used = emu_alloc(MOST_ENTRIES * sizeof *used);
  }
  uint32_t slot = slot_for((uintptr_t)address, offer);
  if (entries[slot].address) return &entries[slot];
  if (used_count == MOST_ENTRIES) return NULL;
  used[used_count++] = slot;
  entries[slot] = (Entry){.address = (uintptr_t)address, .offer = offer};
  return &entries[slot];
}

static double magnitude_of(uint64_t bits, uint32_t size) {
  float narrow;
  double wide;
  memcpy(&narrow, &bits, sizeof narrow);
  memcpy(&wide, &bits, sizeof wide);
  return fabs(size == sizeof narrow ? narrow : wide);
}

static double unit_of(double magnitude) {
  if (!isfinite(magnitude)) return 0;
  int exponent;
  uint64_t digits = (uint64_t)ldexp(frexp(magnitude, &exponent), DBL_MANT_DIG);
  return digits ? ldexp((double)(digits & -digits), exponent - DBL_MANT_DIG) : INFINITY;
}

static void add_to_sum(const char *address, uint32_t size, uint64_t operand, uint64_t old) {
  Entry *sum = entry_for(address, SUM);
  if (!sum) return;
  if (!sum->additions++) {
    sum->magnitude = magnitude_of(old, size);
    sum->unit = unit_of(sum->magnitude);
  }
  sum->unit = fmin(sum->unit, unit_of(magnitude_of(operand, size)));
  sum->magnitude += magnitude_of(operand, size);
  sum->size = size;
}

/* Returns false if the table is full. */
static bool note_swap(const char *address, uint64_t old) {
  Entry *swaps = entry_for(address, SWAPS);
  if (!swaps) return false;
  for (uint32_t i = 0; i < smaller(swaps->found_count, COUNT_OF(swaps->found)); i++)
    if (swaps->found[i] == old) return true;
  if (swaps->found_count < COUNT_OF(swaps->found)) swaps->found[swaps->found_count] = old;
  swaps->found_count += swaps->found_count <= COUNT_OF(swaps->found);
  return true;
}

/* Swaps that claim a cell find it empty or taken. Those that find more values are a loop that
 * accumulates, and what it offers on the way are partial results, which no order leaves behind. */
static bool accumulates(uint64_t address) {
  const Entry *swaps = &entries[slot_for(address, SWAPS)];
  return swaps->address && swaps->found_count > COUNT_OF(swaps->found);
}

static unsigned distinct_operands(const CuemuSite *site, uint64_t operand) {
  Operands *seen = &operands[(uintptr_t)site / sizeof *site % SITE_SLOTS];
  if (seen->site != site) *seen = (Operands){.site = site};
  for (unsigned i = 0; i < seen->count; i++)
    if (seen->operands[i] == operand) return seen->count;
  if (seen->count < COUNT_OF(seen->operands)) seen->operands[seen->count++] = operand;
  return seen->count;
}

/* Equal steps hand out the same tickets in any order. Unequal steps hand out other numbers, and so
 * does an exchange that is more than a lock. */
static void follow_result(unsigned op, const CuemuSite *site, uint64_t operand) {
  moves_places = true;
  if (op == CUEMU_ATOMIC_ADD || op == CUEMU_ATOMIC_FADD)
    changes_values |= distinct_operands(site, operand) > 1;
  else if (op == CUEMU_ATOMIC_EXCH)
    changes_values |= distinct_operands(site, operand) > LOCK_STATES;
}

void record_atomic(const AtomicEvent *atomic) {
  const char *address = atomic->access->address;
  const CuemuSite *site = atomic->access->site;
  bool is_shared = atomic->access->object->kind == OBJECT_SHARED;
  uint64_t how = atomic->how, operand = atomic->operand, old = atomic->old;
  unsigned op = CUEMU_ATOMIC_OP(how), size = CUEMU_ATOMIC_BYTES(how);
  bool replaces = op == CUEMU_ATOMIC_EXCH || op == CUEMU_ATOMIC_STORE || op == CUEMU_ATOMIC_CAS;
  bool is_used = !(site->flags & SITE_RESULT_UNUSED) && op != CUEMU_ATOMIC_STORE;
  if (op == CUEMU_ATOMIC_LOAD || (!replaces && !is_used && op != CUEMU_ATOMIC_FADD)) return;
  spin_lock(&lock);
  /* What is left in shared memory can only be seen as a result is. */
  if (is_used || (is_shared && replaces)) follow_result(op, site, operand);
  moves_places |= is_shared && op == CUEMU_ATOMIC_FADD;
  if (!is_shared && replaces && (op != CUEMU_ATOMIC_CAS || note_swap(address, old)))
    entry_for(address, size < sizeof operand ? operand & ((1ULL << 8 * size) - 1) : operand);
  if (!is_shared && op == CUEMU_ATOMIC_FADD && size >= sizeof(float))
    add_to_sum(address, size, operand, old);
  spin_unlock(&lock);
}

/* Each addition rounds by at most half an ulp of the largest partial sum, on either side. If every
 * partial sum is a whole number of units that fits the type, none rounds. */
static Outcome outcome_of(const Entry *entry) {
  double epsilon = entry->size == sizeof(float) ? 0x1p-23 : 0x1p-52;
  bool is_exact = entry->magnitude * epsilon <= 2 * entry->unit;
  double slack =
      entry->additions > 1 && !is_exact ? (double)entry->additions * epsilon * entry->magnitude : 0;
  return (Outcome){entry->address, entry->offer, entry->additions ? slack : -1};
}

static bool is_outcome(const Entry *entry) {
  return entry->additions || (!entry->found_count && !accumulates(entry->address));
}

static void record_outcomes(void) {
  static Outcome batch[RECORD_CHUNK / sizeof(Outcome)];
  for (uint32_t done = 0; done < used_count;) {
    size_t count = 0;
    for (; done < used_count && count < COUNT_OF(batch); done++)
      if (is_outcome(&entries[used[done]])) batch[count++] = outcome_of(&entries[used[done]]);
    record_open("atomics");
    record_close_with(batch, count * sizeof *batch);
  }
  for (uint32_t i = 0; i < used_count; i++) entries[used[i]].address = 0;
}

const char *record_atomics(void) {
  spin_lock(&lock);
  record_outcomes();
  const char *reach = changes_values ? "values" : moves_places ? "places" : "none";
  if (moves_places) memset(operands, 0, sizeof operands);
  used_count = 0;
  moves_places = changes_values = false;
  spin_unlock(&lock);
  return reach;
}
