#include "emu/observe/profile/block_counts.h"
#include "emu/observe/timing/h100.h"
#include <math.h>
#include <string.h>

void counts_begin(BlockCounts *counts, const Block *block) {
  counts->block = block;
  activity_clear(&counts->activity);
  ARRAY_EACH(site, &counts->sites) counts->places.items[site->site] = 0;
  counts->sites.count = 0;
  memset(counts->warps, 0, sizeof counts->warps);
  free(counts->lines);
  counts->lines = NULL;
  counts->line_count = counts->line_capacity = 0;
}

void counts_free(BlockCounts *counts) {
  counts_begin(counts, NULL);
  ARRAY_CLEAR(&counts->sites);
  ARRAY_CLEAR(&counts->places);
}

SiteCounts *counts_of_site(BlockCounts *counts, uint32_t site) {
  while (counts->places.count <= site) ARRAY_APPEND(&counts->places, 0);
  if (!counts->places.items[site]) {
    ARRAY_APPEND(&counts->sites, (SiteCounts){.site = site});
    counts->places.items[site] = counts->sites.count;
  }
  return &counts->sites.items[counts->places.items[site] - 1];
}

/* ---- Branches ---- */

static int compare_sites(const void *site, const void *work) {
  return three_way(*(const uint32_t *)site, ((const CuemuWork *)work)->site);
}

static void advance(WarpProgress *warp, const Effort *work, float times) {
  warp->cycles += times * work->of[WORK_CYCLES];
  warp->waits += times * work->of[WORK_WAITS];
  warp->instructions += times * work_instructions(work);
}

/* The outcomes of one execution of a branch come one after another, in rising order. */
static bool starts_to_diverge(WarpProgress *warp, const CuemuWork *work, uint32_t lanes) {
  bool is_same_branch = warp->last_outcome < work->site &&
                        warp->last_outcome >= work->site - work->outcome &&
                        !(warp->last_lanes & lanes);
  bool starts = is_same_branch && !warp->has_diverged;
  warp->has_diverged = is_same_branch;
  warp->last_outcome = work->site;
  warp->last_lanes = lanes | (is_same_branch ? warp->last_lanes : 0);
  return starts;
}

void count_outcome(BlockCounts *counts, uint32_t site, uint32_t warp, uint32_t lanes) {
  const CuemuModule *module = counts->block->grid->launch.module;
  SiteCounts *own = counts_of_site(counts, site);
  if (!own->work)
    own->work = bsearch(&site, module->works, module->work_count, sizeof(CuemuWork), compare_sites);
  own->warps++;
  own->threads += __builtin_popcount(lanes);
  own->counts[N_DIVERGENT_BRANCHES] += starts_to_diverge(&counts->warps[warp], own->work, lanes);
  advance(&counts->warps[warp], &own->work->work, 1);
}

/* A block goes on when its slowest warp arrives. */
void count_barrier(BlockCounts *counts) {
  double cycles = 0, waits = 0;
  for (WarpProgress *warp = counts->warps; warp < counts->warps + counts->block->warp_count;
       warp++) {
    cycles = fmax(cycles, fmax(warp->cycles, warp->instructions * LONE_WARP_ISSUE));
    waits = fmax(waits, warp->waits);
    warp->cycles = warp->waits = warp->instructions = 0;
  }
  counts->activity.chain_cycles += cycles;
  counts->activity.chain_waits += waits;
}

/* ---- The end of the block ---- */

/* All visits to a site, for each that was logged. A warp makes as many as its busiest lane. */
typedef struct {
  double of_warps, of_threads;
} Scale;

