#include "emu/observe/timing/caches.h"
#include "emu/observe/timing/h100.h"
#include <math.h>

static double within_unit(double share) { return fmax(0, fmin(1, share)); }

double l2_survival(double bytes) {
  return within_unit((L2_LOSES_BYTES - bytes) / (L2_LOSES_BYTES - L2_KEEPS_BYTES));
}

double dram_time(double read, double written) {
  return (read + written) / DRAM_BYTES_PER_NS + fmin(read, written) / DRAM_TURNING_BYTES_PER_NS;
}

/* ---- From one launch to the next ---- */

static double resident_share(const L2Contents *contents, uintptr_t low, uintptr_t high,
                             double now) {
  double share = 0;
  for (const struct KeptRange *kept = contents->ranges; kept < contents->ranges + REMEMBERED_RANGES;
       kept++)
    if (kept->low < high && low < kept->high)
      share += (double)(smaller(high, kept->high) - larger(low, kept->low)) / (double)(high - low) *
               l2_survival(now - kept->used_at);
  return within_unit(share);
}

static void keep(L2Contents *contents, uintptr_t low, uintptr_t high, double now) {
  struct KeptRange *oldest = contents->ranges;
  for (struct KeptRange *kept = contents->ranges; kept < contents->ranges + REMEMBERED_RANGES;
       kept++) {
    if (kept->low >= low && kept->high <= high) *kept = (struct KeptRange){0};
    if (kept->used_at < oldest->used_at) oldest = kept;
  }
  *oldest = (struct KeptRange){low, high, now};
}

double l2_pass(L2Contents *contents, const void *start, uint64_t bytes) {
  double middle = contents->passed + (double)bytes / 2;
  double share = resident_share(contents, (uintptr_t)start, (uintptr_t)start + bytes, middle);
  keep(contents, (uintptr_t)start, (uintptr_t)start + bytes, middle);
  contents->passed += (double)bytes;
  return share;
}

/* ---- Within a launch ---- */

static double extent_of(const Footprint *footprint) {
  return (double)round_up(footprint->high - footprint->low, H100_SECTOR_BYTES);
}

/* Blocks cannot use more different bytes than lie between the lowest and the highest. */
static double different_bytes(const Footprint *footprint, double units, double unit_bytes) {
  return fmin(units * unit_bytes, extent_of(footprint));
}

/* The sectors that are read again after so many others that a cache of this size has lost them.
 * `sharers` blocks fill it together. */
static double lost_reuses(const Activity *launch, const Occupancy *occupancy, double sharers,
                          double capacity) {
  double lines = 0, lost = 0;
  ARRAY_EACH(footprint, &launch->footprints) lines += footprint->fetched ? footprint->lines : 0;
  if (!lines) return 0;
  double block_bytes = lines * LINE_BYTES / launch->blocks;
  double warp_loads = launch->counts[N_GLOBAL_LOADS] / launch->blocks / occupancy->block_warps;
  double reused_lines =
      launch->counts[N_LOADED_LINES] / launch->counts[N_GLOBAL_LOADS] * occupancy->block_warps;
  for (int i = 1; i < REUSE_DISTANCES; i++) {
    /* Each line that comes in stays in use, and so in the cache, for a while. */
    double loads = 0.75 * (1 << i), fresh = block_bytes * loads / fmax(1, warp_loads);
    double needed = sharers * fmin(block_bytes, fmax(fresh, reused_lines * LINE_BYTES));
    lost += launch->counts[N_REUSED + i] * within_unit(1 - capacity / needed);
  }
  return lost;
}

