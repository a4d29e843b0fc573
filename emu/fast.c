#include "emu/fast.h"
#include "emu/abort.h"
#include "emu/cluster.h"
#include "emu/fast_abi.h"
#include "emu/os.h"
#include "emu/run.h"
#include "emu/util.h"
#include <setjmp.h>
#include <stdlib.h>
#include <wchar.h>

enum {
  /* Idle lanes read beside their arrays, and faulty programs stray further. */
  MARGIN = SHARED_WINDOW,
  /* With fewer threads in a row, plain code beats vectors that are mostly idle. */
  NARROWEST_ROW = 3,
  /* Keeps shared memory, frames and locals from starting in the same cache set. */
  STAGGER = 1088
};

struct FastRunner {
  CuemuFastBlock block;
  void (*run)(const CuemuFastBlock *block);
  Grid *grid;
  uint64_t launch; /* the one that `block` is set up for, plus 1 */
  uint64_t rank;
  char *memory;
  size_t memory_size;
  jmp_buf abandon;
  CuemuGroup groups[MAX_THREADS], lists[2][MAX_THREADS];
  uint32_t indices[3][MAX_THREADS];
};

static _Thread_local FastRunner *current_runner;

static bool spans_rows(const Launch *launch) {
  return launch->kernel->fast->needs_warps && launch->block_dim.x % WARP_SIZE;
}

const char *fast_obstacle(const Grid *grid) {
  const Launch *launch = &grid->launch;
  const CuemuFastKernel *kernel = launch->kernel->fast;
  if (!kernel) return "it was built with -G, or by another compiler";
  if (!kernel->run) return kernel->obstacle;
  if (launch->cooperative || cluster_size(launch) > 1) return "its blocks run together";
  if (emu_options.shared_fill > FILL_POISON) return "--shared-fill was given";
  if (launch->grid_dim.x > kernel->widest_grid) return "a thread's index might overflow an int";
  if (spans_rows(launch))
    return kernel->run_across_rows
               ? NULL
               : "it works warp by warp, and blockDim.x is not a multiple of 32";
  if (launch->block_dim.x < NARROWEST_ROW && !kernel->barrier_count)
    return "blockDim.x is too small to fill a vector";
  return NULL;
}

FastRunner *fast_runner_new(void) { return emu_alloc(sizeof(FastRunner)); }

void fast_runner_free(FastRunner *runner) {
  if (runner && runner->memory) os_unreserve(runner->memory, runner->memory_size);
  free(runner);
}

static uint32_t form_groups(CuemuGroup *groups, CuemuDim shape, uint32_t width) {
  uint32_t count = 0;
  for (uint32_t row = 0; row < shape.y * shape.z; row++) {
    for (uint32_t x = 0; x < shape.x; x += width, count++)
      groups[count] = (CuemuGroup){.lanes = UINT32_MAX >> (32 - smaller(width, shape.x - x)),
                                   .number = count,
                                   .rank = row * shape.x + x,
                                   .x = x,
                                   .y = row % shape.y,
                                   .z = row / shape.y};
  }
  return count;
}

/* Only what is touched costs anything, so there is room for the worst case. */
static void lay_out_memory(FastRunner *runner, const CuemuFastKernel *kernel) {
  CuemuFastBlock *block = &runner->block;
  size_t frames = (size_t)kernel->frame_bytes * runner->grid->thread_count + STAGGER;
  size_t locals = (size_t)kernel->local_bytes * (kernel->barrier_count ? block->group_count : 1);
  size_t size = 4 * (size_t)MARGIN + SHARED_WINDOW + STAGGER + locals + 2 * frames;
  if (size > runner->memory_size) {
    if (runner->memory) os_unreserve(runner->memory, runner->memory_size);
    runner->memory = os_reserve(0, runner->memory_size = size);
    if (!runner->memory) emu_fail("cannot reserve %zu bytes for a block's threads", size);
  }
  block->shared = runner->memory + MARGIN;
  block->locals = block->shared + SHARED_WINDOW + MARGIN + STAGGER;
  block->frames[0] = block->locals + locals + MARGIN + STAGGER;
  block->frames[1] = block->frames[0] + frames;
}

