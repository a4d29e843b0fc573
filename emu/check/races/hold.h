/* hold.h: holding a line of the shadow, and spilling its summaries. See abi/lines.h. */
#ifndef CUEMU_CHECK_RACES_HOLD_H
#define CUEMU_CHECK_RACES_HOLD_H
#include "abi/lines.h"
#include "base/util.h"
#include "emu/check/races/keeping.h"
#include "emu/memory/region.h"

/* Zero holds nothing. Taking another line releases the last. */
typedef struct {
  CuemuLine *line;
  Stamp latest;
} Hold;

static inline void hold_release(Hold *hold) {
  if (hold->line) line_release(hold->line, hold->latest);
  hold->line = NULL;
}

/* Returns the line's `latest`, once it has got the line. */
Stamp line_await(CuemuLine *line);

static inline void hold_line(Hold *hold, CuemuLine *line) {
  if (hold->line == line) return;
  hold_release(hold);
  hold->line = line;
  hold->latest = line_try_hold(line);
  if (hold->latest == LINE_HELD) hold->latest = line_await(line);
  if (line_is_kept(line)) line_reclaim(line);
}

static inline Stamp summary_stamp(const CuemuLine *line, uint32_t summary, uint32_t word) {
  return line->bases[summary] + ((Stamp)(word >> line->each[summary]) << STAMP_THREAD_SHIFT);
}

/* Moves those `summaries`, a bit for each, into the cells. `offset` lies in the held line. */
void hold_spill(Hold *hold, const Region *region, uint64_t offset, uint32_t summaries);

/* Makes the cells at `offset` ready to be tested, and to take stamps up to `stamp`. Shared memory
 * has no lines, since only one worker reaches it. */
static inline void hold_cells(Hold *hold, const Region *region, uint64_t offset, Stamp stamp) {
  if (!region->fast.lines) return;
  hold_line(hold, line_at(&region->fast, offset));
  if (hold->line->used) hold_spill(hold, region, offset, hold->line->used);
  hold->latest = larger(hold->latest, stamp);
}

/* These two are for a thread that holds no line. The first lets it look at the cells of a word. */
void cells_bring_up_to_date(const Region *region, uint64_t offset);
/* The words of the line at `offset` whose last write is in a summary. */
uint32_t words_written_in_summaries(const Region *region, uint64_t offset);

#endif
