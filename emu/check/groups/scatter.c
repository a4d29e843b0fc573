/* Writes by which each lane goes to a line of its own, as those of a transpose do.
 *
 * The next group tends to write to the same lines, and taking a line costs as much as the rest of a
 * lane's check. So each lane keeps its line until it needs another, or the block reaches a barrier.
 * The worker gives them all back before it waits for any line, which rules out a deadlock. */
#include "abi/cells.h"
#include "emu/check/groups/state.h"

void release_kept_lines(Speculation *speculation) {
  EACH_BIT(lane, speculation->keeping_lanes) hold_release(&speculation->kept[lane]);
  speculation->keeping_lanes = 0;
}

static bool keep_line(Speculation *speculation, uint32_t lane, CuemuLine *line) {
  Hold *hold = &speculation->kept[lane];
  if (hold->line == line) return true;
  hold_release(hold);
  Stamp latest = line_try_hold(line);
  if (latest == LINE_HELD) return false;
  if (line_is_kept(line)) line_reclaim(line);
  *hold = (Hold){line, larger(latest, speculation->now | STAMP_THREADS)};
  speculation->keeping_lanes |= 1U << lane;
  return true;
}

uint32_t scatter_words(const Target *target, CuemuThreads threads, Addresses addresses) {
  Speculation *speculation = target->speculation;
  Region *region = target->region;
  CuemuRegion fast = {region->fast.base, .writes = region->fast.writes, region->fast.reads,
                      region->fast.lines};
  Stamp horizon = speculation->horizon;
  const CuemuLine *last = fast.lines;
  uint32_t done = 0;
  EACH_BIT(lane, threads.mask) {
    uint64_t offset = address_of(addresses, lane) - fast.base;
    CuemuLine *line = line_at(&fast, offset);
    if ((!done || line != last) && !keep_line(speculation, lane, line)) break;
    last = line;
    Stamp write = cell_load(fast.writes + offset / 4);
    if (line->used || write >= horizon || cell_load(fast.reads + offset / 4) >= horizon) break;
    *log_end(&speculation->log) = write;
    log_add(&speculation->log, (LogEntry){region, offset, 1, 4, true});
    cell_store(fast.writes + offset / 4, target->stamp | (Stamp)(threads.first + lane)
                                                             << STAMP_THREAD_SHIFT);
    done |= 1U << lane;
  }
  return done;
}
