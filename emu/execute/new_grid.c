#include "emu/execute/new_grid.h"
#include "base/run_options.h"
#include "emu/check/check.h"
#include "emu/execute/sample.h"
#include "emu/execute/tasks/observer.h"
#include "emu/execute/vectors/runner.h"
#include "emu/report/doubts.h"
#include "emu/report/selection.h"
#include <string.h>

static void release(Task *task) {
  Grid *grid = (Grid *)task;
  check_end_launch(&task->order);
  claims_reopen(&grid->closed);
  if (emu_options.verbose && grid->given_up)
    fprintf(stderr, "cuemu: launch %llu: the vector engine gave %llu block%s up to fibers\n",
            (unsigned long long)grid->number, (unsigned long long)grid->given_up,
            grid->given_up == 1 ? "" : "s");
  NOTIFY(grid_ends, grid);
  print_hand_over(&grid->printed, &task->record);
  free(grid->parameters);
  free(grid);
}

/* Why the grid's blocks run on fibers, and not that code of their kernel; NULL if they do not. */
static const char *obstacle(const Grid *grid, const struct CuemuFastKernel *kernel) {
  if (grid->observed && (grid->followed || !grid->observed_blocks))
    return "its accesses are being watched";
  if (grid->checked && observers_hear_atomics) return "its atomics are being watched";
  if (emu_is_repeatable()) return "only fibers follow this schedule";
  return vector_obstacle(grid, kernel);
}

static const char *why_on_fibers(const Grid *grid) {
  const CuemuKernel *kernel = grid->launch.kernel;
  bool is_sampled = emu_options.sample_blocks && emu_options.sample_blocks < grid->block_count;
  if (grid->fast) return NULL;
  if (is_sampled && grid->checked) return sample_obstacle(grid);
  return obstacle(grid, grid->checked ? kernel->grouped : kernel->fast);
}

static void describe(const Grid *grid) {
  const char *why = why_on_fibers(grid);
  const char *engine = !grid->checked
                           ? grid->fast ? "unchecked, in vectors" : "unchecked, on fibers"
                       : grid->fast    ? "sampled"
                       : grid->grouped ? "checked, in vectors"
                                       : "checked, on fibers";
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
  doubts_note_launch(launch->kernel);
  NOTIFY(launched, grid);
  if (!grid->checked) check_distrust_global_memory();
  grid->fast =
      grid->checked ? sample_leaves_out_blocks(grid) : !obstacle(grid, launch->kernel->fast);
  grid->grouped =
      grid->checked && !emu_options.debugger && !obstacle(grid, launch->kernel->grouped);
  if (emu_options.verbose) describe(grid);
  return &grid->task;
}
