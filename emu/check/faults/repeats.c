#include "emu/check/faults/repeats.h"

static RepeatTally *tally_for(Repeats *repeats, Occurrence occurrence) {
  uint64_t hash = mix_bits((uint64_t)occurrence.site << 32 | occurrence.detail);
  return &repeats->tallies[hash % COUNT_OF(repeats->tallies)];
}

static void flush(RepeatTally *tally) {
  if (tally->count && tally->finding) finding_add_occurrences(tally->finding, tally->count);
  tally->count = 0;
}

bool repeats_count(Repeats *repeats, uint64_t thread, Occurrence occurrence) {
  if (!repeats) return false;
  RepeatTally *tally = tally_for(repeats, occurrence);
  if (tally->occurrence.site != occurrence.site || tally->occurrence.detail != occurrence.detail ||
      tally->occurrence.variable != occurrence.variable || thread < tally->thread)
    return false;
  tally->count++;
  return repeats->has_counts = true;
}

void repeats_learn(Repeats *repeats, uint64_t thread, Occurrence occurrence) {
  if (!repeats) return;
  RepeatTally *tally = tally_for(repeats, occurrence);
  flush(tally);
  *tally = (RepeatTally){occurrence, thread, finding_last_counted(), 0};
}

void repeats_flush(Repeats *repeats) {
  for (size_t i = 0; repeats->has_counts && i < COUNT_OF(repeats->tallies); i++)
    flush(&repeats->tallies[i]);
  repeats->has_counts = false;
}
