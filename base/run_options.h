/* run_options.h: the options of this process's own run. */
#ifndef CUEMU_BASE_RUN_OPTIONS_H
#define CUEMU_BASE_RUN_OPTIONS_H
#include "base/options.h"

/* Valid from before the program's own constructors. */
extern Options emu_options;

/* Whether all device work is done by one worker, and only while the host waits for it. */
static inline bool emu_is_repeatable(void) {
  return emu_options.schedule != SCHEDULE_WARP || emu_options.hold || emu_options.order ||
         emu_options.contention;
}

/* Whether launches get counts of instructions, and a modelled time. */
static inline bool emu_counts_work(void) {
  return emu_options.counters || emu_options.profile || emu_options.gpu_time ||
         emu_options.timeline;
}

#endif
