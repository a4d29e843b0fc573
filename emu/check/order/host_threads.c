#include "emu/check/order/host_threads.h"
#include "abi/host_sync.h"
#include "base/run_options.h"
#include "base/util.h"
#include "emu/report/doubts.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
  Frontier finished;  /* by queue */
  Frontier submitted; /* by host thread */
} View;

/* A channel holds the views that threads have released into it. Each mutex, atomic and the like
 * has its own, until there are thousands of them. */
typedef enum {
  NO_CHANNEL,
  UNSEEN,     /* from code that reports nothing; every acquire includes it */
  EVERYTHING, /* what any thread knows */
  COMMON,     /* what every thread knows */
  CREATION,
  REGION_START,
  REGION_END,
  /* Two, used in turn, so that a thread which is slow to leave one barrier learns nothing from a
   * thread that has reached the next. */
  BARRIER,
  FIRST_ADDRESS = BARRIER + 2,
  CHANNELS = 4096
} Channel;

enum { THREAD_SLOTS = 64, RECENT_CHANNELS = 16 };
/* The phase is 0 or 1 for the next barrier, unless the thread may be out of step with its team. */
enum { PHASE_UNKNOWN = 2 };
/* A token holds the channel to go back to, the phase above that, and these bits. */
enum { TOKEN_PHASE = 12, ENDS_REGION = 1 << 14, ENDS_FORK = 1 << 15, IS_TOKEN = 1 << 16 };

/* An acquire or a release that need not be repeated while `changes` stays the same. */
typedef struct {
  Channel channel;
  uint64_t changes;
} Recent;

typedef struct {
  View view;
  Frontier inherited;
  uint64_t version;
  /* The call that the thread is inside. It may synchronise on this channel at any moment. */
  Channel inside;
  uint32_t phase, slot;
  bool has_slot, is_counted;
  Recent acquired[RECENT_CHANNELS], released[RECENT_CHANNELS];
} HostThread;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t ends_thread;
static View channels[CHANNELS];
static Frontier device_work;  /* the submissions that are not intervals of host code */
static atomic_ullong changes; /* counts the changes of all views and channels */
static atomic_ullong last_submission, last_incomplete, met_at;
static atomic_bool has_threads;   /* until then, nothing is acquired or released */
static atomic_int active_threads; /* started where cuemu could see it, and still running */
static _Thread_local HostThread *own;
/* A signal handler, or the program's own malloc, may come back here. */
static _Thread_local volatile bool is_locked;

static void take_lock(void) {
  is_locked = true;
  pthread_mutex_lock(&lock);
}

static void drop_lock(void) {
  pthread_mutex_unlock(&lock);
  is_locked = false;
}

static bool covers_above(const Frontier *frontier, const Frontier *other, uint64_t floor) {
  return clock_covers(frontier->positions, other->positions, floor);
}

static bool merge(View *view, const View *other) {
  if (frontier_covers(&view->finished, &other->finished) &&
      frontier_covers(&view->submitted, &other->submitted))
    return false;
  frontier_join(&view->finished, &other->finished);
  frontier_join(&view->submitted, &other->submitted);
  changes++;
  return true;
}

/* An address keeps the first free channel that it finds near its hash, since two that shared one
 * would pass on each other's order. Only where none is free does it share the first. */
static Channel channel_of(const void *address) {
  enum { COUNT = CHANNELS - FIRST_ADDRESS, PROBES = 8 };
  static atomic_uintptr_t owners[COUNT];
  uint64_t first = mix_bits((uintptr_t)address) % COUNT;
  for (uint64_t at = first; at < first + PROBES; at++) {
    uintptr_t owner = owners[at % COUNT];
    if (!owner) atomic_compare_exchange_strong(&owners[at % COUNT], &owner, (uintptr_t)address);
    if (!owner || owner == (uintptr_t)address) return FIRST_ADDRESS + at % COUNT;
  }
  return FIRST_ADDRESS + first;
}

static bool is_needless(const Recent *recent, Channel channel) {
  return !channel || !has_threads || (recent->channel == channel && recent->changes == changes);
}

