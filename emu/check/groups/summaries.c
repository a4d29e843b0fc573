/* Entering a group's access in its lines as summaries. See abi/lines.h.
 *
 * A kernel that streams through memory then moves 64 bytes of shadow for a line instead of 512. */
#include "abi/cells.h"
#include "emu/check/faults/unwritten_reads.h"
#include "emu/check/groups/state.h"

enum { PREFETCHED_LINES = 2 };

/* The part of an access that lies in the held line. */
typedef struct {
  uint64_t offset; /* of the line */
  Stamp base;
  uint32_t words, each;
  bool writes;
} Summary;

/* What the line's summaries mean for a new one. */
typedef struct {
  uint32_t own;        /* words for which the same threads have one of its kind already */
  uint32_t covered;    /* words that are in any of its kind */
  uint32_t superseded; /* summaries that lose words to it */
  uint32_t emptied;    /* those of them that lose all */
} Survey;

INLINE Stamp first_stamp(const CuemuLine *line, uint32_t at) {
  return summary_stamp(line, at, first_of(line->words[at]));
}

/* False if some word has an access that may not be ordered before the new one. */
INLINE bool survey_line(const Speculation *speculation, const CuemuLine *line, Summary new,
                        Survey *survey) {
#pragma GCC unroll 4
  for (uint32_t at = 0; at < LINE_SUMMARIES; at++) {
    uint32_t words = line->words[at];
    if (!(words & new.words)) continue;
    Stamp stamp = first_stamp(line, at);
    bool is_past =
        stamp < speculation->horizon || stamp - speculation->past_start < speculation->past_span;
    if (!is_past && ((line->bases[at] ^ new.base) >= STAMP_ATOMIC || line->each[at] != new.each))
      return false;
    if ((line->are_writes >> at & 1) != new.writes) continue;
    if (!is_past) survey->own |= words;
    /* A thread's first read stands for its later ones. */
    if (!is_past && !new.writes) continue;
    survey->covered |= words;
    survey->superseded |= 1U << at;
    if (!(words & ~new.words)) survey->emptied |= 1U << at;
  }
  return true;
}

INLINE bool are_written(const Target *target, const CuemuLine *line, Summary new) {
  if (new.offset + 4 * ((uint64_t)last_of(new.words) + 1) <= target->initialised) return true;
  EACH_BIT(at, line->are_writes) new.words &= ~line->words[at];
  EACH_BIT(word, new.words) {
    if (!cell_load(target->region->fast.writes + new.offset / 4 + word)) return false;
  }
  return true;
}

/* Spills a summary of earlier work. Returns its place, or LINE_SUMMARIES if there is none. */
static uint32_t make_room(const Target *target, uint64_t offset) {
  Hold *hold = &target->speculation->hold;
  EACH_BIT(at, hold->line->used) {
    if (first_stamp(hold->line, at) >= target->speculation->horizon) continue;
    hold_spill(hold, target->region, offset, 1U << at);
    return at;
  }
  return LINE_SUMMARIES;
}

/* A summary that the new one continues, or else a free place, or else LINE_SUMMARIES. */
INLINE uint32_t place_for(const CuemuLine *line, Summary new, uint32_t kept) {
  EACH_BIT(at, kept) {
    if (line->bases[at] == new.base && line->each[at] == new.each &&
        (line->are_writes >> at & 1) == new.writes)
      return at;
  }
  return first_of(~kept);
}

SHARES_CELLS INLINE char *copy_vectors(char *to, const void *from, size_t bytes) {
#pragma GCC unroll 8
  for (size_t at = 0; at < bytes; at += sizeof(Stamps))
    *(Stamps *)(to + at) = *(const Stamps *)((const char *)from + at);
  return to + bytes;
}

SHARES_CELLS INLINE void log_line(const Target *target, Summary new, uint32_t covered) {
  Speculation *speculation = target->speculation;
  UndoLog *log = &speculation->log;
  Region *region = target->region;
  bool needs_cells = speculation->hold.latest && new.words & ~covered;
  char *end = copy_vectors((char *)log_end(log), speculation->hold.line, sizeof(CuemuLine));
  if (new.writes) end = copy_vectors(end, region->fast.base + new.offset, LINE_BYTES);
  if (needs_cells) {
    copy_vectors(end, cells_at(region, new.offset, 4, new.writes), LINE_WORDS * sizeof(Stamp));
    log_close(log, (LogEntry){region, new.offset, new.words, LOGS_LINE_AND_CELLS, new.writes});
  } else {
    log_close(log, (LogEntry){region, new.offset, new.words, LOGS_LINE, new.writes});
  }
}