static Scale scale_up(BlockCounts *counts, const SiteCounts *site, const uint32_t *visits,
                      uint32_t most) {
  /* A load that each warp has made only once was moved out of its loop. */
  if (site->tallied.requests && site->tallied.requests <= counts->block->warp_count)
    return (Scale){1, 1};
  double warps = 0, logged_warps = 0, threads = 0, logged_threads = 0;
  for (uint32_t first = 0; first < counts->block->thread_count; first += WARP_SIZE) {
    uint32_t busiest = 0;
    for (uint32_t rank = first; rank < smaller(first + WARP_SIZE, counts->block->thread_count);
         rank++) {
      busiest = larger(busiest, visits[rank]);
      threads += visits[rank];
      logged_threads += (double)smaller(visits[rank], most);
    }
    warps += busiest;
    logged_warps += (double)smaller(busiest, most);
    if (busiest <= most) continue;
    WarpProgress *warp = &counts->warps[first / WARP_SIZE];
    if (site->work)
      advance(warp, &site->work->work, (float)(busiest - most));
    else
      warp->instructions +=
          (float)((busiest - most) * site->counts[N_REQUESTS] / counts->block->warp_count / most);
  }
  return (Scale){warps / logged_warps, threads / logged_threads};
}

static uint64_t excess(uint64_t count, double scale) {
  return (uint64_t)llround((double)count * (scale - 1));
}

static void scale_tally(const SiteCounts *site, Scale scale, Tally *tally) {
  if (!site->tallied.requests) return;
  Counts *line = &tally->lines.items[site->line].counts;
  line->requests += excess(site->tallied.requests, scale.of_warps);
  line->wavefronts += excess(site->tallied.wavefronts, scale.of_warps);
  line->conflicts += excess(site->tallied.conflicts, scale.of_warps);
  line->sectors +=
      larger(excess(site->tallied.sectors, scale.of_threads),
             site->tallied.sectors ? excess(site->tallied.requests, scale.of_warps) : 0);
  line->bytes += excess(site->tallied.bytes, scale.of_threads);
}

static void add_site(Activity *activity, SiteCounts *site, Scale scale) {
  for (Count i = 0; i < N_COUNTS; i++)
    activity->counts[i] +=
        site->counts[i] * (i < N_REQUEST_THREADS ? scale.of_warps : scale.of_threads);
  for (int i = 0; site->work && i < WORK_MEASURES; i++) {
    activity->warp_work[i] += site->work->work.of[i] * site->warps * scale.of_warps;
    activity->thread_work[i] += site->work->work.of[i] * site->threads * scale.of_threads;
  }
  Footprint *footprint = &site->footprint;
  if (!footprint->base) return;
  /* The visits that were not logged may have gone on through the allocation. */
  double reach = (double)(footprint->high - footprint->low) * scale.of_warps;
  footprint->high =
      footprint->low +
      (uint64_t)fmin(reach, (double)(footprint->base + site->allocation_size - footprint->low));
  activity_add_footprint(activity, footprint, scale.of_threads);
}

bool counts_end(BlockCounts *counts, const RequestLog *log, uint32_t most_visits, Tally *tally) {
  Activity *activity = &counts->activity;
  double logged_passes = 0;
  bool has_scaled = false;
  count_barrier(counts);
  ARRAY_EACH(site, &counts->sites) {
    Scale scale = scale_up(counts, site, request_log_visits(log, site->site), most_visits);
    has_scaled |= scale.of_threads > 1;
    logged_passes += site->counts[N_ATOMIC_PASSES];
    scale_tally(site, scale, tally);
    add_site(activity, site, scale);
  }
  count_barrier(counts);
  for (uint32_t i = 0; activity->slice_times && i < ATOMIC_BUCKETS; i++)
    activity->slice_times[i] *= (float)(activity->counts[N_ATOMIC_PASSES] / logged_passes);
  ARRAY_EACH(footprint, &activity->footprints) {
    footprint->blocks = 1;
    footprint->reach = (double)(footprint->high - footprint->low);
  }
  activity->blocks = 1;
  activity->slowest_cycles = activity->chain_cycles;
  activity->slowest_waits = activity->chain_waits;
  return has_scaled;
}
