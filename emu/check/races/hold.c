#include "emu/check/races/hold.h"
#include "abi/cells.h"

enum { TRIES_PER_YIELD = 64 };

Stamp line_await(CuemuLine *line) {
  for (unsigned tries = 1;; tries++) {
    Stamp latest = cell_load(&line->latest) == LINE_HELD ? LINE_HELD : line_try_hold(line);
    if (latest != LINE_HELD) return latest;
    if (tries % TRIES_PER_YIELD == 0) sched_yield();
  }
}

void hold_spill(Hold *hold, const Region *region, uint64_t offset, uint32_t summaries) {
  CuemuLine *line = hold->line;
  EACH_BIT(summary, summaries) {
    Stamp *cells = line->are_writes >> summary & 1 ? region->fast.writes : region->fast.reads;
    cells += offset / LINE_BYTES * LINE_WORDS;
    Stamp stamp = 0;
    EACH_BIT(word, line->words[summary]) {
      cell_store(cells + word, stamp = summary_stamp(line, summary, word));
    }
    hold->latest = larger(hold->latest, stamp);
    line->words[summary] = 0;
  }
  __atomic_store_n(&line->used, line->used & ~summaries, __ATOMIC_RELEASE);
}

static bool has_summaries(const Region *region, uint64_t offset) {
  return region->fast.lines && line_has_summaries(line_at(&region->fast, offset));
}

void cells_bring_up_to_date(const Region *region, uint64_t offset) {
  if (!has_summaries(region, offset)) return;
  Hold hold = {0};
  hold_cells(&hold, region, offset, 0);
  hold_release(&hold);
}

uint32_t words_written_in_summaries(const Region *region, uint64_t offset) {
  if (!has_summaries(region, offset)) return 0;
  Hold hold = {0};
  hold_line(&hold, line_at(&region->fast, offset));
  uint32_t words = 0;
  EACH_BIT(summary, hold.line->used & hold.line->are_writes) words |= hold.line->words[summary];
  hold_release(&hold);
  return words;
}
