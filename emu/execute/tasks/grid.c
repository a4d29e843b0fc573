#include "emu/execute/tasks/grid.h"
#include "base/os.h"
#include "base/util.h"
#include "emu/check/taints.h"
#include "emu/execute/fibers/cluster.h"
#include "emu/execute/sample.h"
#include "emu/execute/tasks/observer.h"
#include "emu/execute/tasks/run.h"
#include "emu/execute/vectors/runner.h"
#include "emu/report/selection.h"
#include <stdlib.h>
#include <string.h>

enum {
  /* A smaller launch stays on one worker unless it turns out to be slow. That saves waking another,
   * and makes small programs behave the same every time. */
  THREADS_WORTH_SHARING = 16384,
  SLOW_LAUNCH = 2 * MILLISECOND,
  THREADS_PER_CLAIM = 16384,
  /* About how much more the fast engine does in the same time. */
  FAST_GAIN = 16,
  /* Random schedules shuffle blocks within windows, since GPUs too start them roughly in order. */
  SHUFFLE_WINDOW = 64
};

static void release(Task *task) {
  Grid *grid = (Grid *)task;
  races_decide(task);
  NOTIFY(grid_ends, grid);
  print_hand_over(&grid->printed, &task->record);
  free(grid->parameters);
  free(grid);
}

/* Why blocks that need no checks run on fibers; NULL if they do not. */
static const char *obstacle(const Grid *grid) {
  if (grid->observed) return "its accesses are being watched";
  if (!grid->checked && emu_is_repeatable()) return "only fibers follow this schedule";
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
      .checked = !emu_options.fast && selection_includes(launch->kernel->name),
  };
  grid->seed = mix_bits(mix_bits(emu_options.seed + 1) + grid->number);
  if (launch->kernel->parameter_bytes)
    memcpy(grid->parameters, parameters, launch->kernel->parameter_bytes);
  NOTIFY(launched, grid);
  if (!grid->checked) origins_distrust_global_memory();
  grid->fast = grid->checked ? sample_leaves_out_blocks(grid) : !obstacle(grid);
  if (emu_options.verbose) describe(grid);
  return &grid->task;
}

static uint64_t blocks_left(const Grid *grid) {
  uint64_t next = atomic_load_explicit(&grid->next_block, memory_order_relaxed);
  return grid->abandoned || grid->faulted || next > grid->block_count ? 0
                                                                      : grid->block_count - next;
}

static uint64_t pace(const Grid *grid) { return grid->fast && !grid->checked ? FAST_GAIN : 1; }

uint64_t grid_claim(Grid *grid, uint64_t *first) {
  uint64_t left = blocks_left(grid);
  if (!left) return 0;
  uint64_t count = larger(1, smaller(left / (8 * emu_options.jobs),
                                     THREADS_PER_CLAIM * pace(grid) / grid->thread_count));
  count = round_up(count, cluster_size(&grid->launch)); /* a cluster stays on one worker */
  *first = atomic_fetch_add_explicit(&grid->next_block, count, memory_order_relaxed);
  return *first >= grid->block_count ? 0 : smaller(count, grid->block_count - *first);
}

uint64_t grid_block_at(const Grid *grid, uint64_t turn) {
  if (cluster_size(&grid->launch) > 1) return cluster_block_of_turn(&grid->launch, turn);
  if (emu_options.schedule != SCHEDULE_RANDOM) return turn;
  uint64_t first = turn / SHUFFLE_WINDOW * SHUFFLE_WINDOW, random = grid->seed + first;
  uint8_t order[SHUFFLE_WINDOW] = {0};
  for (uint32_t i = 0; i < smaller(SHUFFLE_WINDOW, grid->block_count - first); i++) {
    uint32_t other = random_below(&random, i + 1);
    order[i] = order[other];
    order[other] = i;
  }
  return first + order[turn - first];
}

uint64_t grid_wants_help_at(const Grid *grid) {
  return blocks_left(grid) && grid->workers < smaller(emu_options.jobs, grid->block_count)
             ? grid->help_at
             : UINT64_MAX;
}

void grid_join(Grid *grid) {
  if (grid->workers++) return;
  NOTIFY(grid_begins, grid);
  if (device_health() != DEVICE_HEALTHY) grid->abandoned = true;
  grid->began_at = os_nanoseconds();
  if (grid->block_count < round_up(THREADS_WORTH_SHARING, grid->thread_count) / grid->thread_count)
    grid->help_at = grid->began_at + SLOW_LAUNCH / pace(grid);
}

bool grid_leave(Grid *grid) { return --grid->workers == 0; }