static void acquire(HostThread *thread, Channel channel) {
  Recent *recent = &thread->acquired[channel % RECENT_CHANNELS];
  if (is_needless(recent, channel)) return;
  take_lock();
  thread->version += merge(&thread->view, &channels[channel == UNSEEN ? EVERYTHING : channel]);
  if (channel != COMMON) thread->version += merge(&thread->view, &channels[UNSEEN]);
  *recent = (Recent){channel, changes};
  drop_lock();
}

static void release(HostThread *thread, Channel channel) {
  Recent *recent = &thread->released[channel % RECENT_CHANNELS];
  if (is_needless(recent, channel)) return;
  take_lock();
  merge(&channels[channel], &thread->view);
  *recent = (Recent){channel, changes};
  drop_lock();
}

/* The thread's accesses from here on were not released, so they need an interval of their own. */
static void signal_on(HostThread *thread, Channel channel) {
  acquire(thread, thread->inside);
  release(thread, channel);
  thread->version += has_threads;
}

static void end_thread(void *state) {
  HostThread *thread = state;
  /* A join names the thread by this value. */
  release(thread, channel_of((const void *)pthread_self()));
  if (thread->is_counted && active_threads > 0) active_threads--;
  own = NULL;
  frontier_clear(&thread->view.finished);
  frontier_clear(&thread->view.submitted);
  frontier_clear(&thread->inherited);
  free(thread);
}

/* Needs the lock. This makes up for the releases that were left out so far. */
static void begin_tracking(void) {
  doubt_note(DOUBT_HOST_THREADS);
  if (!atomic_exchange(&has_threads, true)) merge(&channels[UNSEEN], &channels[EVERYTHING]);
}

static HostThread *new_thread(void) {
  static bool is_first = true;
  take_lock();
  if (is_first) {
    pthread_key_create(&ends_thread, end_thread);
    pthread_atfork(take_lock, drop_lock, drop_lock);
  } else {
    begin_tracking();
  }
  is_first = false;
  own = emu_alloc(sizeof *own);
  own->inside = UNSEEN;
  pthread_setspecific(ends_thread, own);
  drop_lock();
  return own;
}

static HostThread *this_thread(void) { return own ? own : new_thread(); }

/* ---- What compiled code reports ---- */

static void inherit(HostThread *thread, Channel channel) {
  thread->inside = NO_CHANNEL;
  acquire(thread, channel);
  frontier_join(&thread->inherited, &thread->view.submitted);
}

static void start_thread(void) {
  if (own) return; /* the function was called like any other */
  HostThread *thread = new_thread();
  thread->is_counted = true;
  inherit(thread, CREATION);
}

static uint32_t start_region(HostThread *thread) {
  thread->phase = 0;
  inherit(thread, REGION_START);
  return ENDS_REGION;
}

static uint32_t call_on(HostThread *thread, Channel channel) {
  if (thread->inside == UNSEEN) channel = UNSEEN;
  signal_on(thread, channel);
  thread->inside = channel;
  return 0;
}

static void expect_threads(void) {
  take_lock();
  begin_tracking();
  drop_lock();
  active_threads++;
}

static uint32_t fork_region(HostThread *thread) {
  expect_threads();
  signal_on(thread, REGION_START);
  return call_on(thread, REGION_END) | ENDS_FORK;
}

static Channel next_barrier(HostThread *thread) {
  return thread->phase == PHASE_UNKNOWN ? UNSEEN : BARRIER + (thread->phase ^= 1);
}

uint32_t cuemu_host_enter(uint32_t sync, const void *address) {
  if (is_locked || emu_options.fast) return IS_TOKEN;
  if (sync == HOST_SYNC_THREAD) start_thread();
  HostThread *thread = this_thread();
  uint32_t token = IS_TOKEN | thread->phase << TOKEN_PHASE | thread->inside;
  switch ((HostSync)sync) {
  case HOST_SYNC_OBJECT: return token | call_on(thread, channel_of(address));
  case HOST_SYNC_SERIALISE: thread->phase = PHASE_UNKNOWN; return token | call_on(thread, UNSEEN);
  case HOST_SYNC_UNSEEN: return token | call_on(thread, UNSEEN);
  case HOST_SYNC_CREATE: expect_threads(); return token | call_on(thread, CREATION);
  case HOST_SYNC_FORK: return token | fork_region(thread);
  case HOST_SYNC_BARRIER: return token | call_on(thread, next_barrier(thread));
  case HOST_SYNC_REGION: return token | start_region(thread);
  case HOST_SYNC_MAIN:
    acquire(thread, UNSEEN);
    thread->inside = NO_CHANNEL;
    break;
  case HOST_SYNC_THREAD: break;
  }
  return token;
}

