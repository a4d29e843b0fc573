#include "emu/execute/tasks/grid.h"
#include "base/os.h"
#include "base/run_options.h"
#include "emu/execute/tasks/choice.h"
#include "emu/execute/tasks/observer.h"
#include <stdlib.h>
#include <string.h>

enum {
  /* A smaller launch stays on one worker unless it turns out to be slow. That saves waking another,
   * and makes small programs behave the same every time. */
  THREADS_WORTH_SHARING = 16384,
  SLOW_LAUNCH = 2 * MILLISECOND,
  THREADS_PER_CLAIM = 16384,
  /* About how much more the fast engine does in the same time. */
  FAST_GAIN = 16
};

static bool has_early_turn(const Grid *grid) { return grid->next_early < grid->early_blocks; }

static uint64_t blocks_left(const Grid *grid) {
  uint64_t next = atomic_load_explicit(&grid->next_block, memory_order_relaxed);
  return grid->abandoned || grid->faulted || grid->holds_rest || next > grid->block_count
             ? 0
             : grid->block_count - next;
}

static uint64_t pace(const Grid *grid) { return grid->fast && !grid->checked ? FAST_GAIN : 1; }

uint64_t grid_claim(Grid *grid, uint64_t *first) {
  uint64_t early = has_early_turn(grid) ? grid->next_early++ : UINT64_MAX;
  if (early < grid->early_blocks) {
    *first = grid->block_count + early;
    return 1;
  }
  uint64_t left = blocks_left(grid);
  if (!left) return 0;
  uint64_t count = larger(1, smaller(left / (8 * emu_options.jobs),
                                     THREADS_PER_CLAIM * pace(grid) / grid->thread_count));
  count = round_up(count, cluster_size(&grid->launch)); /* a cluster stays on one worker */
  *first = atomic_fetch_add_explicit(&grid->next_block, count, memory_order_relaxed);
  return *first >= grid->block_count ? 0 : smaller(count, grid->block_count - *first);
}

CuemuDim cluster_shape(const Launch *launch) {
  return launch->cluster.x ? launch->cluster : (CuemuDim){1, 1, 1};
}

static uint64_t rank_in(CuemuDim dim, CuemuDim at) {
  return at.x + dim.x * (at.y + (uint64_t)dim.y * at.z);
}

/* The blocks of a cluster take their turns one after another. */
static uint64_t cluster_block_of_turn(const Launch *launch, uint64_t turn) {
  CuemuDim shape = cluster_shape(launch), grid = launch->grid_dim;
  CuemuDim which = dim_unrank((CuemuDim){grid.x / shape.x, grid.y / shape.y, grid.z / shape.z},
                              turn / cluster_size(launch));
  CuemuDim within = dim_unrank(shape, turn % cluster_size(launch));
  return rank_in(grid, (CuemuDim){which.x * shape.x + within.x, which.y * shape.y + within.y,
                                  which.z * shape.z + within.z});
}

uint32_t grid_cluster_rank(const Grid *grid, uint64_t block, uint64_t *first_block) {
  const Launch *launch = &grid->launch;
  *first_block = block;
  if (!launch->cluster.x) return 0;
  CuemuDim shape = cluster_shape(launch), at = dim_unrank(launch->grid_dim, block);
  CuemuDim within = {at.x % shape.x, at.y % shape.y, at.z % shape.z};
  *first_block =
      rank_in(launch->grid_dim, (CuemuDim){at.x - within.x, at.y - within.y, at.z - within.z});
  return rank_in(shape, within);
}

static void shuffle_window(Grid *grid, uint64_t first) {
  ChoiceStream stream = grid->seed + first;
  for (uint32_t i = 0; i < smaller(SHUFFLE_WINDOW, grid->block_count - first); i++) {
    uint32_t other = choose(CHOICE_BLOCK_ORDER, i + 1, &stream);
    grid->shuffled[i] = grid->shuffled[other];
    grid->shuffled[other] = i;
  }
  grid->shuffled_end = first + SHUFFLE_WINDOW;
}

uint64_t grid_block_at(Grid *grid, uint64_t turn) {
  if (cluster_size(&grid->launch) > 1) return cluster_block_of_turn(&grid->launch, turn);
  if (emu_options.schedule != SCHEDULE_RANDOM) return turn;
  uint64_t first = turn / SHUFFLE_WINDOW * SHUFFLE_WINDOW;
  if (grid->shuffled_end != first + SHUFFLE_WINDOW) shuffle_window(grid, first);
  return first + grid->shuffled[turn - first];
}

uint64_t grid_wants_help_at(const Grid *grid) {
  if (!grid->workers) return grid->holds_rest ? UINT64_MAX : 0;
  bool has_work = blocks_left(grid) || (has_early_turn(grid) && !grid->abandoned && !grid->faulted);
  return has_work && grid->workers < smaller(emu_options.jobs, grid->block_count) ? grid->help_at
                                                                                  : UINT64_MAX;
}

void grid_join(Grid *grid) {
  if (grid->workers++ || grid->began_at) return;
  NOTIFY(grid_begins, grid);
  if (device_health() != DEVICE_HEALTHY) grid->abandoned = true;
  grid->began_at = os_nanoseconds();
  if (grid->block_count < round_up(THREADS_WORTH_SHARING, grid->thread_count) / grid->thread_count)
    grid->help_at = grid->began_at + SLOW_LAUNCH / pace(grid);
}

bool grid_leave(Grid *grid) { return --grid->workers == 0; }
