#include "emu/execute/sample.h"
#include "base/util.h"
#include "emu/check/check.h"
#include "emu/execute/tasks/run.h"
#include "emu/execute/vectors/runner.h"
#include "emu/report/listener.h"

static atomic_ullong all_blocks, checked_blocks, whole_launches;

const char *sample_obstacle(const Grid *grid) {
  return grid->followed ? "its accesses are being watched" : fast_obstacle(grid);
}

bool sample_leaves_out_blocks(const Grid *grid) {
  uint64_t wanted = emu_options.sample_blocks;
  if (!wanted) return false;
  bool has_more = grid->block_count > wanted;
  bool leaves_out = has_more && !sample_obstacle(grid);
  all_blocks += grid->block_count;
  checked_blocks += leaves_out ? wanted : grid->block_count;
  whole_launches += has_more && !leaves_out;
  if (leaves_out) check_distrust_global_memory();
  return leaves_out;
}

/* The samples are spread evenly from the first block to the last. */
bool sample_includes(const Grid *grid, uint64_t rank) {
  __uint128_t last = grid->block_count - 1, gaps = emu_options.sample_blocks - 1;
  __uint128_t next_sample = (rank * gaps + last - 1) / last;
  return next_sample * last / gaps == rank;
}

/* The first block, the last, and about six of the observed ones between them. */
bool sample_is_among_few(const Grid *grid, uint64_t rank) {
  if (rank == 0 || rank == grid->block_count - 1) return true;
  __uint128_t between = grid->block_count - 2;
  uint64_t parts = grid->observed_blocks ? grid->observed_blocks - 2 : between;
  uint64_t part = (rank * (__uint128_t)parts - 1) / between,
           step = larger(1, parts / FEW_OBSERVED_BLOCKS);
  return part % step == step / 2;
}

/* The first block, the last, and one from each equal part of those between them. Even steps could
 * fall into one column of the grid, so the place within each part is scattered. */
uint64_t sample_rank(const Grid *grid, uint64_t index) {
  if (index == 0) return 0;
  if (index == grid->observed_blocks - 1) return grid->block_count - 1;
  __uint128_t between = grid->block_count - 2, parts = grid->observed_blocks - 2;
  uint64_t first = (index - 1) * between / parts, end = index * between / parts;
  return 1 + first + mix_bits(index) % (end - first);
}

bool sample_has_rank(const Grid *grid, uint64_t rank) {
  if (rank == 0 || rank == grid->block_count - 1) return true;
  __uint128_t between = grid->block_count - 2, parts = grid->observed_blocks - 2;
  return rank == sample_rank(grid, 1 + (rank * parts - 1) / between);
}

bool sample_is_observed(const Grid *grid, uint64_t rank) {
  if (grid->observes_few && !sample_is_among_few(grid, rank)) return false;
  return !grid->observed_blocks || sample_has_rank(grid, rank);
}

static void add_to_report(json_t *report) {
  unsigned long long all = all_blocks, checked = checked_blocks, whole = whole_launches;
  json_object_set_new(report, "sampled",
                      json_pack("{sI sI sI}", "blocks_per_launch",
                                (json_int_t)emu_options.sample_blocks, "checked_blocks",
                                (json_int_t)checked, "blocks", (json_int_t)all));
  if (whole)
    fprintf(stderr,
            "cuemu: note: %llu launch%s could not be sampled and had every block checked; "
            "--verbose says why\n",
            whole, whole == 1 ? "" : "es");
}

__attribute__((constructor(103))) static void start_sampling(void) {
  static Listener listener = {.reports = add_to_report};
  if (emu_options.sample_blocks && !emu_options.fast) listener_add(&listener);
}
