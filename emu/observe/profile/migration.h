/* migration.h: what managed memory would cost on a GPU, for --timeline.
 *
 * The host's accesses are all seen. A launch is taken to touch each allocation from the lowest
 * address that its counted blocks used to the highest. */
#ifndef CUEMU_OBSERVE_PROFILE_MIGRATION_H
#define CUEMU_OBSERVE_PROFILE_MIGRATION_H
#include "emu/execute/tasks/task.h"
#include "emu/memory/residence.h"
#include "emu/observe/timing/activity.h"
#include <jansson.h>

/* Brings the pages that a launch has used to the device. */
Migration migration_for_launch(const Activity *activity);
/* The nanoseconds for which a launch waits for those faults. */
double migration_stall(Migration migration);
void migration_log_launch(const Task *launch, Migration migration, double start);
/* Logs the faults that host code has made since the last call, as made by this time. */
void migration_log_host(double now, uint64_t correlation);
/* The task of a cudaMemPrefetchAsync. */
Task *migration_prefetch_task(TaskRecord record, const void *start, uint64_t bytes, Side side);
/* Adds "migrations" and "faults" to a process's timeline. */
void migration_report(json_t *timeline);

#endif
