/* trace.h: the atomics of one run, as a partial order.
 *
 * Two atomics conflict if they access the same word and do not commute. One precedes another if a
 * chain of conflicts and of happens-before leads there. Runs with the same partial order are the
 * same to every thread, so a search needs only one of them. */
#ifndef CUEMU_VERIFY_TRACE_H
#define CUEMU_VERIFY_TRACE_H
#include "base/formats/atomic_log.h"
#include <glib.h>

typedef struct {
  LoggedAtomic atomic;
  uint64_t name; /* its thread, and how many atomics that has made before; the same in every run */
  uint64_t id;   /* its name, and the names of the earlier atomics that it conflicts with */
  AtomicSet forced;    /* what precedes it by way of something that happens before it */
  AtomicSet preceding; /* all that precedes it */
} Event;

typedef struct {
  Event *events; /* without the futile ones */
  size_t count;
  bool had_futile;    /* if so, the sets are not valid, since a futile try can add order */
  bool mixes_sizes;   /* some atomics overlap only in part */
  bool may_be_weak;   /* weak memory may allow a run that is no interleaving */
  uint64_t signature; /* the same for runs with the same partial order */
} Trace;

/* `list` is from a report. NULL if it is damaged. Updates at the sites in `awaited` commute with
 * nothing. This adds the sites of the updates to any word that a thread waits for. */
Trace *trace_new(const json_t *list, GHashTable *awaited);
void trace_free(Trace *trace);

bool events_conflict(const Event *a, const Event *b);
/* What the event's `id` is if just these events of the trace come before it. */
uint64_t trace_id_after(const Trace *trace, const AtomicSet *earlier, const Event *event);

#endif
