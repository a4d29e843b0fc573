/* Which overlaps are mistakes.
 *
 * Of two carves, the lower is the one that starts first. It is always the one that has overrun,
 * whichever of the two wrote last. Correct code reaches past the start of another carve too: it
 * clears, loads or sums a whole buffer, keeps a pointer to the middle of a tile, or carves the
 * buffer anew for each phase. Where what a block has done fits both readings, it is not reported.
 */
#include "emu/check/carved/carving.h"
#include <string.h>

static const char *function_of(const Carving *carving, const Carve *carve) {
  return carve->parent ? carving_site(carving, carve->site)->function : "";
}

/* The name that `lower` has in the function that carved `upper`. A helper that gives its parameter
 * a second name has carved nothing. */
static const Carve *as_carved(const Carving *carving, const Carve *lower, const Carve *upper) {
  while (lower->parent && carving->carves[lower->parent].start == lower->start &&
         strcmp(function_of(carving, lower), function_of(carving, upper)) != 0 &&
         descends_from(carving, upper, &carving->carves[lower->parent]) &&
         !descends_from(carving, upper, lower))
    lower = &carving->carves[lower->parent];
  return lower;
}

/* Whether `lower` is the buffer that `upper` and an array before it were both carved from. */
static bool is_base_of(const Carving *carving, const Carve *lower, const Carve *upper) {
  for (const Carve *first = carving->carves + 1; first < carving->carves + carving->carve_count;
       first++)
    if (first != lower && first->start == lower->start && descends_from(carving, first, lower) &&
        !descends_from(carving, upper, first) && descends_from(carving, upper, lower) &&
        strcmp(function_of(carving, first), function_of(carving, upper)) == 0)
      return true;
  return false;
}

static uint32_t synonyms_of(const Carving *carving, const Carve *carve) {
  uint32_t synonyms = 0;
  for (uint32_t at = 1; at < carving->carve_count; at++) {
    /* A buffer is no synonym here: what is done through it says nothing about its first array. */
    const Carve *other = &carving->carves[at];
    synonyms |= (uint32_t)(other->start == carve->start && descends_from(carving, other, carve))
                << at;
  }
  return synonyms;
}

bool are_partners(const Carving *carving, const Carve *a, const Carve *b) {
  uint32_t partners = 0;
  EACH_BIT(at, synonyms_of(carving, a)) partners |= carving->partners[at];
  return partners & synonyms_of(carving, b);
}

bool are_siblings(const Carving *carving, const Carve *a, const Carve *b) {
  return a->parent == b->parent && strcmp(function_of(carving, a), function_of(carving, b)) == 0;
}

bool may_be_separate(const Carving *carving, const Carve *a, const Carve *b) {
  if (!are_of_one_buffer(carving, a, b) || are_synonyms(carving, a, b)) return false;
  /* Elsewhere, two pointers to rows of one matrix may well meet. */
  if (a->start == b->start)
    return buffer_of(carving, a)->kind == VARIABLE_DYNAMIC_SHARED &&
           (a->buffer != b->buffer || are_siblings(carving, a, b));
  const Carve *lower = a->start < b->start ? a : b, *upper = lower == a ? b : a;
  return !upper->is_interior && !is_base_of(carving, as_carved(carving, lower, upper), upper);
}

typedef enum { NO_MISTAKE, LIKELY_MISTAKE, CERTAIN_MISTAKE } Certainty;

static bool is_read_through(const Carving *carving, const Carve *carve) {
  return carving->fast.read_carves & synonyms_of(carving, carve);
}

/* The lower carve has overwritten a value of the upper one. A buffer's own name may stand for its
 * first array or for all of it, so it needs more evidence than a name that was carved. */
static Certainty judge_overrun(const Carving *carving, const Clobber *clobber) {
  const Carve *writer = carve_of(carving, clobber->write.owner);
  bool is_unread = !(clobber->victim.owner & OWNER_READ), fills = clobber->write.owner & OWNER_FILL;
  if (is_unread && !fills && !(clobber->victim.owner & OWNER_FILL)) return CERTAIN_MISTAKE;
  bool is_suspect = writer->parent ? is_unread || !fills : is_unread && !fills;
  return is_suspect && is_read_through(carving, writer) ? LIKELY_MISTAKE : NO_MISTAKE;
}

