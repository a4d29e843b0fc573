/* speculation.h: checking a block a group of threads at a time, in a way that can be undone.
 *
 * abi/groups.h has the checks that compiled code calls. A block that passes them all has left in
 * shadow memory what the checks of check.h would have left, or stamps that subsume those. A block
 * that is given up leaves memory and its shadow as it found them.
 *
 * Such a block has no fences and no atomics that order anything, so nothing outside it is ever
 * ordered with just a part of it. */
#ifndef CUEMU_CHECK_GROUPS_SPECULATION_H
#define CUEMU_CHECK_GROUPS_SPECULATION_H
#include "abi/groups.h"
#include "emu/check/order/task_order.h"
#include "emu/memory/launch.h"

typedef struct Speculation Speculation;

typedef struct {
  TaskOrder *task;
  const Launch *launch;
  const char *parameters;
  const CuemuViewTable *view_table; /* or NULL */
  char *shared;                     /* where the block's shared memory starts */
  uint32_t finest_access;           /* to shared memory: 1, 2 or 4 bytes */
  void *executor;
  bool (*is_alone)(void *executor); /* as in CheckedLaunch */
  void (*give_up)(void *executor);  /* does not return */
} SpeculativeLaunch;

Speculation *speculation_new(void);
void speculation_free(Speculation *speculation);
const CuemuShortcuts *speculation_shortcuts(const Speculation *speculation);
void speculation_begin_launch(Speculation *speculation, const SpeculativeLaunch *launch);
/* The checks of abi/groups.h on this worker are now about that block. */
void speculation_begin_block(Speculation *speculation, uint64_t rank);
/* Call this within a block before waiting for a lock, whose holder may be waiting for the shadow.
 */
void speculation_pause(Speculation *speculation);
/* One of these two ends the block. speculation_commit may still give it up. */
void speculation_commit(Speculation *speculation);
void speculation_roll_back(Speculation *speculation);

#endif
