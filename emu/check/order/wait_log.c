#include "emu/check/order/wait_log.h"
#include "base/util.h"
#include "emu/memory/locks.h"

/* The host can be some thousands of tasks ahead of the one that races. Only the last few waits
 * before that task are examined, since an older one is hardly meant for it. */
enum { KEPT_CALLS = 1 << 13, EXAMINED_WAITS = 16 };

static SpinLock lock;
static WaitCall calls[KEPT_CALLS];
static uint64_t call_count;

void wait_log_add(WaitCall call) {
  spin_lock(&lock);
  calls[call_count++ % KEPT_CALLS] = call;
  spin_unlock(&lock);
}

static const WaitCall *call_at(uint64_t number) { return &calls[number % KEPT_CALLS]; }
static uint64_t oldest_call(void) { return call_count - smaller(call_count, KEPT_CALLS); }

static bool comes_after(const WaitCall *call, const TaskRecord *task) {
  return (int32_t)(call->serial - task->serial) >= 0;
}

/* The last recording of an event among the calls from `start` up to `end`. With `covered`, it has
 * to follow that task in its stream. */
static const WaitCall *last_record(const void *event, uint64_t start, uint64_t end,
                                   const TaskRecord *covered) {
  while (end-- > start) {
    const WaitCall *call = call_at(end);
    if (call->kind == CALL_RECORDS_EVENT && call->event == event &&
        (!covered || (call->queue == covered->queue && comes_after(call, covered))))
      return call;
  }
  return NULL;
}

/* `end` is the number of the first call after `second`. */
static WaitFlaw flaw_of_event_wait(uint64_t number, uint64_t end, const TaskRecord *first,
                                   const TaskRecord *second) {
  const WaitCall *wait = call_at(number),
                 *last = last_record(wait->event, oldest_call(), number, NULL),
                 *right = last_record(wait->event, oldest_call(), number, first),
                 *late = last_record(wait->event, number, end, first);
  if (!wait->by_host && wait->queue != second->queue)
    return right && right == last && wait->queue == first->queue
               ? (WaitFlaw){FLAW_WRONG_WAITER, wait->site, right->site, NULL}
               : (WaitFlaw){0};
  /* In a loop, an earlier round's wait is also followed by this round's record. */
  if (late && (!wait->was_recorded || comes_after(wait, first)))
    return (WaitFlaw){FLAW_WAITS_EARLY, wait->site, late->site, NULL};
  if (!comes_after(wait, first)) return (WaitFlaw){0};
  if (!wait->was_recorded) return (WaitFlaw){FLAW_NEVER_RECORDED, wait->site, NULL, NULL};
  if (!last || last == right) return (WaitFlaw){0};
  if (right) return (WaitFlaw){FLAW_RECORDED_AGAIN, wait->site, right->site, last->site};
  if (last->queue == first->queue)
    return (WaitFlaw){FLAW_RECORDED_EARLY, wait->site, last->site, NULL};
  if (!wait->by_host && last->queue == wait->queue)
    return (WaitFlaw){FLAW_RECORDED_BY_WAITER, wait->site, last->site, NULL};
  return (WaitFlaw){0};
}

WaitFlaw wait_log_find_flaw(const TaskRecord *first, const TaskRecord *second) {
  WaitFlaw flaw = {0};
  spin_lock(&lock);
  uint64_t end = call_count;
  while (end > oldest_call() && comes_after(call_at(end - 1), second)) end--;
  unsigned examined = 0;
  for (uint64_t number = end;
       !flaw.kind && examined < EXAMINED_WAITS && number-- > oldest_call();) {
    const WaitCall *call = call_at(number);
    examined += call->kind != CALL_RECORDS_EVENT;
    if (call->kind == CALL_AWAITS_EVENT)
      flaw = flaw_of_event_wait(number, end, first, second);
    else if (call->kind == CALL_AWAITS_STREAM && call->queue != first->queue &&
             second->kind == TASK_HOST && comes_after(call, first))
      flaw = (WaitFlaw){FLAW_OTHER_STREAM, call->site, NULL, NULL};
  }
  spin_unlock(&lock);
  return flaw;
}
