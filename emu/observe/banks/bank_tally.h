/* bank_tally.h: the counts of --banks for a block, a launch or a kernel, and how they are shown. */
#ifndef CUEMU_BANK_TALLY_H
#define CUEMU_BANK_TALLY_H
#include "emu/observe/banks/bank_model.h"
#include "base/array.h"
#include <jansson.h>

typedef enum { SHARED_LOADS, SHARED_STORES, GLOBAL_LOADS, GLOBAL_STORES, TRAFFIC_KINDS } Traffic;
static inline bool is_shared_traffic(Traffic traffic) { return traffic < GLOBAL_LOADS; }

typedef struct {
  uint64_t requests;
  uint64_t wavefronts, conflicts; /* shared */
  uint64_t sectors;               /* global */
  uint64_t bytes;
} Counts;

static inline void counts_add(Counts *sum, Counts more) {
  sum->requests += more.requests;
  sum->wavefronts += more.wavefronts;
  sum->conflicts += more.conflicts;
  sum->sectors += more.sectors;
  sum->bytes += more.bytes;
}

/* The request with the most conflicts; the earliest block's and warp's among equals. */
typedef struct {
  SharedCost cost;
  uint64_t block_rank;
  CuemuDim block;
  uint32_t warp, lanes, width;
  uint32_t offsets[WARP_SIZE]; /* in the segment */
} WorstRequest;

/* One kind of traffic between one line and one array. */
typedef struct {
  const CuemuSite *site;
  const char *variable; /* "" if it has no name */
  Traffic traffic;
  Counts counts;
  WorstRequest worst;
} LineTally;

/* An array's requests are tried again with each of 1 << i elements added to every row. */
enum { PADDINGS = 5 };

typedef struct {
  const CuemuVariable *array;
  uint32_t row, element_size; /* a flat array is cut into rows as wide as the banks */
  uint64_t conflicts, padded_conflicts[PADDINGS];
  bool unfit[PADDINGS];
} PaddingTrial;

/* Zero is empty. */
typedef struct {
  ARRAY_OF(LineTally) lines;
  ARRAY_OF(PaddingTrial) trials; /* from the first block of each launch */
  bool approximate;
} Tally;

/* What one request has added, and the index of the line that it was added to. */
typedef struct {
  size_t line;
  Counts counts;
} Tallied;

/* For the tally of one block. */
Tallied tally_request(Tally *tally, KnownCosts *known, const Block *block,
                      const WarpAccess *request);
void tally_merge(Tally *tally, const Tally *other);
/* From the counts of some blocks to an estimate for all. */
void tally_scale(Tally *tally, uint64_t all, uint64_t counted);
void tally_sort(Tally *tally);
void tally_clear(Tally *tally);
Counts tally_total(const Tally *tally, Traffic traffic);
/* The least padding, in elements, that leaves the fewest conflicts; 0 if none helps. */
uint32_t best_padding(const PaddingTrial *trial, uint64_t *conflicts_left);

typedef struct {
  Launch launch;
  uint64_t number;
  uint64_t counted_blocks;
  bool is_finished;
  bool has_scaled_rounds; /* of long loops */
  bool lends_counts;
  bool borrows_counts; /* from the launch numbered `lender`, which it repeats */
  uint64_t lender;
  Tally tally;
  struct Sums *sums;       /* while it runs, and afterwards if it lends its counts */
  struct Profile *profile; /* under --counters; NULL if it has none */
} LaunchTally;

static inline uint64_t launch_blocks(const LaunchTally *launch) {
  return dim_volume(launch->launch.grid_dim);
}
static inline bool is_sampled(const LaunchTally *launch) {
  return launch->is_finished &&
         (launch->counted_blocks < launch_blocks(launch) || launch->has_scaled_rounds);
}

/* bank_json.c and bank_text.c */
json_t *launch_tally_json(const LaunchTally *launch);
void launch_tallies_print(const LaunchTally *launches, size_t count, FILE *out);

#endif
