/* What another order of a launch's atomics could have left in memory. */
#include "emu/record/record.h"
#include "emu/record/record_parts.h"
#include "emu/util.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 1 << 21, MOST_ENTRIES = SLOTS / 2, SITE_SLOTS = 1024, LOCK_STATES = 2 };

/* The sums into one address, or one value that was offered to it. */
typedef struct {
  uint64_t address, offer;
  uint64_t additions; /* 0 for an offer */
  double magnitude;   /* no partial sum, in any order, is larger */
  uint32_t size;
} Entry;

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

/* NULL if the table is full. */
static Entry *entry_for(const char *address, uint64_t offer) {
  if (!entries) {
    entries = emu_alloc(SLOTS * sizeof *entries);
    used = emu_alloc(MOST_ENTRIES * sizeof *used);
  }
  uint32_t slot = mix_bits(mix_bits((uintptr_t)address) + offer) % SLOTS;
  for (; entries[slot].address; slot = (slot + 1) % SLOTS)
    if (entries[slot].address == (uintptr_t)address && entries[slot].offer == offer)
      return &entries[slot];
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

static void add_to_sum(const char *address, uint32_t size, uint64_t operand, uint64_t old) {
  Entry *sum = entry_for(address, UINT64_MAX);
  if (!sum) return;
  if (!sum->additions++) sum->magnitude = magnitude_of(old, size);
  sum->magnitude += magnitude_of(operand, size);
  sum->size = size;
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

void record_atomic(const char *address, bool is_shared, uint32_t how, uint64_t operand,
                   uint64_t old, const CuemuSite *site) {
  unsigned op = CUEMU_ATOMIC_OP(how), size = CUEMU_ATOMIC_BYTES(how);
  bool replaces = op == CUEMU_ATOMIC_EXCH || op == CUEMU_ATOMIC_STORE || op == CUEMU_ATOMIC_CAS;
  bool is_used = !(site->flags & SITE_RESULT_UNUSED) && op != CUEMU_ATOMIC_STORE;
  if (op == CUEMU_ATOMIC_LOAD || (!replaces && !is_used && op != CUEMU_ATOMIC_FADD)) return;
  spin_lock(&lock);
  /* What is left in shared memory can only be seen as a result is. */
  if (is_used || (is_shared && replaces)) follow_result(op, site, operand);
  moves_places |= is_shared && op == CUEMU_ATOMIC_FADD;
  if (!is_shared && replaces)
    entry_for(address, size < sizeof operand ? operand & ((1ULL << 8 * size) - 1) : operand);
  if (!is_shared && op == CUEMU_ATOMIC_FADD && size >= sizeof(float))
    add_to_sum(address, size, operand, old);
  spin_unlock(&lock);
}

/* Each addition rounds by at most half an ulp of the largest partial sum, on either side. */
static Outcome outcome_of(const Entry *entry) {
  double epsilon = entry->size == sizeof(float) ? 0x1p-23 : 0x1p-52;
  double slack = entry->additions > 1 ? (double)entry->additions * epsilon * entry->magnitude : 0;
  return (Outcome){entry->address, entry->offer, entry->additions ? slack : -1};
}

const char *record_atomics(void) {
  static Outcome batch[RECORD_CHUNK / sizeof(Outcome)];
  spin_lock(&lock);
  for (uint32_t done = 0, count; done < used_count; done += count) {
    count = smaller(used_count - done, COUNT_OF(batch));
    for (uint32_t i = 0; i < count; i++) {
      batch[i] = outcome_of(&entries[used[done + i]]);
      entries[used[done + i]].address = 0;
    }
    record_open("atomics");
    record_close_with(batch, count * sizeof *batch);
  }
  const char *reach = changes_values ? "values" : moves_places ? "places" : "none";
  if (moves_places) memset(operands, 0, sizeof operands);
  used_count = 0;
  moves_places = changes_values = false;
  spin_unlock(&lock);
  return reach;
}