/* Accepts what no other thread has touched since the last barrier, in a line whose cells have
 * nothing from this launch or from one beside it. If it returns false, it has entered nothing. */
SHARES_CELLS INLINE bool summarise(const Target *target, CuemuLine *line, Summary new) {
  Speculation *speculation = target->speculation;
  if (cell_load(&line->latest) >= speculation->horizon && speculation->hold.line != line)
    return false;
  hold_line(&speculation->hold, line);
  Survey survey = {0};
  if (speculation->hold.latest >= speculation->horizon || target->region->has_taints ||
      target->region->has_split_words || !survey_line(speculation, line, new, &survey))
    return false;
  /* The same threads' earlier read shows that the words were written, unless it was passed over. */
  if (!new.writes && !unwritten_reads_launch && !(new.words & ~survey.own)) return true;
  if (!new.writes && !are_written(target, line, new)) return false;
  if (!new.writes && !(new.words &= ~survey.own)) return true;
  uint32_t kept = line->used & ~survey.emptied, place = place_for(line, new, kept);
  if (place == LINE_SUMMARIES) {
    if ((place = make_room(target, new.offset)) == LINE_SUMMARIES) return false;
    survey.covered = 0;
  }
  if (!target->is_never_written && new.words & ~survey.own) log_line(target, new, survey.covered);
  EACH_BIT(at, survey.superseded) line->words[at] &= ~new.words;
  line->bases[place] = new.base;
  line->words[place] |= new.words;
  line->each[place] = new.each;
  line->are_writes = (line->are_writes & ~(1U << place)) | (uint32_t)new.writes << place;
  __atomic_store_n(&line->used, kept | 1U << place, __ATOMIC_RELAXED);
  return true;
}

/* The words that `lanes` touch, if each has 2^each and lane 0 begins at word 0. */
INLINE uint32_t words_of(uint32_t lanes, uint32_t each) {
  if (!each) return lanes;
  uint32_t words = 0;
  EACH_BIT(lane, lanes) words |= ((1U << (1U << each)) - 1) << (lane << each);
  return words;
}

SHARES_CELLS INLINE uint32_t summarise_lines(const Target *target, CuemuThreads threads,
                                             uint64_t lane_0, uint32_t each, bool writes) {
  const CuemuRegion *region = &target->region->fast;
  uint32_t done = 0;
  for (uint32_t left = threads.mask, lanes; left; left &= ~lanes) {
    uint32_t first = first_of(left);
    uint64_t offset = lane_0 + ((uint64_t)first << (each + 2));
    lanes = lanes_in_line(left, offset, each + 2);
    CuemuLine *line = line_at(region, offset);
    __builtin_prefetch(line + PREFETCHED_LINES, 1);
    __builtin_prefetch(region->base + offset + (size_t)PREFETCHED_LINES * LINE_BYTES, 1);
    uint32_t word = offset % LINE_BYTES / 4;
    Stamp thread = (Stamp)threads.first + first - (word >> each);
    Summary new = {offset - offset % LINE_BYTES, target->stamp + (thread << STAMP_THREAD_SHIFT),
                   words_of(lanes >> first, each) << word, each, writes};
    if (summarise(target, line, new)) done |= lanes;
  }
  return done;
}

/* A word for each thread is the usual case, and gets code of its own. */
SHARES_CELLS FOR_EACH_PROCESSOR static uint32_t
summarise_any(const Target *target, CuemuThreads threads, uint64_t lane_0) {
  bool writes = target->access.kind == GROUP_WRITE;
  if (target->access.size > 4)
    return summarise_lines(target, threads, lane_0, __builtin_ctz(target->access.size / 4), writes);
  return writes ? summarise_lines(target, threads, lane_0, 0, true)
                : summarise_lines(target, threads, lane_0, 0, false);
}

uint32_t summarise_group(const Target *target, CuemuThreads threads, uint64_t lane_0) {
  return summarise_any(target, threads, lane_0);
}
