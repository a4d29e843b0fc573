/* timeline.h: when each task would run on a GPU, for --counters. Times are modelled nanoseconds.
 *
 * A task starts once the host has submitted it, all that it follows has ended, and its engine is
 * free. The host's time advances only when it submits or waits, so no figure depends on the clock.
 *
 * Profilers also show what the host's own code takes, which differs in each run. So the timeline is
 * kept twice, and events read the view without that time. The functions return the other. */
#ifndef CUEMU_EXECUTE_TASKS_TIMELINE_H
#define CUEMU_EXECUTE_TASKS_TIMELINE_H
#include "emu/execute/tasks/task.h"

typedef enum { GPU_MULTIPROCESSORS, GPU_UPLOADER, GPU_DOWNLOADER, GPU_ENGINES } GpuEngine;

/* These four need the queues locked. */
void timeline_submit(Task *task);
void timeline_begin(Task *task);
/* The task has turned out to take this long, and to need this share of the engine meanwhile.
 * Returns its start. */
double timeline_occupy(Task *task, GpuEngine engine, double duration, double share);
void timeline_await(const Frontier *frontier);

double timeline_host_now(void);
/* For --timeline: the modelled time of a call, and the measured time of the host's own code. */
void timeline_host_spends(double duration);
void timeline_host_computes(double duration);
/* How many launches have been submitted, with or without --counters. */
uint64_t timeline_launches(void);
/* How many tasks have occupied an engine. */
uint64_t timeline_occupations(void);

#endif
