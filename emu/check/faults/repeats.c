#include "emu/check/faults/repeats.h"
#include "base/util.h"
#include "emu/report/finding.h"

typedef struct {
  Occurrence occurrence;
  uint64_t launch;
  uint64_t who;     /* of the reported occurrence; an earlier thread's has to replace it */
  Finding *finding; /* NULL if its kind is turned off */
  uint64_t count;
} Tally;

static _Thread_local Tally tallies[32];
static _Thread_local bool has_counts;

static Tally *tally_for(Occurrence occurrence) {
  return &tallies[mix_bits((uint64_t)occurrence.site << 32 | occurrence.detail) %
                  COUNT_OF(tallies)];
}

static uint64_t who_runs(const Block *block) {
  return block->rank * MAX_THREADS + cuemu_now.thread->rank;
}

static void hand_in(Tally *tally) {
  if (tally->count && tally->finding) finding_add_occurrences(tally->finding, tally->count);
  tally->count = 0;
}

bool repeats_count(const Block *block, Occurrence occurrence) {
  Tally *tally = tally_for(occurrence);
  if (tally->launch != block->launch || tally->occurrence.site != occurrence.site ||
      tally->occurrence.detail != occurrence.detail ||
      tally->occurrence.variable != occurrence.variable || who_runs(block) < tally->who)
    return false;
  tally->count++;
  return has_counts = true;
}

void repeats_learn(const Block *block, Occurrence occurrence) {
  /* A library's site is reported at the line of whoever called it. */
  bool depends_on_caller =
      block_site(block, occurrence.site)->flags & SITE_LIBRARY && cuemu_now.thread->depth;
  if (depends_on_caller || block->grid->observed) return;
  Tally *tally = tally_for(occurrence);
  hand_in(tally);
  *tally = (Tally){occurrence, block->launch, who_runs(block), finding_last_counted(), 0};
}

void repeats_flush(void) {
  for (size_t i = 0; has_counts && i < COUNT_OF(tallies); i++) hand_in(&tallies[i]);
  has_counts = false;
}
