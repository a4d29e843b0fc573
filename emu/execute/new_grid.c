#include "emu/execute/new_grid.h"
#include "base/run_options.h"
#include "emu/check/check.h"
#include "emu/execute/sample.h"
#include "emu/execute/tasks/observer.h"
#include "emu/execute/vectors/runner.h"
#include "emu/report/selection.h"
#include <string.h>

static void release(Task *task) {
  Grid *grid = (Grid *)task;
  check_end_launch(&task->order);
  NOTIFY(grid_ends, grid);
  print_hand_over(&grid->printed, &task->record);
  free(grid->parameters);
  free(grid);
}

/* Why blocks that need no checks run on fibers; NULL if they do not. */
static const char *obstacle(const Grid *grid) {
  if (grid->checked) return sample_obstacle(grid);
  if (emu_is_repeatable()) return "only fibers follow this schedule";
  return fast_obstacle(grid);
}

static void describe(const Grid *grid) {
  bool wants_fast = !grid->checked ||
                    (emu_options.sample_blocks && emu_options.sample_blocks < grid->block_count);
  const char *why = wants_fast && !grid->fast ? obstacle(grid) : NULL;
  const char *engine = grid->checked ? grid->fast ? "sampled" : "checked"
                       : grid->fast  ? "unchecked, in vectors"
                                     : "unchecked, on fibers";
  CuemuDim blocks = grid->launch.grid_dim, threads = grid->launch.block_dim;
  fprintf(stderr, "cuemu: launch %llu: %s <<<(%u,%u,%u), (%u,%u,%u), %u>>>, %s%s%s\n",
          (unsigned long long)grid->number, grid->launch.kernel->name, blocks.x, blocks.y, blocks.z,
          threads.x, threads.y, threads.z, grid->launch.dynamic_shared, engine, why ? ": " : "",
          why ? why : "");
}

static void *aligned_or_fail(size_t bytes) {
  void *memory = aligned_alloc(128, round_up(bytes + 1, 128));
  if (!memory) emu_fail("out of memory");
  return memory;
}

Task *grid_new(const Launch *launch, const void *parameters, const CuemuSite *call_site) {
  static atomic_ullong launches;
  Grid *grid = aligned_or_fail(sizeof *grid);
  *grid = (Grid){
      .task = {.record = {.kind = TASK_GRID,
                          .name = launch->kernel->name,
                          .call_site = call_site,
                          .module = launch->module,
                          .grid_dim = launch->grid_dim,
                          .block_dim = launch->block_dim},
               .release = release},
      .launch = *launch,
      .parameters = aligned_or_fail(launch->kernel->parameter_bytes),
      .number = launches++,
      .block_count = dim_volume(launch->grid_dim),
      .thread_count = dim_volume(launch->block_dim),
      .checked = selection_includes(launch->kernel->name),
  };
  grid->seed = mix_bits(mix_bits(emu_options.seed + 1) + grid->number);
  if (launch->kernel->parameter_bytes)
    memcpy(grid->parameters, parameters, launch->kernel->parameter_bytes);
  if (!(grid->checked ? launch->kernel->checked : launch->kernel->plain))
    emu_fail("'cuemu run' built this program only for the options that it was given; to change "
             "them while it runs, build it with cuemu-nvcc");
  NOTIFY(launched, grid);
  if (!grid->checked) check_distrust_global_memory();
  grid->fast = grid->checked ? sample_leaves_out_blocks(grid) : !obstacle(grid);
  if (emu_options.verbose) describe(grid);
  return &grid->task;
}
