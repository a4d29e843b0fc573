/* --contention: finds two atomics on one word whose order matters, and that nothing orders.
 *
 * The atomics on a word form batches. Those of one batch commute, and each happens after all of the
 * batch before, so a word has to remember only two batches. An atomic that fits neither the last
 * batch nor a new one counts as contended. If that is too cautious, it only costs a search. */
#include "base/formats/report_format.h"
#include "base/run_options.h"
#include "emu/check/races/race_rule.h"
#include "emu/observe/orders/commuting.h"
#include <float.h>
#include <math.h>
#include <string.h>

/* A floating-point sum is the same in every order if no partial sum can be rounded: all terms are
 * multiples of `unit`, and the largest possible sum still has a digit for that. */
typedef struct {
  double unit;
  double terms, start; /* magnitudes: of all terms together, and the largest that the word held */
} Sum;

/* Enough about some atomics to tell whether another follows them all. */
typedef struct {
  Stamp latest;   /* 0 if there are none */
  uint32_t actor; /* the block that made them all, or 0 */
  bool is_single; /* the latest follows all the others */
} Times;

typedef struct {
  uintptr_t address; /* 0 for an empty entry */
  Times last, before;
  uint64_t group, shape; /* these and the sum are of the last batch */
  bool is_sum;
  Sum sum;
} Word;

enum { FIRST_CAPACITY = 1 << 10, LARGEST_CAPACITY = 1 << 22 };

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

/* Returns the number's magnitude. */
static double note_digits(Sum *sum, uint64_t bits, uint32_t size) {
  float narrow;
  double number;
  memcpy(&narrow, &(uint32_t){bits}, sizeof narrow);
  memcpy(&number, &bits, sizeof number);
  number = fabs(size == sizeof narrow ? narrow : number);
  if (number == 0 || !isfinite(number)) return number == 0 ? 0 : INFINITY;
  int exponent;
  uint64_t digits = (uint64_t)ldexp(frexp(number, &exponent), DBL_MANT_DIG);
  sum->unit = fmin(sum->unit, ldexp(1, exponent - DBL_MANT_DIG + __builtin_ctzll(digits)));
  return number;
}

/* A plain store may have given the word a new start, so each value that is found counts as one. */
static void add_term(Sum *sum, const AtomicEvent *atomic) {
  sum->start = fmax(sum->start, note_digits(sum, atomic->old, atomic->access->size));
  sum->terms += note_digits(sum, atomic->operand, atomic->access->size);
}

static bool is_exact(Sum sum, uint32_t size) {
  bool is_float = size == sizeof(float);
  double largest = sum.start + sum.terms;
  return largest < ldexp(sum.unit, is_float ? FLT_MANT_DIG : DBL_MANT_DIG) &&
         largest <= (is_float ? FLT_MAX : DBL_MAX);
}

static bool adds_floats(const AtomicEvent *atomic) {
  return CUEMU_ATOMIC_OP(atomic->how) == CUEMU_ATOMIC_FADD && is_blind_update(atomic);
}

static Times times_of(const Access *access) {
  return (Times){access->stamp, access->actor.block->actor, true};
}

static bool is_long_past(Times times, const Access *access) {
  return !times.latest || times.latest < newcomer_for(access).horizon;
}

static bool follows(const Access *access, Times times) {
  const BlockOrder *block = access->actor.block;
  if (is_long_past(times, access)) return true;
  if (times.actor == block->actor && stamp_tick(times.latest) < block->epoch) return true;
  return times.is_single && order_of(&access->actor, times.latest) == ORDERED;
}

/* Returns false, and changes nothing, if the atomic does not fit the word's last batch. */
static bool join_batch(Word *word, const AtomicEvent *atomic, bool follows_batch) {
  const Access *access = atomic->access;
  Word joined = *word;
  if (joined.group != commuting_group(atomic)) joined.group = GROUP_NONE;
  /* A sum that earlier launches have added to would soon grow too large. */
  joined.is_sum &=
      adds_floats(atomic) && word->shape == shape_of(atomic) && !is_long_past(word->last, access);
  if (joined.is_sum) add_term(&joined.sum, atomic);
  if (joined.group == GROUP_NONE && !(joined.is_sum && is_exact(joined.sum, access->size)))
    return false;
  if (!follows_batch && !follows(access, word->before)) return false;
  joined.last = times_of(access);
  if (!follows_batch)
    joined.last = (Times){larger(word->last.latest, access->stamp),
                          word->last.actor == joined.last.actor ? word->last.actor : 0, false};
  *word = joined;
  return true;
}

static void begin_batch(Word *word, const AtomicEvent *atomic) {
  *word = (Word){.address = word->address,
                 .last = times_of(atomic->access),
                 .before = word->last,
                 .group = commuting_group(atomic),
                 .shape = shape_of(atomic),
                 .is_sum = adds_floats(atomic),
                 .sum = {.unit = INFINITY}};
  if (word->is_sum) add_term(&word->sum, atomic);
}

static bool is_harmless_at(uintptr_t address, const AtomicEvent *atomic) {
  if (2 * count >= LARGEST_CAPACITY) return false;
  if (2 * count >= capacity) grow();
  Word *word = entry_for(address);
  count += !word->address;
  word->address = address;
  bool follows_batch = follows(atomic->access, word->last);
  if (join_batch(word, atomic, follows_batch)) return true;
  if (follows_batch) begin_batch(word, atomic);
  return follows_batch;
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
