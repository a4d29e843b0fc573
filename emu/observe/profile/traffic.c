/* What each request asks of L1, and which of its sectors are new to its block. */
#include "emu/memory/arena.h"
#include "emu/observe/profile/block_counts.h"
#include "emu/observe/timing/h100.h"
#include <math.h>

enum { FIRST_CAPACITY = 256 };

/* The lines of a request, and a bit for each of their sectors. */
typedef struct {
  uint32_t count;
  uint64_t lines[WARP_SIZE];
  uint8_t sectors[WARP_SIZE];
} Touched;

static void find_touched(Touched *touched, const WarpAccess *request) {
  touched->count = 0;
  uint64_t highest = 0;
  EACH_BIT(lane, request->lanes) {
    uint64_t line = request->addresses[lane] / LINE_BYTES;
    uint32_t at = line > highest ? 0 : touched->count;
    while (at && touched->lines[at - 1] != line) at--;
    if (!at) {
      touched->lines[touched->count] = line;
      touched->sectors[touched->count] = 0;
      at = ++touched->count;
    }
    touched->sectors[at - 1] |= 1U << request->addresses[lane] / SECTOR_BYTES % LINE_SECTORS;
    highest = larger(highest, line);
  }
}

/* ---- The block's lines ---- */

static LineUse *place_of(const BlockCounts *counts, uint64_t line) {
  size_t at = mix_bits(line);
  for (;; at++) {
    LineUse *use = &counts->lines[at & (counts->line_capacity - 1)];
    if (use->line == line || !use->line) return use;
  }
}

static void grow_lines(BlockCounts *counts) {
  LineUse *old = counts->lines;
  size_t old_capacity = counts->line_capacity;
  counts->line_capacity = larger(FIRST_CAPACITY, 4 * old_capacity);
  counts->lines = emu_alloc(counts->line_capacity * sizeof *old);
  for (size_t i = 0; i < old_capacity; i++)
    if (old[i].line) *place_of(counts, old[i].line) = old[i];
  free(old);
}

/* The device's heap counts as one allocation, and so does the shared memory of another block. */
static void begin_footprint(SiteCounts *site, uintptr_t address) {
  const Region *region = arena_find((const void *)address);
  if (region && region->whole) region = region->whole;
  site->footprint = (Footprint){
      region ? (uintptr_t)region->fast.base : address / SHARED_WINDOW * SHARED_WINDOW, address,
      address,
      .is_on_host = region && (region->kind == MEMORY_PINNED || region->kind == MEMORY_REGISTERED)};
  site->allocation_size = round_up(region ? region->size : SHARED_WINDOW, LINE_BYTES);
}

static Footprint *footprint_at(BlockCounts *counts, SiteCounts *site, uintptr_t address) {
  Footprint *footprint = &site->footprint;
  if (address + LINE_BYTES <= footprint->base ||
      address >= footprint->base + site->allocation_size) {
    if (footprint->base) activity_add_footprint(&counts->activity, footprint, 1);
    begin_footprint(site, address);
  }
  footprint->low = smaller(footprint->low, address);
  footprint->high = larger(footprint->high, address + LINE_BYTES);
  return footprint;
}

/* This makes the site's footprint that of the line's allocation. */
static LineUse *use_line(BlockCounts *counts, SiteCounts *site, uint64_t line) {
  if (2 * counts->line_count >= counts->line_capacity) grow_lines(counts);
  LineUse *use = place_of(counts, line);
  footprint_at(counts, site, line * LINE_BYTES)->lines += !use->line;
  counts->line_count += !use->line;
  use->line = line;
  return use;
}

/* DRAM delivers sectors in pairs. */
static void bring_into_l2(Footprint *footprint, LineUse *use, uint8_t sectors) {
  uint8_t missing = sectors & ~use->present,
          pairs = missing | (missing & 5) << 1 | (missing & 10) >> 1;
  footprint->read += __builtin_popcount(pairs & ~use->present);
  use->present |= pairs;
}

/* ---- Loads and stores ---- */

/* Returns whether the load has to wait for the line. Warps run side by side, so one that reads a
 * line at the same point as another waits with it. */
