/* finding.h: what the checks found, as data.
 *
 * Findings of one kind at the same lines about the same variable are one finding with a count. It
 * describes the occurrence in the earliest launch, block and thread, so that reports repeat. */
#ifndef CUEMU_FINDING_H
#define CUEMU_FINDING_H
#include "base/kinds.h"
#include "emu/memory/object.h"
#include <jansson.h>

enum { MAX_PLACES = 8, MAX_FRAMES = 12 };

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING } Severity;

/* Somebody at some line. */
typedef struct {
  const CuemuSite *frames[MAX_FRAMES]; /* the user's own calls, innermost first */
  uint32_t frame_count;
  const char *access; /* "read", "write", "atomic", "barrier" and so on */
  const char *task;   /* the kernel or API call; NULL for the host's own code */
  uint32_t serial;    /* of the task */
  bool has_thread;
  CuemuDim block, thread;
  char *label; /* stands beside the caret */
  char *note;  /* the headline of every place but the first */
} Place;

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

/* With the calls that the thread is in. */
Place place_of_thread(const Block *block, const Thread *thread, uint32_t site, const char *access);
/* `block` and `thread` are ranks. Only inlined calls are known. */
Place place_in_launch(const TaskRecord *launch, uint64_t block, uint32_t thread, uint32_t site,
                      const char *access);
/* `site` may be NULL. `task` is NULL for the host's own code. */
Place place_on_host(const CuemuSite *site, const TaskRecord *task, const char *access);

/* Never NULL: an unknown place has line 0. */
const CuemuSite *place_site(const Place *place);
bool place_same_line(const Place *a, const Place *b);
/* "thread (1,0,0) of block (0,0,0)", "cudaMemcpyAsync" or "the host". */
Phrase place_who(const Place *place);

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
