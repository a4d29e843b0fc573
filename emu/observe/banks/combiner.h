/* combiner.h: from a warp's requests as they are written, to those that optimised code makes.
 *
 * nvcc and ptxas keep a value that was loaded or stored in a register, drop a store that is soon
 * overwritten, and merge neighbouring words into a wider access. They do so only where they can
 * prove it, which each site's CuemuCombining tells; the addresses of the run tell the rest. */
#ifndef CUEMU_COMBINER_H
#define CUEMU_COMBINER_H
#include "emu/observe/banks/requests.h"

enum { MOST_HELD = 128, ADDRESS_BUCKETS = 64 };
typedef __uint128_t HeldSet;

/* One for each warp. It starts as zeros with a sink. */
typedef struct {
  RequestSink *sink;
  void *context;
  bool tells_repeats; /* see WarpAccess */
  struct Held *held;  /* a ring of the latest requests, with one more place for the next */
  uint64_t first, end;
  uint32_t capacity;
  /* Sets of those requests, by their number modulo MOST_HELD, which keep searches short. */
  HeldSet unforgotten, unneeded_stores;
  HeldSet by_address[ADDRESS_BUCKETS];
  uint64_t jumps;
  uint32_t turns[2]; /* global and shared: changes between loading and storing */
  bool stores[2];
} Combiner;

/* Write the next request here, and then add it. `path` tells the calls that it is in. */
WarpAccess *combiner_room(Combiner *combiner);
void combiner_add(Combiner *combiner, const CuemuSite *site, uint32_t path);
void combiner_jump(Combiner *combiner, uint32_t site);
/* Hands over all requests. */
void combiner_flush(Combiner *combiner);
void combiner_free(Combiner *combiner);

#endif
