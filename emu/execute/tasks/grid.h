/* grid.h: one launch of a kernel. */
#ifndef CUEMU_GRID_H
#define CUEMU_GRID_H
#include "emu/execute/tasks/print.h"
#include "emu/execute/tasks/task.h"
#include <stdatomic.h>

typedef struct {
  const CuemuModule *module;
  const CuemuKernel *kernel;
  CuemuDim grid_dim, block_dim;
  uint32_t dynamic_shared;
  uint32_t stack_limit; /* cudaLimitStackSize, which matters only to recursion */
  CuemuDim cluster;     /* blocks per cluster; zeros for none */
  bool cooperative;
} Launch;

typedef struct Grid {
  Task task;
  Launch launch;
  char *parameters;
  uint64_t number; /* counts launches from 0 */
  uint64_t block_count;
  uint32_t thread_count; /* per block */
  bool checked;
  bool fast;     /* its blocks run on the fast engine; if it is checked, all but a sample do */
  bool observed; /* see observer.h; it has to be checked too */
  uint64_t seed;
  atomic_bool abandoned; /* its blocks stop where they are */
  atomic_bool faulted;   /* its running blocks may end, and no other starts */
  unsigned workers;
  uint64_t began_at, help_at;
  PrintQueue printed;
  _Alignas(64) atomic_ullong next_block;
  atomic_ullong ended; /* blocks; counted only for progress.h */
} Grid;

/* Copies `parameters`, which are laid out as the kernel's descriptor says. */
Task *grid_new(const Launch *launch, const void *parameters, const CuemuSite *call_site);

/* Claims some consecutive turns to run a block. Returns how many; 0 when none are left. */
uint64_t grid_claim(Grid *grid, uint64_t *first);
/* The rank of the block whose turn it is. */
uint64_t grid_block_at(const Grid *grid, uint64_t turn);

/* With the queues locked. grid_leave returns true to the last worker. */
uint64_t grid_wants_help_at(const Grid *grid);
void grid_join(Grid *grid);
bool grid_leave(Grid *grid);

#endif