/* Patching a part of a longer array through a second pointer is common. It is a mistake only if a
 * computed value was lost unread, and each name then took the one value for its own. */
static Certainty judge_lost_value(const Clobber *clobber) {
  bool is_lost =
      !(clobber->victim.owner & (OWNER_READ | OWNER_FILL)) && !(clobber->write.owner & OWNER_FILL);
  return is_lost && clobber->is_read_by_writer && clobber->victim.site ? LIKELY_MISTAKE
                                                                       : NO_MISTAKE;
}

/* Clearing through a name of another type is how a buffer is cleared with wide stores. */
static Certainty judge_extern_names(const Clobber *clobber, const Carve *writer,
                                    const Carve *victim) {
  bool was_cleared = clobber->victim.owner & OWNER_FILL &&
                     writer->variable->element_size != victim->variable->element_size;
  return clobber->victim.owner & OWNER_READ || was_cleared ? NO_MISTAKE : LIKELY_MISTAKE;
}

static Certainty judge(const Carving *carving, const Overlap *overlap) {
  const Clobber *clobber = &overlap->clobber;
  const Carve *writer = carve_of(carving, clobber->write.owner),
              *victim = carve_of(carving, clobber->victim.owner);
  if (overlap->position < writer->start || overlap->position < victim->start ||
      !may_be_separate(carving, writer, victim))
    return NO_MISTAKE;
  if (writer->start == victim->start && writer->buffer != victim->buffer)
    return judge_extern_names(clobber, writer, victim);
  if (are_partners(carving, writer, victim)) return NO_MISTAKE;
  return writer->start < victim->start ? judge_overrun(carving, clobber)
                                       : judge_lost_value(clobber);
}

static bool is_between(const Overlap *overlap, uint8_t a, uint8_t b) {
  uint32_t pair = 1U << (a & OWNER_CARVE) | 1U << (b & OWNER_CARVE);
  return pair == (1U << (overlap->clobber.write.owner & OWNER_CARVE) |
                  1U << (overlap->clobber.victim.owner & OWNER_CARVE));
}

bool overlap_is_reported(const Carving *carving, uint8_t a, uint8_t b) {
  for (uint32_t at = 0; at < carving->overlap_count; at++)
    if (carving->overlaps[at].is_reported && is_between(&carving->overlaps[at], a, b)) return true;
  return false;
}

/* The rule looks only at these, so one overlap can stand for all that agree in them. */
static bool are_alike(const Clobber *a, const Clobber *b) {
  return a->write.owner == b->write.owner &&
         (a->victim.owner | OWNER_CLOBBERED) == (b->victim.owner | OWNER_CLOBBERED) &&
         a->is_read_by_writer == b->is_read_by_writer;
}

static Overlap *remember(Carving *carving, Overlap overlap) {
  for (uint32_t at = 0; at < carving->overlap_count; at++)
    if (are_alike(&carving->overlaps[at].clobber, &overlap.clobber)) return &carving->overlaps[at];
  if (carving->overlap_count < MAX_OVERLAPS) carving->overlap_count++;
  carving->overlaps[carving->overlap_count - 1] = overlap;
  return &carving->overlaps[carving->overlap_count - 1];
}

static void report(Carving *carving, Overlap *overlap) {
  uint8_t writer = overlap->clobber.write.owner, victim = overlap->clobber.victim.owner;
  if (overlap_is_reported(carving, writer, victim)) return;
  overlap->is_reported = true;
  bool is_alias = carve_of(carving, writer)->start == carve_of(carving, victim)->start;
  overlap_report(carving, overlap,
                 is_alias && overlap->clobber.is_read_by_victim ? SEVERITY_WARNING
                                                                : SEVERITY_ERROR);
}

void overlap_found(Carving *carving, Overlap overlap) {
  uint32_t known = carving->overlap_count;
  Overlap *kept = remember(carving, overlap);
  if (carving->overlap_count > known && judge(carving, kept) == CERTAIN_MISTAKE)
    report(carving, kept);
}

void overlaps_decide(Carving *carving) {
  for (uint32_t at = 0; at < carving->overlap_count; at++)
    if (judge(carving, &carving->overlaps[at]) != NO_MISTAKE)
      report(carving, &carving->overlaps[at]);
}

void overlap_is_certain(Carving *carving, Overlap overlap) {
  report(carving, remember(carving, overlap));
}
