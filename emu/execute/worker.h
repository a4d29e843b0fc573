/* worker.h: a host thread that runs blocks.
 *
 * A worker runs one block to its end before it starts the next. Only when its blocks wait for
 * something outside themselves, or under a random schedule, does it keep several resident. */
#ifndef CUEMU_WORKER_H
#define CUEMU_WORKER_H
#include "emu/execute/tasks/task.h"

_Noreturn void worker_main(void);
/* Runs this task to its end, and nothing else. */
void worker_run_alone(Task *task);

#endif
