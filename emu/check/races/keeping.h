/* keeping.h: lines that a worker keeps while it runs fibers. See abi/lines.h.
 *
 * Taking a line costs more than the rest of a thread's check, and the next threads mostly want the
 * same one. So the worker leaves its number in the line, and from then on enters it with plain
 * stores. Any thread that takes the line ends this, and pays for both: it has the system fence all
 * threads, and waits until the keeper is outside. Such a line is never kept again.
 *
 * A kept line has no summaries, and its `latest` is a stamp of the keeper's launch. */
#ifndef CUEMU_CHECK_RACES_KEEPING_H
#define CUEMU_CHECK_RACES_KEEPING_H
#include "abi/lines.h"

enum { KEPT_LINES = 64 };

typedef struct Keeper {
  _Alignas(64) CuemuLine *inside;
  uint8_t number; /* 0 if it may keep nothing */
  uint32_t count; /* of the lines that it has begun to keep */
  CuemuLine *lines[KEPT_LINES];
} Keeper;

/* For a new worker. */
Keeper *keeper_new(void);

/* Whether the worker keeps the line. Either way, call keeper_leave next, without waiting. */
static inline bool keeper_enter(Keeper *keeper, CuemuLine *line) {
  __atomic_store_n(&keeper->inside, line, __ATOMIC_RELEASE);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  uint8_t number = __atomic_load_n(&line->keeper, __ATOMIC_ACQUIRE);
  return number == keeper->number && number;
}

static inline void keeper_leave(Keeper *keeper) {
  __atomic_store_n(&keeper->inside, NULL, __ATOMIC_RELEASE);
}

/* For a line that the worker holds. */
void keeper_begin(Keeper *keeper, CuemuLine *line);
/* Call this before the worker turns to another block. */
void keeper_end_all(Keeper *keeper);

static inline bool line_is_kept(const CuemuLine *line) {
  return __atomic_load_n(&line->keeper, __ATOMIC_ACQUIRE);
}

/* For a thread that has just taken a kept line. */
void line_reclaim(CuemuLine *line);

#endif
