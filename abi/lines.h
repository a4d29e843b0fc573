/* lines.h: the shadow of global memory, in lines of 32 words.
 *
 * Only the holder of a line changes its cells. It tests them and stores its stamp as one step, so
 * of two accesses at the same instant one sees the other. A read that an earlier stamp stands for
 * changes nothing, and needs no hold. No thread waits for a line while it holds another.
 *
 * Where consecutive threads touch consecutive words, a line can keep their stamps as one summary,
 * and leave the cells alone. A summary takes the place of the cells of its words, and a word is in
 * at most one summary of each kind. Whoever needs the cells first spills the summaries into them.
 */
#ifndef CUEMU_ABI_LINES_H
#define CUEMU_ABI_LINES_H
#include "abi/abi.h"

enum { LINE_WORDS = 32, LINE_BYTES = 4 * LINE_WORDS, LINE_SUMMARIES = 4 };
#define LINE_HELD (~(Stamp)0)

typedef struct CuemuLine {
  Stamp latest; /* no cell has a later stamp; 0 if none was ever set; or LINE_HELD */
  /* Word N has the stamp `bases + (N >> each)`, where the addition is to the thread. */
  Stamp bases[LINE_SUMMARIES];
  uint32_t words[LINE_SUMMARIES]; /* a bit for each; 0 if the summary is not in use */
  uint8_t each[LINE_SUMMARIES];
  uint8_t used, are_writes; /* a bit for each summary */
  uint8_t keeper;           /* see emu/check/races/keeping.h */
  bool is_contended;
} CuemuLine;
_Static_assert(sizeof(CuemuLine) == 64, "a line's record is one line of the processor's cache");

static inline CuemuLine *line_at(const CuemuRegion *region, uint64_t offset) {
  return region->lines + offset / LINE_BYTES;
}

/* Returns the line's `latest`, or LINE_HELD if another thread holds it. */
static inline Stamp line_try_hold(CuemuLine *line) {
  return __atomic_exchange_n(&line->latest, LINE_HELD, __ATOMIC_ACQUIRE);
}

static inline void line_release(CuemuLine *line, Stamp latest) {
  __atomic_store_n(&line->latest, latest, __ATOMIC_RELEASE);
}

/* Without a hold, a false answer means that the cells had the whole history a moment ago. */
static inline bool line_has_summaries(const CuemuLine *line) {
  return __atomic_load_n(&line->used, __ATOMIC_ACQUIRE);
}

#endif
