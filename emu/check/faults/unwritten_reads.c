#include "emu/check/faults/unwritten_reads.h"
#include "base/formats/report_format.h"

typedef struct {
  const CuemuSite *site;
  const Region *region;
  uint64_t uses;
} ReadTally;

_Thread_local uint32_t unwritten_reads_launch;
static _Thread_local uint32_t tallied_launch;
static _Thread_local ReadTally tallies[32];
static _Thread_local uint32_t tally_count;

static ReadTally *tally_of(const CuemuSite *site, const Region *region) {
  for (ReadTally *tally = tallies; tally < tallies + tally_count; tally++)
    if (tally->site == site && tally->region == region) return tally;
  return NULL;
}

void unwritten_read_was_used(uint32_t launch, const CuemuSite *site, const Region *region) {
  if (launch != tallied_launch) unwritten_reads_launch = tally_count = 0;
  tallied_launch = launch;
  ReadTally *tally = tally_of(site, region);
  if (!tally && tally_count == COUNT_OF(tallies)) return;
  if (!tally) *(tally = &tallies[tally_count++]) = (ReadTally){site, region, 0};
  if (++tally->uses >= MOST_COUNTED_UNWRITTEN) unwritten_reads_launch = launch;
}

bool unwritten_read_is_known(const CuemuSite *site, const Region *region) {
  const ReadTally *tally = tally_of(site, region);
  return tally && tally->uses >= MOST_COUNTED_UNWRITTEN;
}