static void set_registers(CuemuFastBlock *block, unsigned first, CuemuDim dim) {
  block->registers[first] = dim.x;
  block->registers[first + 1] = dim.y;
  block->registers[first + 2] = dim.z;
}

static void number_threads(FastRunner *runner, CuemuDim shape) {
  for (uint32_t rank = 0; rank < dim_volume(shape); rank++) {
    CuemuDim index = dim_unrank(shape, rank);
    runner->indices[0][rank] = index.x;
    runner->indices[1][rank] = index.y;
    runner->indices[2][rank] = index.z;
  }
}

static void set_up(FastRunner *runner, Grid *grid) {
  const Launch *launch = &grid->launch;
  const CuemuFastKernel *kernel = launch->kernel->fast;
  CuemuDim rows = spans_rows(launch) ? (CuemuDim){grid->thread_count, 1, 1} : launch->block_dim;
  if (spans_rows(launch)) number_threads(runner, launch->block_dim);
  runner->run = spans_rows(launch) ? kernel->run_across_rows : kernel->run;
  runner->grid = grid;
  runner->launch = grid->number + 1;
  runner->block =
      (CuemuFastBlock){.group_count = form_groups(runner->groups, rows, kernel->lanes),
                       .groups = runner->groups,
                       .indices = {runner->indices[0], runner->indices[1], runner->indices[2]},
                       .parameters = grid->parameters,
                       .lists = {runner->lists[0], runner->lists[1]}};
  set_registers(&runner->block, CUEMU_BLOCK_DIM, launch->block_dim);
  set_registers(&runner->block, CUEMU_GRID_DIM, launch->grid_dim);
  runner->block.registers[CUEMU_DYNAMIC_SHARED_SIZE] = launch->dynamic_shared;
  lay_out_memory(runner, kernel);
}

static void poison(char *start, size_t bytes) {
  _Static_assert(sizeof(wchar_t) == sizeof(uint32_t), "wmemset fills words");
  if (bytes) wmemset((wchar_t *)start, (wchar_t)POISON, (bytes + 3) / 4);
}

static void poison_shared(char *shared, const Launch *launch) {
  for (const uint32_t *number = launch->kernel->shared_variables; *number; number++) {
    const CuemuVariable *variable = &launch->module->variables[*number];
    if (variable->kind == VARIABLE_SHARED) poison(shared + variable->offset, variable->size);
  }
  poison(shared + launch->kernel->dynamic_offset, launch->dynamic_shared);
}

static void run_blocks(FastRunner *runner, uint64_t first, uint64_t end) {
  const Launch *launch = &runner->grid->launch;
  CuemuDim index = dim_unrank(launch->grid_dim, first);
  for (runner->rank = first; runner->rank < end && !runner->grid->abandoned; runner->rank++) {
    set_registers(&runner->block, CUEMU_BLOCK_IDX, index);
    poison_shared(runner->block.shared, launch);
    runner->run(&runner->block);
    if (++index.x == launch->grid_dim.x) index = dim_unrank(launch->grid_dim, runner->rank + 1);
  }
}

void fast_run(FastRunner *runner, Grid *grid, uint64_t first, uint64_t count) {
  if (runner->launch != grid->number + 1) set_up(runner, grid);
  current_runner = runner;
  if (!setjmp(runner->abandon)) run_blocks(runner, first, first + count);
}

void cuemu_fast_abort(const char *condition, uint32_t rank, uint32_t site) {
  FastRunner *runner = current_runner;
  abort_report(place_in_launch(&runner->grid->task.record, runner->rank, rank, site, "abort"),
               condition);
  runner->grid->abandoned = true;
  longjmp(runner->abandon, 1);
}
