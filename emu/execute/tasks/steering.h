/* steering.h: holding threads and tasks back, so that a run takes one particular order.
 *
 * Whoever steers is also an observer, and has to make the grids observed. It must let go in the end
 * of whatever it holds. Set `steering` from a constructor of priority 103 or later. */
#ifndef CUEMU_EXECUTE_TASKS_STEERING_H
#define CUEMU_EXECUTE_TASKS_STEERING_H
#include "emu/check/races/access.h"
#include "emu/execute/tasks/task.h"

/* Any function may be NULL. */
typedef struct {
  /* The running thread is about to make the access. While this is true, it lets all other threads
   * have a turn, and asks again. */
  bool (*holds_access)(const Access *access);
  /* Whether the task should start only if no other can. */
  bool (*holds_task)(const Task *task);
  /* Whether the host should let the device finish its work before it makes an access here. */
  bool (*holds_host)(const CuemuSite *site);
} Steering;

extern Steering steering;

/* A worker starts more blocks and tasks at least once in 64 turns of a thread that is held. So if
 * nothing has happened in this many, nothing will. */
enum { STEERING_PATIENCE = 130 };

#endif