void cuemu_host_leave(uint32_t token) {
  if (is_locked || emu_options.fast) return;
  HostThread *thread = this_thread();
  if (token & ENDS_REGION) {
    signal_on(thread, REGION_END);
    thread->phase = token >> TOKEN_PHASE & 3;
    thread->inside = token % CHANNELS;
    return;
  }
  if (token & ENDS_FORK) active_threads--;
  acquire(thread, thread->inside);
  release(thread, thread->inside = token % CHANNELS);
}

void cuemu_host_will_signal(const void *address) {
  if (has_threads && !is_locked && !emu_options.fast) signal_on(this_thread(), channel_of(address));
}

void cuemu_host_has_polled(const void *address) {
  if (!has_threads || is_locked || emu_options.fast) return;
  HostThread *thread = this_thread();
  acquire(thread, channel_of(address));
  release(thread, thread->inside);
}

/* ---- What the queues report ---- */

void submissions_copy(Submissions *to, const Submissions *from) {
  to->all_up_to = from->all_up_to;
  to->is_incomplete = from->is_incomplete;
  frontier_join(&to->by_thread, &from->by_thread);
  frontier_join(&to->inherited, &from->inherited);
}

void submissions_clear(Submissions *submissions) {
  frontier_clear(&submissions->by_thread);
  frontier_clear(&submissions->inherited);
}

static HostThread *informed_thread(void) {
  HostThread *thread = this_thread();
  acquire(thread, thread->inside ? thread->inside : COMMON);
  return thread;
}

uint64_t host_view_version(void) { return informed_thread()->version; }

/* Drops the lock, after the thread's view has grown. */
static void publish(HostThread *thread) {
  changes++;
  thread->version++;
  merge(&channels[EVERYTHING], &thread->view);
  drop_lock();
  release(thread, thread->inside);
}

void host_submits(TaskRecord *task, Frontier *after, Submissions *before) {
  static uint32_t threads_that_submitted;
  HostThread *thread = informed_thread();
  take_lock();
  if (!thread->has_slot) thread->slot = threads_that_submitted++ % THREAD_SLOTS;
  thread->has_slot = true;
  task->host_thread = thread->slot;
  task->submission = ++last_submission;
  Frontier *known = &thread->view.submitted;
  frontier_raise(known, thread->slot, task->submission);
  if (task->kind != TASK_HOST) frontier_raise(&device_work, thread->slot, task->submission);
  frontier_join(after, &thread->view.finished);
  before->is_incomplete = !covers_above(known, &channels[EVERYTHING].submitted, met_at);
  before->all_up_to = before->is_incomplete ? met_at : task->submission;
  if (before->is_incomplete) {
    last_incomplete = task->submission;
    frontier_join(&before->by_thread, known);
    frontier_join(&before->inherited, &thread->inherited);
  }
  publish(thread);
}

void host_has_waited_for(const Frontier *finished) {
  HostThread *thread = informed_thread();
  take_lock();
  frontier_join(&thread->view.finished, finished);
  publish(thread);
}

bool host_knows(Frontier *finished) {
  HostThread *thread = informed_thread();
  take_lock();
  frontier_join(finished, &thread->view.finished);
  bool knows_all = covers_above(&thread->view.submitted, &device_work, met_at);
  drop_lock();
  return knows_all;
}

void host_threads_meet(void) {
  uint64_t now = last_submission;
  for (unsigned long long old = met_at; old < now;)
    atomic_compare_exchange_weak(&met_at, &old, now);
}

void host_threads_all_know(const Frontier *finished) {
  host_threads_meet();
  take_lock();
  begin_tracking();
  merge(&channels[COMMON], &(View){.finished = *finished});
  merge(&channels[UNSEEN], &channels[COMMON]);
  merge(&channels[EVERYTHING], &channels[COMMON]);
  drop_lock();
}

bool host_threads_are_running(void) { return active_threads > 0; }

bool host_threads_may_interleave(const TaskRecord *task) {
  return active_threads > 0 || last_incomplete >= task->submission;
}
