/* observer.h: listening to what the device does, for traces, counts and recordings.
 *
 * Add an observer from a constructor of priority 103 or later, and only if its option was given.
 * Any function may be NULL. Those about a block are called on its worker, so several may run at
 * once. */
#ifndef CUEMU_OBSERVER_H
#define CUEMU_OBSERVER_H
#include "emu/check/races/shadow.h"
#include "emu/report/finding.h"
#include <jansson.h>

typedef struct Observer {
  /* On the launching thread. It may set `grid->observed`, to hear of each access. */
  void (*launched)(Grid *grid);
  /* With the queues locked: before the first block, and after the last. */
  void (*grid_begins)(Grid *grid);
  void (*grid_ends)(Grid *grid);
  /* These six are for observed grids only. */
  void (*block_begins)(Block *block);
  void (*block_ends)(Block *block);
  /* To shared or global memory, just after it was carried out. */
  void (*accessed)(const Access *access);
  /* The running thread jumps back to the top of a loop. */
  void (*looped)(uint32_t site);
  /* The running thread has arrived at __syncthreads; then all have. */
  void (*arrived)(Block *block);
  void (*barrier_opens)(Block *block);
  /* At each occurrence, on the thread that caused it. The finding may have no texts yet. */
  void (*occurred)(const Finding *finding);
  /* A finding has got its texts. */
  void (*described)(const Finding *finding);
  /* May add to the report, before it is printed and saved. */
  void (*reports)(json_t *report);
  struct Observer *next;
} Observer;

extern Observer *observers;
/* Set by one that could not deliver what was asked for, and has said so. The exit status is 2. */
extern bool observer_failed;
void observer_add(Observer *observer);

/* Whether an access to shared memory that was just made gave its bytes a value. An atomic that
 * builds on what nothing has written does not. */
bool access_initialises(const Access *access);

/* The start of what an observer keeps about a block. A block stays on its worker, so a thread-local
 * list of these needs no lock. */
typedef struct BlockNote {
  Block *block;
  struct BlockNote *next;
} BlockNote;

void note_add(BlockNote **list, BlockNote *note, Block *block);
/* These return NULL if the block has none. */
void *note_find(BlockNote **list, const Block *block);
void *note_take(BlockNote **list, const Block *block);

#define NOTIFY(event, argument)                                                                    \
  for (const Observer *observer = observers; observer; observer = observer->next)                  \
  (observer->event ? observer->event(argument) : (void)0)

#endif
