/* combiner.h: from a warp's requests as they are written, to those that optimised code makes.
 *
 * nvcc and ptxas keep a value that was loaded or stored in a register, drop a store that is soon
 * overwritten, and merge neighbouring words into a wider access. They do so only where they can
 * prove it, which each site's CuemuCombining tells; the addresses of the run tell the rest. */
#ifndef CUEMU_COMBINER_H
#define CUEMU_COMBINER_H
#include "emu/observe/banks/requests.h"

/* One for each warp. It starts as zeros with a sink. */
typedef struct {
  RequestSink *sink;
  void *context;
  struct Held *held; /* a ring of the latest requests */
  uint32_t first, end, capacity;
  uint64_t jumps;
  uint32_t turns[2]; /* global and shared: changes between loading and storing */
  bool stores[2];
} Combiner;

/* `path` tells the calls that the instruction is in. */
void combiner_add(Combiner *combiner, const WarpAccess *request, const CuemuSite *site,
                  uint32_t path);
void combiner_jump(Combiner *combiner, uint32_t site);
/* Hands over all requests, and frees its memory. */
void combiner_flush(Combiner *combiner);

#endif
