/* deadlock_cause.h: what the threads of a deadlock wait for, and why it does not come. */
#ifndef CUEMU_EXECUTE_FIBERS_DEADLOCK_CAUSE_H
#define CUEMU_EXECUTE_FIBERS_DEADLOCK_CAUSE_H
#include "emu/execute/fibers/block.h"
#include "emu/report/finding.h"

/* The threads that are held up at one line. */
typedef struct {
  Place place;
  const char *doing;
  uint64_t threads;
  bool spins;
  Block *block; /* of the first of them */
  const Thread *thread;
} WaitingGroup;

/* Adds the cause, if the state of these threads shows one, and the help. */
void explain_deadlock(Finding *finding, const WaitingGroup *groups, unsigned count);

#endif
