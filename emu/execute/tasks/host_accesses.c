/* Which task an access by the host's own code belongs to. */
#include "base/run_options.h"
#include "emu/check/host.h"
#include "emu/execute/tasks/queue.h"
#include "emu/execute/tasks/steering.h"
#include "emu/memory/residence.h"
#include "emu/memory/segment.h"
#include "emu/report/doubts.h"
#include <stdlib.h>
#include <string.h>

/* One thread's own code, since it last synchronised or any thread submitted work. */
typedef struct {
  Task task;
  uint64_t round, view_version; /* when the task began */
  uint64_t caught_up_at; /* how many submissions there were when it had waited for them all */
} Interval;

static pthread_key_t frees_interval;
static _Thread_local Interval *own_interval;

static void free_interval(void *interval) {
  task_clear_order(&((Interval *)interval)->task);
  free(interval);
  own_interval = NULL;
}

static void create_key(void) { pthread_key_create(&frees_interval, free_interval); }

static Interval *interval_of_thread(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (own_interval) return own_interval;
  pthread_once(&once, create_key);
  pthread_setspecific(frees_interval, own_interval = emu_alloc(sizeof(Interval)));
  return own_interval;
}

static bool has_waited_for_all(void) {
  Frontier seen = {0};
  bool has_waited = host_knows(&seen);
  for (uint32_t slot = 1; slot < queues.count; slot++)
    has_waited &= queue_is_within(queues.all[slot], &seen);
  frontier_clear(&seen);
  return has_waited;
}

/* Whether nothing can race with the thread's accesses. While another host thread runs, that may yet
 * submit work which does. */
static bool is_alone(const Interval *interval) {
  return interval->caught_up_at == queues.submissions && !host_threads_are_running();
}

/* Needs the queues locked. Returns NULL if the access needs no stamp. */
static Task *current_interval(Interval *interval) {
  Task *task = &interval->task;
  bool is_current = task->started && interval->round == queues.interval_round &&
                    interval->view_version == host_view_version();
  if (!is_current && interval->caught_up_at != queues.submissions && has_waited_for_all())
    interval->caught_up_at = queues.submissions;
  if (is_alone(interval)) return NULL;
  if (is_current) return task;
  task_clear_order(task);
  *task = (Task){.record = {.kind = TASK_HOST}};
  queues_enroll(queues_host(), task);
  queues_begin(task);
  interval->round = queues.interval_round;
  interval->view_version = host_view_version();
  return task;
}

/* Poison for a refused access to read, and room for it to write. */
static void *harmless_place(uint64_t size) {
  static _Thread_local char *scratch;
  static _Thread_local uint64_t capacity;
  /* An old one stays, since the same copy may still be reading it. */
  if (!scratch || size + CUEMU_MAX_ACCESS > capacity)
    scratch = emu_alloc(capacity = 2 * (size + CUEMU_MAX_ACCESS));
  char *aligned = scratch + -(uintptr_t)scratch % CUEMU_MAX_ACCESS;
  for (uint64_t at = 0; at < size; at += 4)
    memcpy(aligned + at, &(uint32_t){POISON}, smaller(4, size - at));
  return aligned;
}

void *cuemu_host_access(void *address, uint64_t size, CuemuSite *site) {
  Object object;
  uint64_t watched = size;
  HostVerdict verdict = check_host_bounds(address, &watched, site, &object);
  if (verdict != HOST_ALLOWED) return verdict == HOST_REFUSED ? harmless_place(size) : address;
  if (emu_options.timeline) residence_host_touches(object.region, address, watched);
  if (current_task) {
    check_host_access(&current_task->order, &object, address, watched, site);
    return address;
  }
  Interval *interval = interval_of_thread();
  if (is_alone(interval)) return address;
  if (steering.holds_host && steering.holds_host(site)) tasks_let_device_catch_up();
  bool polls = site->flags & SITE_VOLATILE || site->access >= ACCESS_ATOMIC_READ;
  /* A kernel's flag may tell this thread what another has submitted. */
  if (polls) host_threads_meet();
  pthread_mutex_lock(&queues.lock);
  Task *task = current_interval(interval);
  if (task) check_host_access(&task->order, &object, address, watched, site);
  pthread_mutex_unlock(&queues.lock);
  if (task && polls) doubt_note(DOUBT_HOST_POLLS);
  if (task && polls) tasks_host_is_polling();
  return address;
}
