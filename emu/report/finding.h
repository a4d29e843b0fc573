/* finding.h: what the checks found, as data.
 *
 * Findings of one kind at the same lines about the same variable are one finding with a count. It
 * describes the occurrence in the earliest launch, block and thread, so that reports repeat. */
#ifndef CUEMU_FINDING_H
#define CUEMU_FINDING_H
#include "base/kinds.h"
#include "base/util.h"
#include "emu/report/cause.h"
#include "emu/report/place.h"
#include <jansson.h>

enum { MAX_PLACES = 8 };

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING } Severity;

/* Where the two accesses of a race within a block stand in the program, counted from the barrier
 * before them. A new barrier anywhere from just after `from` up to `to` orders them. */
typedef struct {
  uint32_t barrier;       /* its site; 0 for the start of the kernel */
  uint32_t from, to;      /* both 0 if they are unknown */
  uint32_t bare_loop;     /* the site of a loop around both that has no barrier; else 0 */
  bool is_between_rounds; /* a barrier at the end of that loop's rounds is the advice */
  bool outlasts_barriers; /* two threads make one store to one element */
} RaceSpan;

/* The same for two tasks, by their queues and serials. A wait right after the task `from` orders
 * them. */
typedef struct {
  uint32_t first_queue, second_queue;
  uint32_t from, to; /* both 0 if no wait is missing */
} WaitSpan;

/* What has to be repaired, such as the line that frees some memory. Findings that name the same are
 * one mistake. The pointers are only compared. */
typedef struct {
  const void *what; /* NULL if it is unknown */
  uintptr_t detail;
} Mistake;

typedef struct Finding {
  FindingKind kind;
  Severity severity;
  char *message;
  const char *help; /* a literal, or `advice` */
  char *advice;
  Cause cause;
  char *explanation; /* the cause in the program's own names and numbers, without the repair */
  json_t *evidence;  /* those numbers, for `cuemu fix`; or NULL */
  RaceSpan span;
  WaitSpan wait;
  Mistake mistake;
  const Region *memory;          /* that it is about, or NULL; only compared */
  size_t number;                 /* how many findings were first seen before it */
  const struct Finding *follows; /* see consequences.h */
  unsigned rank;                 /* of the occurrence that it describes */
  const char *kernel, *variable;
  uint64_t count;
  bool suppressed, is_in_journal;
  uint64_t printed_count; /* its count when it was printed; 0 until then */
  uint64_t taken_count;   /* the same for report_take_findings */
  unsigned place_count, key_places;
  Place places[MAX_PLACES];
} Finding;

/* Counts an occurrence. Returns the finding if it is for the caller to describe, who fills in its
 * texts and then calls finding_close. `second` and `variable` may be NULL. */
Finding *finding_open(FindingKind kind, Severity severity, Place first, const Place *second,
                      const char *variable);
/* The same where some occurrences tell more than others. One of the highest rank is described. */
Finding *finding_open_ranked(FindingKind kind, Severity severity, Place first, const Place *second,
                             const char *variable, unsigned rank);
/* Only where the run gives evidence for the cause. */
void finding_explain(Finding *finding, Cause cause, const char *format, ...) PRINTF_LIKE(3);
/* Sets `help` to a text that depends on the occurrence. */
void finding_advise(Finding *finding, const char *format, ...) PRINTF_LIKE(2);
Place *finding_add_note(Finding *finding, Place place, const char *note);
void finding_close(Finding *finding);
/* For emu/check/faults/repeats.c. What this thread's last finding_open counted, or NULL. */
Finding *finding_last_counted(void);
void finding_add_occurrences(Finding *finding, uint64_t count);

/* What a report gives for so many occurrences of the finding. */
uint64_t finding_shown_count(const Finding *finding, uint64_t count);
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
