/* unwritten.h: why a thread read memory that nothing had written. */
#ifndef CUEMU_CHECK_CAUSES_UNWRITTEN_H
#define CUEMU_CHECK_CAUSES_UNWRITTEN_H
#include "emu/report/finding.h"

typedef struct {
  const CuemuSite *site;
  const char *element;
  bool is_shared;
  bool follows_atomic; /* an atomic had updated the garbage */
  /* Of global memory: its number of elements, if just that many bytes were written; else 0. */
  uint64_t count_as_bytes;
  /* The rest is known only for a shared array whose block is still running; else it is zero. */
  const CuemuModule *module;
  uint64_t written, length; /* in elements */
  uint32_t threads;
} UnwrittenRead;

/* Sets the cause and its help, if there is evidence for one. */
void explain_unwritten(Finding *finding, const UnwrittenRead *read);

#endif
