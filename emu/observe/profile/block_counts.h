/* block_counts.h: the Activity of one block, from its warps' requests and the outcomes of their
 * branches.
 *
 * Counts are kept by site until the block ends. A thread's visits to a site are logged only up to a
 * limit, so each site's counts are then scaled up by how often it was visited in all. */
#ifndef CUEMU_OBSERVE_PROFILE_BLOCK_COUNTS_H
#define CUEMU_OBSERVE_PROFILE_BLOCK_COUNTS_H
#include "emu/observe/banks/bank_tally.h"
#include "emu/observe/timing/activity.h"

typedef struct {
  uint32_t site;
  const CuemuWork *work; /* of an outcome; NULL for an access */
  double warps, threads; /* that have passed an outcome */
  double counts[N_COUNTS];
  Footprint footprint; /* in the allocation that it used last */
  uint64_t allocation_size;
  size_t line;               /* its index in the tally of --banks */
  Counts tallied;            /* its part of that line's counts */
  uint64_t shared_words[16]; /* a bit for each that an atomic has used, modulo their number */
} SiteCounts;

/* What a block has done to one line of global memory. */
typedef struct {
  uint64_t line;
  uint32_t read_at; /* the number of the load that last read it, among those of its warp */
  uint8_t reader;   /* that warp */
  uint8_t fetched, present, written; /* a bit for each sector */
} LineUse;

typedef struct {
  float cycles, waits, instructions; /* since the last barrier */
  uint32_t loads;
  uint32_t last_outcome, last_lanes; /* a site, and the lanes that have taken that branch so far */
  bool has_diverged;
} WarpProgress;

/* It starts as zeros, and serves many blocks. */
typedef struct {
  const Block *block;
  Activity activity;
  ARRAY_OF(SiteCounts) sites;
  ARRAY_OF(uint32_t) places; /* by site: one more than its index in `sites`, or 0 */
  WarpProgress warps[MAX_WARPS];
  LineUse *lines; /* a hash table */
  size_t line_count, line_capacity;
} BlockCounts;

/* block_counts.c */
void counts_begin(BlockCounts *counts, const Block *block);
SiteCounts *counts_of_site(BlockCounts *counts, uint32_t site);
void count_outcome(BlockCounts *counts, uint32_t site, uint32_t warp, uint32_t lanes);
void count_barrier(BlockCounts *counts);
/* Completes `counts->activity` and the tally. Returns whether some site's counts were scaled up. */
bool counts_end(BlockCounts *counts, const RequestLog *log, uint32_t most_visits, Tally *tally);
void counts_free(BlockCounts *counts);

/* traffic.c. `tallied` is what the request has added to that line of the block's tally. */
void count_request(BlockCounts *counts, const WarpAccess *request, size_t line, Counts tallied);
/* Counts the request as an instruction only. */
SiteCounts *count_instruction(BlockCounts *counts, const WarpAccess *request);
/* An atomic reads and writes the sector at this address. */
void count_update(BlockCounts *counts, SiteCounts *site, uint64_t address);

/* serialised.c: for an atomic, or a load from constant memory. */
void count_serialised(BlockCounts *counts, const WarpAccess *request);

#endif
