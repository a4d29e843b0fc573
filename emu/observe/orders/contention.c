/* --contention: finds two atomics on one word whose order matters, and that nothing orders.
 *
 * Each word remembers the atomics since the last point that all earlier ones happen before. If
 * they cannot be told apart well enough, they count as contended, which only costs a search. */
#include "base/formats/report_format.h"
#include "base/run_options.h"
#include "emu/check/races/race_rule.h"
#include "emu/observe/orders/commuting.h"
#include <float.h>
#include <math.h>
#include <string.h>

/* A floating-point sum is the same in every order if no partial sum can be rounded: all terms are
 * multiples of `unit`, and the sum of their magnitudes still has a digit for that. */
typedef struct {
  double unit, magnitude;
} Sum;

typedef struct {
  uintptr_t address; /* 0 for an empty entry */
  Stamp latest;
  uint64_t group, shape;
  uint32_t actor; /* the block that made them all, or 0 */
  bool is_single, is_sum;
  Sum sum;
} Word;

enum { FIRST_CAPACITY = 1 << 10, LARGEST_CAPACITY = 1 << 23 };

static Word *words; /* open-addressed, and at most half full */
static size_t capacity, count;
static atomic_bool has_launched;
static json_t *contended; /* the first such atomic */

static Word *entry_for(uintptr_t address) {
  size_t at = mix_bits(address) & (capacity - 1);
  while (words[at].address && words[at].address != address) at = (at + 1) & (capacity - 1);
  return &words[at];
}

static void grow(void) {
  Word *old = words, *end = old ? old + capacity : NULL;
  capacity = old ? 2 * capacity : FIRST_CAPACITY;
  words = emu_alloc(capacity * sizeof *words);
  for (const Word *word = old; word != end; word++)
    if (word->address) *entry_for(word->address) = *word;
  free(old);
}

static void add_term(Sum *sum, uint64_t bits, uint32_t size) {
  float narrow;
  double term;
  memcpy(&narrow, &(uint32_t){bits}, sizeof narrow);
  memcpy(&term, &bits, sizeof term);
  term = fabs(size == sizeof narrow ? narrow : term);
  sum->magnitude += term;
  if (term == 0 || !isfinite(term)) return;
  int exponent;
  uint64_t digits = (uint64_t)ldexp(frexp(term, &exponent), DBL_MANT_DIG);
  sum->unit = fmin(sum->unit, ldexp(1, exponent - DBL_MANT_DIG + __builtin_ctzll(digits)));
}

static bool is_exact(Sum sum, uint32_t size) {
  bool is_float = size == sizeof(float);
  return sum.magnitude < ldexp(sum.unit, is_float ? FLT_MANT_DIG : DBL_MANT_DIG) &&
         sum.magnitude <= (is_float ? FLT_MAX : DBL_MAX);
}

static bool adds_floats(const AtomicEvent *atomic) {
  return CUEMU_ATOMIC_OP(atomic->how) == CUEMU_ATOMIC_FADD && is_blind_update(atomic);
}

static bool follows_all(const Word *word, const Access *access) {
  const BlockOrder *block = access->actor.block;
  if (word->latest < newcomer_for(access).horizon) return true;
  if (word->actor == block->actor && stamp_tick(word->latest) < block->epoch) return true;
  return word->is_single && order_of(&access->actor, word->latest) == ORDERED;
}

/* Returns false if the atomic does not commute with those that the word remembers. */
static bool join(Word *word, const AtomicEvent *atomic) {
  const Access *access = atomic->access;
  word->latest = larger(word->latest, access->stamp);
  word->is_single = false;
  if (word->actor != access->actor.block->actor) word->actor = 0;
  if (word->group != commuting_group(atomic)) word->group = GROUP_NONE;
  word->is_sum &= adds_floats(atomic) && word->shape == shape_of(atomic);
  if (word->is_sum) add_term(&word->sum, atomic->operand, access->size);
  return word->group != GROUP_NONE || (word->is_sum && is_exact(word->sum, access->size));
}

static void start_over(Word *word, uintptr_t address, const AtomicEvent *atomic) {
  const Access *access = atomic->access;
  count += !word->address;
  *word = (Word){.address = address,
                 .latest = access->stamp,
                 .group = commuting_group(atomic),
                 .shape = shape_of(atomic),
                 .actor = access->actor.block->actor,
                 .is_single = true,
                 .is_sum = adds_floats(atomic),
                 .sum = {.unit = INFINITY}};
  if (!word->is_sum) return;
  add_term(&word->sum, atomic->old, access->size);
  add_term(&word->sum, atomic->operand, access->size);
}

static bool is_harmless_at(uintptr_t address, const AtomicEvent *atomic) {
  if (2 * count >= LARGEST_CAPACITY) return false;
  if (2 * count >= capacity) grow();
  Word *word = entry_for(address);
  if (word->address && !follows_all(word, atomic->access)) return join(word, atomic);
  start_over(word, address, atomic);
  return true;
}

static void applied(const AtomicEvent *atomic) {
  const Access *access = atomic->access;
  uintptr_t first = (uintptr_t)access->address;
  for (uintptr_t at = first / 4 * 4; !contended && at < first + access->size; at += 4) {
    if (is_harmless_at(at, atomic)) continue;
    Place place = place_of_access(access);
    contended = json_pack("{so si sb}", "file", json_text(place_site(&place)->file->name), "line",
                          place_site(&place)->line, "rounds", adds_floats(atomic));
  }
}

static void launched(Grid *grid) {
  (void)grid;
  has_launched = true;
}

/* A process that has launched nothing must not answer for another that has. */
static void reports(json_t *report) {
  if (has_launched) json_object_set(report, "contended", contended ? contended : json_false());
}

__attribute__((constructor(103))) static void start_looking(void) {
  static Observer observer = {.launched = launched, .applied = applied};
  static Listener listener = {.reports = reports};
  if (!emu_options.contention) return;
  observer_add(&observer);
  listener_add(&listener);
}
