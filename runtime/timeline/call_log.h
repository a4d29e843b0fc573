/* call_log.h: --timeline, which logs the host's side of a run for the stand-ins for profilers.
 *
 * Each outermost call gets a number, its correlation, which the work that it submits has too. The
 * functions do nothing without that option. */
#ifndef CUEMU_RUNTIME_CALL_LOG_H
#define CUEMU_RUNTIME_CALL_LOG_H
#include "emu/memory/region.h"

/* These add what a GPU's driver would take to the current call's time. */
void call_log_allocation(MemoryKind kind, uint64_t bytes);
void call_log_free(MemoryKind kind, uint64_t bytes);
/* For cudaProfilerStart and cudaProfilerStop. */
void call_log_set_profiling(bool is_on);

#endif
