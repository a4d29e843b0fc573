/* Writes by which each lane goes to a line of its own, as those of a transpose do.
 *
 * The next group tends to write to the same lines, and taking a line costs as much as the rest of a
 * lane's check. So each lane keeps its line until it needs another, or the block reaches a barrier.
 * The worker gives them all back before it waits for any line, which rules out a deadlock. */
#include "abi/cells.h"
#include "emu/check/groups/state.h"

/* What one line of the processor's cache holds. */
enum { WORDS_PER_FETCH = 64 / 4, CELLS_PER_FETCH = 64 / sizeof(Stamp) };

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

/* A block would wait for the misses of all its lanes at once, and then leave the memory idle. So
 * each group fetches what one lane will need, if the next block lies as far on as this one did. */
static void prefetch_for_next_block(const Target *target, uint32_t mask, Addresses addresses) {
  Speculation *speculation = target->speculation;
  Forecast *forecast = &speculation->forecast;
  const CuemuRegion *region = &target->region->fast;
  if (forecast->block != speculation->blocks_begun) {
    uint64_t start = address_of(addresses, first_of(mask)) - region->base;
    *forecast = (Forecast){speculation->blocks_begun, start, start - forecast->start, mask};
  }
  if (!(mask &= forecast->lanes_left)) return;
  forecast->lanes_left &= ~(1U << first_of(mask));
  uint64_t offset = address_of(addresses, first_of(mask)) - region->base + forecast->step;
  if (offset >= region->open_bytes) return;
  uint64_t word = offset / 4 / WORDS_PER_FETCH * WORDS_PER_FETCH;
  __builtin_prefetch(line_at(region, offset), 1);
  __builtin_prefetch(region->base + offset, 1);
  for (uint64_t at = word; at < word + WORDS_PER_FETCH; at += CELLS_PER_FETCH) {
    __builtin_prefetch(region->writes + at, 1);
    __builtin_prefetch(region->reads + at);
  }
}

uint32_t scatter_words(const Target *target, CuemuThreads threads, Addresses addresses) {
  Speculation *speculation = target->speculation;
  Region *region = target->region;
  CuemuRegion fast = {region->fast.base, .writes = region->fast.writes, region->fast.reads,
                      region->fast.lines};
  Stamp horizon = speculation->horizon;
  const CuemuLine *last = fast.lines;
  uint32_t done = 0;
  prefetch_for_next_block(target, threads.mask, addresses);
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
