/* finding.h: what the checks found, as data.
 *
 * Findings of one kind at the same lines about the same variable are one finding with a count. It
 * describes the occurrence in the earliest launch, block and thread, so that reports repeat. */
#ifndef CUEMU_FINDING_H
#define CUEMU_FINDING_H
#include "base/kinds.h"
#include "base/util.h"
#include "emu/report/place.h"
#include <jansson.h>

enum { MAX_PLACES = 8 };

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING } Severity;

typedef struct {
  FindingKind kind;
  Severity severity;
  char *message;
  const char *help;
  const char *kernel, *variable;
  uint64_t count;
  bool suppressed, is_in_journal;
  uint64_t printed_count; /* its count when it was printed; 0 until then */
  unsigned place_count, key_places;
  Place places[MAX_PLACES];
} Finding;

/* Counts an occurrence. Returns the finding if it is for the caller to describe, who fills in its
 * texts and then calls finding_close. `second` and `variable` may be NULL. */
Finding *finding_open(FindingKind kind, Severity severity, Place first, const Place *second,
                      const char *variable);
Place *finding_add_note(Finding *finding, Place place, const char *note);
void finding_close(Finding *finding);
/* For emu/check/faults/repeats.c. What this thread's last finding_open counted, or NULL. */
Finding *finding_last_counted(void);
void finding_add_occurrences(Finding *finding, uint64_t count);

json_t *finding_as_json(const Finding *finding);

/* The lock is recursive. */
void findings_lock(void);
void findings_unlock(void);
/* With the findings locked: those to be reported, sorted, in an array that the caller frees. */
Finding **findings_list(size_t *count, size_t *suppressed);
/* Nothing is counted after this. */
void findings_finish(void);
/* In a forked child, whose other threads are gone with whatever they held. */
void findings_forget(void);

#endif
