/* deferral.h: --defer-after, which lets a profiler finish a program that is far too long for a CPU.
 *
 * A series is a launch and its exact repeats in one stream, with nothing between them but events
 * and calls that need no results. Once the process has done enough work, two things happen:
 *
 * - A launch lends its counts to the rest of its series, which is then not counted.
 * - The series is held, as soon as the blocks of its sample have run. Its tasks get their modelled
 *   times and stay in their queue, and a call that only waits returns as if they had ended.
 *
 * Anything else that the program does lets the series go on, and first waits for the work that the
 * program believes to be over. So it never sees a result that is not computed. Only work that is
 * still held at the end is dropped, and the report says how much. Nothing depends on the clock. */
#ifndef CUEMU_EXECUTE_TASKS_DEFERRAL_H
#define CUEMU_EXECUTE_TASKS_DEFERRAL_H
#include "emu/execute/tasks/grid.h"

/* Whether this thread is in a call that reads no memory of the device, and changes none. */
extern _Thread_local bool call_needs_no_results;

/* Ends the series, and waits for the work that a wait has skipped. */
void deferral_catch_up(void);
/* Ends such a call. If it has let the series go on, this waits for the work that was skipped. */
void deferral_end_call(void);
/* As deferral_catch_up, but drops the work that is held. Nothing may read the device's memory
 * afterwards. */
void deferral_drop(void);
/* If a wait has skipped work, frees the region once that has run or is dropped, and returns true.
 */
bool deferral_postpones_free(Region *region, const CuemuSite *site);
/* Whether that region waits to be freed; for NULL, whether any does. */
bool deferral_has_postponed(const Region *region);

/* ---- These need the queues locked ---- */

void deferral_task_is_queued(Task *task, bool follows_all);
void deferral_task_begins(Task *task);
/* The last worker has left the grid. Returns whether some of its blocks have yet to run. */
bool deferral_interrupts(Grid *grid);
/* Tells the warp instructions of a launch that has been modelled, and how many of them were
 * counted. Returns whether it lends its counts. */
bool deferral_note_work(Grid *grid, double instructions, double counted);

/* Whether all pending work is held. */
bool deferral_holds(void);
/* A wait for this frontier returns, though the work is held. */
void deferral_skip_wait(const Frontier *frontier);
void deferral_end_series(void);

#endif
