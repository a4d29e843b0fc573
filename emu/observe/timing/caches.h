/* caches.h: how far a launch's accesses get: to L1, to L2, or to DRAM.
 *
 * Only some blocks are counted, and their warps do not run in a GPU's order, so no cache is
 * simulated. Data is taken to stay in a cache for as long as the others need to fill it. */
#ifndef CUEMU_OBSERVE_TIMING_CACHES_H
#define CUEMU_OBSERVE_TIMING_CACHES_H
#include "emu/observe/timing/activity.h"
#include "emu/observe/timing/occupancy.h"

typedef struct {
  double l2_reads, l2_read_lines;             /* sectors that miss L1, and the requests for them */
  double far_loads;                           /* the loads that wait for those */
  double dram_reads, dram_writes, host_bytes; /* bytes */
  double dram_read_load, dram_write_load;     /* the bytes of whole lines that would take as long */
} Flow;

/* What earlier work has left in L2. Zero is empty. */
enum { REMEMBERED_RANGES = 64 };

typedef struct {
  double passed; /* bytes that have gone through it */
  struct KeptRange {
    uintptr_t low, high;
    double used_at; /* in those bytes */
  } ranges[REMEMBERED_RANGES];
} L2Contents;

/* `contents` is NULL for empty caches, and is otherwise brought up to date. */
Flow flow_of(const Activity *launch, const Occupancy *occupancy, L2Contents *contents);
/* Nanoseconds for this many bytes, in whole lines. */
double dram_time(double read, double written);
/* The share of data that is still in L2 after this many bytes have passed. */
double l2_survival(double bytes);
/* A copy or a memset uses the range. Returns the share of it that was there already. */
double l2_pass(L2Contents *contents, const void *start, uint64_t bytes);

#endif
