/* formulas.h: the terms in which the tables of metrics are written. Each stands for a number of the
 * variable `launch`, an object from profile_launches. */
#ifndef CUEMU_PROFILE_FORMULAS_H
#define CUEMU_PROFILE_FORMULAS_H
#include "tools/profile/profile.h"
#include <math.h>

enum { SECTOR = 32, WAVEFRONT = 128, LANES = 32, WARPS_PER_SM = 64, SCHEDULERS_PER_SM = 4 };

/* NVIDIA's tools give 0 for a ratio of things that never happened. */
static inline double ratio(double part, double whole) {
  return whole == 0 ? 0 * part : part / whole;
}
static inline double percent(double part, double whole) { return 100 * ratio(part, whole); }

#define F(path) figure(launch, path)
#define LOADS_AND_STORES(space, count) (F(space "_loads." count) + F(space "_stores." count))
#define ALL_ATOMICS(count) (F("global_atomics." count) + F("global_reductions." count))
#define FLOPS(type)                                                                                \
  (F("flops." type ".add") + F("flops." type ".mul") + 2 * F("flops." type ".fma"))
#define SMS F("model.multiprocessors")
#define SECONDS (F("timing.time_ns") / 1e9)
#define ACTIVE_CYCLES (F("timing.cycles") * F("timing.active"))
#define BUSY(unit) (100 * F("timing.utilisation." unit))
/* The same, of the time in which the SMs have work. */
#define BUSY_WHILE_ACTIVE(unit) (BUSY(unit) / F("timing.active"))
#define IPC ratio(F("instructions.total"), SMS *ACTIVE_CYCLES)
#define BRANCH_EFFICIENCY percent(F("branches") - F("divergent_branches"), F("branches"))
#define SECTOR_EFFICIENCY(traffic) percent(F(traffic ".bytes"), SECTOR *F(traffic ".sectors"))
#define SHARED_EFFICIENCY                                                                          \
  percent(F("shared_bytes.loads") + F("shared_bytes.stores"),                                      \
          WAVEFRONT * LOADS_AND_STORES("shared", "wavefront"                                       \
                                                 "s"))

#endif
