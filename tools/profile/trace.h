/* trace.h: a run as a list of events on the modelled timeline, for nsys and nvprof.
 *
 * Every event is a JSON object with a "type", a "process", a "start_ns" and a "time_ns":
 *   "api"     a call, with its "name", "thread" and number, which is "correlation"
 *   "kernel"  a launch, with its "name", shape and resources, "stream" and "correlation"
 *   "memory"  a copy or a memset, with its "kind", "bytes", "stream" and "correlation"; it is
 * "unified" if it moved pages of managed memory "faults"  a "count" of page faults, whose "kind" is
 * "cpu" or "gpu" "range"   an NVTX range, with its "name", "domain", "style" and "thread" */
#ifndef CUEMU_PROFILE_TRACE_H
#define CUEMU_PROFILE_TRACE_H
#include "tools/profile/profile.h"

/* The device's name in tables, which also says what its figures are. */
#define MODELLED_DEVICE "Modelled H100"
#define TRACE_MODELLED                                                                             \
  "Times, rates and page faults are modelled for an H100, not measured. Only the time between "    \
  "CUDA calls is this computer's."

/* The events of all processes, by their start. It takes them from the report, and changes them. */
json_t *trace_of(json_t *report);
/* `types` is separated by "|". */
bool event_is(const json_t *event, const char *types);
/* Whether it is a migration or a fault of managed memory. */
bool event_is_unified(const json_t *event);
json_t *trace_select(const json_t *trace, const char *types);
/* NULL for an event that is no copy. Else such as "Pageable" or "Device". */
const char *event_memory(const json_t *event, bool is_source);

/* Prints what has to be said of a run's figures to standard error, with `prefix` on each line. */
void trace_label(const json_t *report, const char *prefix);

/* The events of one name, and the statistics of one of their members. */
typedef struct {
  char *name;
  const json_t *first;
  GArray *values; /* sorted */
  double count, total, mean, median, least, greatest, deviation;
} Summary;

typedef char *EventName(const json_t *event);
/* An array of Summary, with the greatest total first. */
GArray *trace_summarise(const json_t *events, EventName *name, const char *member);
/* The sum of a member over the events that have it. */
double trace_total(const json_t *events, const char *member);

#endif