static void pass_l1(Flow *flow, const Activity *launch, const Occupancy *occupancy) {
  double capacity = SM_L1_BYTES - occupancy->shared_config, fetched = 0;
  /* The blocks of one multiprocessor share a small table. */
  ARRAY_EACH(footprint, &launch->footprints) {
    double each = extent_of(footprint) <= capacity / 2 ? extent_of(footprint) : INFINITY;
    fetched += fmin(footprint->fetched, H100_SMS * each / H100_SECTOR_BYTES);
  }
  double resident = fmin(occupancy->blocks, ceil(launch->blocks / H100_SMS));
  double lost = lost_reuses(launch, occupancy, resident, capacity);
  const double *counts = launch->counts;
  double kept = counts[N_FETCHED_SECTORS] ? fetched / counts[N_FETCHED_SECTORS] : 0;
  double lost_share = lost ? lost / counts[N_LOADED_SECTORS] : 0;
  flow->l2_reads = fetched + lost;
  flow->l2_read_lines = kept * counts[N_FETCHED_LINES] + lost_share * counts[N_LOADED_LINES];
  flow->far_loads = fmin(counts[N_GLOBAL_LOADS],
                         kept * counts[N_FAR_LOADS] + lost_share * counts[N_GLOBAL_LOADS]);
}

/* Blocks that are neighbours in memory are so in time too, and share what they read. Those that
 * range over the whole allocation find only as much of it in L2 as fits. */
static double bytes_read_again(const Footprint *footprint, double different) {
  double ranging =
      footprint->blocks > 0 ? footprint->reach / footprint->blocks / extent_of(footprint) : 0;
  return (footprint->read * H100_SECTOR_BYTES - different) * within_unit(ranging) *
         within_unit(1 - L2_SHARED_BYTES / fmax(1, different));
}

static double load_of(double bytes, double sectors, double lines) {
  return bytes > 0 ? bytes * fmax(1, DRAM_LEAST_LINE_BYTES * lines / (sectors * H100_SECTOR_BYTES))
                   : 0;
}

static void pass_l2(Flow *flow, const Footprint *footprint, double resident, double evicted) {
  if (footprint->is_on_host) {
    flow->host_bytes += (footprint->fetched + footprint->written) * H100_SECTOR_BYTES;
    return;
  }
  double read = different_bytes(footprint, footprint->read, H100_SECTOR_BYTES);
  double written = different_bytes(footprint, footprint->written, H100_SECTOR_BYTES);
  double lines = different_bytes(footprint, footprint->lines, LINE_BYTES) / LINE_BYTES;
  double missed = read * (1 - resident), again = bytes_read_again(footprint, read);
  /* DRAM takes only whole sectors, so one that is written in part has to be read first. */
  if (footprint->written_bytes < written / 2 + 1) missed = fmax(missed, written * evicted);
  flow->dram_reads += missed + again;
  flow->dram_writes += written * evicted;
  flow->dram_read_load += load_of(missed, fmax(read, written) / H100_SECTOR_BYTES, lines) +
                          load_of(again, footprint->read, footprint->lines);
  flow->dram_write_load += load_of(written * evicted, written / H100_SECTOR_BYTES, lines);
}

Flow flow_of(const Activity *launch, const Occupancy *occupancy, L2Contents *contents) {
  Flow flow = {0};
  pass_l1(&flow, launch, occupancy);
  double used = 0;
  ARRAY_EACH(footprint, &launch->footprints)
  used += different_bytes(footprint, footprint->lines, LINE_BYTES);
  /* An empty cache takes the first writes without having to evict anything. */
  double evicted =
      contents ? 1 - l2_survival(used) : within_unit(1 - L2_KEEPS_BYTES / fmax(1, used));
  double middle = contents ? contents->passed + used / 2 : 0;
  ARRAY_EACH(footprint, &launch->footprints) {
    pass_l2(&flow, footprint,
            contents ? resident_share(contents, footprint->low, footprint->high, middle) : 0,
            evicted);
  }
  double resident = fmin(launch->blocks, H100_SMS * occupancy->blocks);
  double lost = lost_reuses(launch, occupancy, resident, L2_LOSES_BYTES) * H100_SECTOR_BYTES *
                (1 - l2_survival(used));
  flow.dram_reads += lost;
  flow.dram_read_load += lost;
  if (!contents) return flow;
  ARRAY_EACH(footprint, &launch->footprints)
  keep(contents, footprint->low, footprint->high, middle);
  contents->passed += used;
  return flow;
}
