/* wait_log.h: the program's latest calls that record events and wait, in the order it made them.
 *
 * They order nothing here. They only show why a wait that the program does have misses a task. */
#ifndef CUEMU_CHECK_ORDER_WAIT_LOG_H
#define CUEMU_CHECK_ORDER_WAIT_LOG_H
#include "emu/report/task_record.h"

typedef enum { CALL_RECORDS_EVENT, CALL_AWAITS_EVENT, CALL_AWAITS_STREAM } WaitCallKind;

typedef struct {
  WaitCallKind kind;
  bool by_host;    /* the host waits, and not a stream */
  uint32_t queue;  /* of the stream that the call was given, if any */
  uint32_t serial; /* of the last task that was submitted before it */
  const void *event;
  bool was_recorded; /* of an awaited event: at any time before */
  const CuemuSite *site;
} WaitCall;

typedef enum {
  FLAW_UNKNOWN,
  FLAW_NEVER_RECORDED,     /* the awaited event has not been recorded yet */
  FLAW_RECORDED_EARLY,     /* before the task */
  FLAW_RECORDED_AGAIN,     /* after the task, but then once more in another stream */
  FLAW_RECORDED_BY_WAITER, /* in the stream that then waits for it */
  FLAW_WAITS_EARLY,        /* before the event is recorded after the task */
  FLAW_WRONG_WAITER,       /* the task's own stream waits for the event */
  FLAW_OTHER_STREAM        /* the host waits, but for another stream */
} FlawKind;

typedef struct {
  FlawKind kind;
  const CuemuSite *wait, *record, *later_record;
} WaitFlaw;

void wait_log_add(WaitCall call);
/* Why the waits before `second` do not put it after `first`, which was submitted earlier. */
WaitFlaw wait_log_find_flaw(const TaskRecord *first, const TaskRecord *second);

#endif