static bool load_line(SiteCounts *site, LineUse *use, uint8_t sectors, uint32_t warp,
                      uint32_t now) {
  uint8_t fresh = sectors & ~use->fetched;
  uint32_t distance = now > use->read_at ? now - use->read_at : use->read_at - now;
  uint32_t bits = distance ? 32 - __builtin_clz(distance) : 0;
  site->counts[N_LOADED_SECTORS] += __builtin_popcount(sectors);
  site->counts[N_REUSED + smaller(bits, REUSE_DISTANCES - 1)] +=
      __builtin_popcount(sectors & ~fresh);
  site->counts[N_FETCHED_SECTORS] += __builtin_popcount(fresh);
  site->counts[N_FETCHED_LINES] += fresh != 0;
  site->footprint.fetched += __builtin_popcount(fresh);
  bring_into_l2(&site->footprint, use, fresh);
  bool waits = fresh || (!distance && use->reader != warp);
  use->fetched |= sectors;
  use->read_at = now;
  use->reader = warp;
  return waits;
}

static void store_line(SiteCounts *site, LineUse *use, uint8_t sectors) {
  site->footprint.written += __builtin_popcount(sectors & ~use->written);
  use->written |= sectors;
  use->present |= sectors;
}

/* L1 has the banks of shared memory. It looks several lines up at once, takes a turn to fill one,
 * and moves a word for each lane in a turn. */
static double l1_wavefronts(const WarpAccess *request, uint32_t lines, double fills) {
  double banks = lines == 1 ? 1 : shared_cost(request).wavefronts;
  double words = (double)request->width / BANK_BYTES;
  return fmax(fmax(LEAST_GLOBAL_WAVEFRONTS, words),
              fmax(banks, ceil(lines / LINES_PER_WAVEFRONT) + fills));
}

static void count_global(BlockCounts *counts, SiteCounts *site, const WarpAccess *request,
                         Counts tallied) {
  Touched touched;
  find_touched(&touched, request);
  uint32_t now = request->is_store ? 0 : counts->warps[request->warp].loads++;
  double fetched_before = site->counts[N_FETCHED_LINES];
  bool waits = false;
  for (uint32_t i = 0; i < touched.count; i++) {
    LineUse *use = use_line(counts, site, touched.lines[i]);
    if (request->is_store)
      store_line(site, use, touched.sectors[i]);
    else
      waits |= load_line(site, use, touched.sectors[i], request->warp, now);
  }
  site->counts[N_WAVEFRONTS] +=
      l1_wavefronts(request, touched.count, site->counts[N_FETCHED_LINES] - fetched_before);
  site->counts[request->is_store ? N_STORED_LINES : N_LOADED_LINES] += touched.count;
  if (request->is_store) {
    site->counts[N_STORED_SECTORS] += (double)tallied.sectors;
    site->footprint.written_bytes += (double)tallied.bytes;
  } else {
    site->counts[N_GLOBAL_LOADS]++;
    site->counts[N_FAR_LOADS] += waits;
  }
}

SiteCounts *count_instruction(BlockCounts *counts, const WarpAccess *request) {
  SiteCounts *site = counts_of_site(counts, request->instruction);
  site->counts[N_REQUESTS]++;
  site->counts[N_REQUEST_THREADS] += __builtin_popcount(request->lanes);
  counts->warps[request->warp].instructions++;
  return site;
}

void count_request(BlockCounts *counts, const WarpAccess *request, size_t line, Counts tallied) {
  SiteCounts *site = count_instruction(counts, request);
  site->line = line;
  counts_add(&site->tallied, tallied);
  if (!request->is_shared) {
    count_global(counts, site, request, tallied);
    return;
  }
  site->counts[N_WAVEFRONTS] += (double)tallied.wavefronts;
  if (!request->is_store)
    site->counts[N_SHARED_LOAD_BYTES] += request->width * __builtin_popcount(request->lanes);
}

void count_update(BlockCounts *counts, SiteCounts *site, uint64_t address) {
  LineUse *use = use_line(counts, site, address / LINE_BYTES);
  uint8_t sector = 1U << address / SECTOR_BYTES % LINE_SECTORS;
  site->footprint.updated += !(use->written & sector);
  site->footprint.written_bytes += SECTOR_BYTES;
  bring_into_l2(&site->footprint, use, sector);
  store_line(site, use, sector);
}
