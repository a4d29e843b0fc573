/* grid.h: one launch of a kernel. */
#ifndef CUEMU_GRID_H
#define CUEMU_GRID_H
#include "emu/execute/tasks/print.h"
#include "emu/execute/tasks/task.h"
#include "emu/memory/launch.h"
#include <stdatomic.h>

/* Random schedules shuffle blocks within windows, since GPUs too start them roughly in order. */
enum { SHUFFLE_WINDOW = 64 };

/* The first block that has called grid.sync() for one round of the grid's barrier. */
typedef struct {
  SpinLock lock;
  uint32_t site;
  uint64_t round, block;
} GridArrival;

typedef struct Grid {
  Task task;
  Launch launch;
  char *parameters;
  uint64_t number; /* counts launches from 0 */
  uint64_t block_count;
  uint32_t thread_count; /* per block */
  bool checked;
  bool fast;     /* its blocks run on the fast engine; if it is checked, all but a sample do */
  bool grouped;  /* the blocks that are checked try the vector engine first */
  bool observed; /* see observer.h; it has to be checked too */
  bool followed; /* an observer needs every step of every block, so none takes a short cut */
  uint64_t observed_blocks; /* if not 0, only this many need fibers; see sample_is_observed */
  uint64_t seed;
  atomic_bool observes_few; /* its blocks have turned out to be long; see sample.h */
  atomic_bool abandoned;    /* its blocks stop where they are */
  atomic_bool faulted;      /* its running blocks may end, and no other starts */
  /* See deferral.h. The early blocks are those of the sample, and run before the others. Their
   * turns are numbered from `block_count` on. */
  uint64_t early_blocks;
  atomic_ullong next_early;
  atomic_bool holds_rest;
  bool is_dropped, borrows_counts;
  uint64_t lender; /* the number of the launch whose counts it borrows */
  unsigned workers;
  uint64_t began_at, help_at;
  uint8_t shuffled[SHUFFLE_WINDOW]; /* the order of the blocks in the current window */
  uint64_t shuffled_end;            /* the turn after that window */
  PrintQueue printed;
  GridArrival arrival;
  _Alignas(64) atomic_ullong next_block;
  atomic_ullong ended; /* blocks, roughly; see progress_count */
  ClosedAllocations closed;
  atomic_ullong given_up; /* blocks, by the vector engine */
} Grid;

/* Claims some consecutive turns to run a block. Returns how many; 0 when none are left. */
uint64_t grid_claim(Grid *grid, uint64_t *first);
/* The rank of the block whose turn it is. */
uint64_t grid_block_at(Grid *grid, uint64_t turn);

/* 1 by 1 by 1 for a launch without clusters. */
CuemuDim cluster_shape(const Launch *launch);
/* Returns the block's rank in its cluster. `*first_block` becomes the cluster's first in the grid.
 */
uint32_t grid_cluster_rank(const Grid *grid, uint64_t block, uint64_t *first_block);

/* With the queues locked. grid_leave returns true to the last worker. */
uint64_t grid_wants_help_at(const Grid *grid);
void grid_join(Grid *grid);
bool grid_leave(Grid *grid);

#endif
