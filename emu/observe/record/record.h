/* record.h: recording the emulator, for `cuemu record` and `cuemu compare`.
 *
 * Memory is recorded before and after each launch, once the device is idle. That wait orders
 * nothing, so the checks find what they would have found without it. */
#ifndef CUEMU_RECORD_H
#define CUEMU_RECORD_H
#include "abi/abi.h"

/* Constant once the program runs. */
extern bool recording;

/* The runtime calls these on the host, around the making and submitting of a valid launch of a
 * kernel or of a whole graph. They do nothing unless `recording`. */
void record_launch_begins(void);
void record_launch_ends(bool is_graph);

/* Device code has printed this. */
void record_print(const char *text, size_t length);

/* Device code has read the clock. */
void record_clock(void);

/* An atomic in checked code has found `old`. Call it only if `recording`. */
void record_atomic(const char *address, bool is_shared, uint32_t how, uint64_t operand,
                   uint64_t old, const CuemuSite *site);

#endif
