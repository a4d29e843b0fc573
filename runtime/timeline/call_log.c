/* Calls and NVTX ranges are stamped with the host's time on the modelled timeline. Under --timeline
 * that time also advances by what the program's own code really takes, while no thread is in a
 * call. */
#include "runtime/timeline/call_log.h"
#include "base/formats/report_format.h"
#include "base/os.h"
#include "base/run_options.h"
#include "emu/execute/tasks/observer.h"
#include "emu/execute/tasks/timeline.h"
#include "emu/observe/profile/migration.h"
#include "nvtx3/nvToolsExt.h"
#include "runtime/core/api.h"
#include "runtime/core/device.h"
#include "runtime/timeline/needs.h"
#include <math.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

/* A loop that polls would fill the memory. Calls that submit work are kept beyond this. */
enum { MOST_ENTRIES = 200000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
  json_t *calls, *ranges, *open_ranges;
  json_t *profiling; /* true or false, once the program has said so */
  uint64_t call_count, range_count, dropped;
  unsigned threads, threads_in_calls;
  uint64_t began_at;   /* of the first call, on the clock that all processes share */
  uint64_t resumed_at; /* when the program's own code last went on */
} book;

static bool has_room(void) {
  return json_array_size(book.calls) + json_array_size(book.ranges) < MOST_ENTRIES;
}

/* Needs the lock. Returns the modelled time. */
static double catch_up(void) {
  if (!book.threads_in_calls && book.resumed_at)
    timeline_host_computes((double)(os_nanoseconds() - book.resumed_at));
  book.resumed_at = os_nanoseconds();
  if (!book.began_at) book.began_at = book.resumed_at;
  migration_log_host(timeline_host_now(), book.call_count);
  return round(timeline_host_now());
}

static json_int_t thread_number(HostThread *thread) {
  if (!thread->logged.thread) thread->logged.thread = ++book.threads;
  return thread->logged.thread;
}

static json_t *begin_entry(HostThread *thread, const char *name, double start) {
  return json_pack("{so sI sf sO*}", "name", json_text(name), "thread", thread_number(thread),
                   "start_ns", start, "profiling", book.profiling);
}

static void end_entry(json_t *entry, double end) {
  json_object_set_new(entry, "time_ns",
                      json_real(end - json_real_value(json_object_get(entry, "start_ns"))));
}

static bool is_pushed(const json_t *range) {
  return strcmp(report_string(range, "style"), "PushPop") == 0;
}

static bool is_of_thread(const json_t *range, HostThread *thread) {
  return report_number(range, "thread") == thread_number(thread);
}

/* ---- Calls ---- */

static void begin_call(HostThread *thread) {
  HOLD(&lock);
  thread->logged.start = catch_up();
  thread->logged.correlation = ++book.call_count;
  thread->logged.has_submitted = false;
  book.threads_in_calls++;
}

static void enter(HostThread *thread) {
  begin_call(thread);
  needs_enter(thread->call.name);
}

static void queued(Task *task) {
  HostThread *thread = own_host_thread;
  if (!thread || !thread->is_in_call) return;
  task->correlation = thread->logged.correlation;
  thread->logged.has_submitted = true;
}

/* Filters choose launches by these. */
static void add_surroundings(json_t *call, HostThread *thread) {
  json_t *pushed = json_array(), *started = json_array(), *range;
  size_t i;
  json_array_foreach(book.open_ranges, i, range) {
    if (is_pushed(range) && !is_of_thread(range, thread)) continue;
    json_array_append_new(is_pushed(range) ? pushed : started,
                          json_pack("{sO sO}", "domain", json_object_get(range, "domain"), "name",
                                    json_object_get(range, "name")));
  }
  json_object_update_new(call, json_pack("{si so so}", "device", device_current(), "pushed", pushed,
                                         "started", started));
}

static void leave(HostThread *thread) {
  needs_leave();
  HOLD(&lock);
  if (has_room() || thread->logged.has_submitted) {
    json_t *call = begin_entry(thread, thread->call.name, thread->logged.start);
    end_entry(call, round(timeline_host_now()));
    json_object_set_new(call, "correlation", json_integer((json_int_t)thread->logged.correlation));
    if (thread->logged.has_submitted) add_surroundings(call, thread);
    json_array_append_new(book.calls, call);
  } else {
    book.dropped++;
  }
  book.threads_in_calls--;
  book.resumed_at = os_nanoseconds();
}

/* Nanoseconds for the call and for each byte, measured by benchmarks/timing/host_calls.cu. */
static void spend(double for_call, double for_byte, uint64_t bytes) {
  if (emu_options.timeline) timeline_host_spends(for_call + for_byte * (double)bytes);
}

void call_log_allocation(MemoryKind kind, uint64_t bytes) {
  if (kind == MEMORY_DEVICE) spend(70e3, 1.3e-4, bytes);
  if (kind == MEMORY_PINNED) spend(700e3, 0.34, bytes);
  if (kind == MEMORY_MANAGED) spend(20e3, 0, bytes);
}

void call_log_free(MemoryKind kind, uint64_t bytes) {
  if (kind == MEMORY_PINNED)
    spend(230e3, 0.08, bytes);
  else
    spend(50e3, 2.6e-4, bytes);
}

void call_log_set_profiling(bool is_on) {
  HOLD(&lock);
  book.profiling = json_boolean(is_on);
}

/* ---- NVTX ---- */

static char *message_text(int type, const void *message) {
  if (!message || type == NVTX_MESSAGE_UNKNOWN) return emu_format("%s", "");
  if (type != NVTX_MESSAGE_TYPE_UNICODE) return emu_format("%s", (const char *)message);
  /* A program's locale may have no way to write the other characters. */
  const wchar_t *wide = message;
  char *text = emu_alloc(wcslen(wide) + 1);
  for (size_t i = 0; wide[i]; i++) text[i] = (char)(wide[i] > 0 && wide[i] < 128 ? wide[i] : '?');
  return text;
}

static intptr_t begin_range(bool pushes, const char *domain, const char *name) {
  json_t *range = begin_entry(host_thread(), name, catch_up());
  json_object_update_new(range, json_pack("{so ss sI}", "domain", json_text(domain), "style",
                                          pushes ? "PushPop" : "StartEnd", "id",
                                          (json_int_t)++book.range_count));
  json_array_append_new(book.open_ranges, range);
  return (intptr_t)book.range_count;
}

static void end_range(size_t at) {
  json_t *range = json_array_get(book.open_ranges, at);
  end_entry(range, catch_up());
  if (has_room())
    json_array_append(book.ranges, range);
  else
    book.dropped++;
  json_array_remove(book.open_ranges, at);
}

/* Returns how many ranges this thread has pushed in the domain, and sets the last one's place. */
static intptr_t pushed_ranges(const char *domain, size_t *last) {
  intptr_t depth = 0;
  size_t i;
  json_t *range, *wanted = json_text(domain);
  json_array_foreach(book.open_ranges, i, range) {
    if (!is_pushed(range) || !is_of_thread(range, host_thread()) ||
        !json_equal(json_object_get(range, "domain"), wanted))
      continue;
    depth++;
    *last = i;
  }
  json_decref(wanted);
  return depth;
}

static void end_started_range(nvtxRangeId_t id) {
  for (size_t i = json_array_size(book.open_ranges); i--;) {
    const json_t *range = json_array_get(book.open_ranges, i);
    if (!is_pushed(range) && report_number(range, "id") == (long long)id) end_range(i);
  }
}

/* A handle, of a domain or of a string, is a lasting copy of its text. A push and a pop return the
 * range's depth. */
intptr_t cuemu_nvtx(CuemuNvtxAction action, nvtxDomainHandle_t handle, int type, const void *what) {
  if (!emu_options.timeline) return cuemu_nvtx_unheard(action);
  const char *domain = handle ? (const char *)handle : "";
  char *text = message_text(type, what);
  if (action == CUEMU_NVTX_REGISTER) return (intptr_t)text;
  HOLD(&lock);
  size_t last = 0;
  intptr_t result = pushed_ranges(domain, &last);
  if (action == CUEMU_NVTX_PUSH) begin_range(true, domain, text);
  if (action == CUEMU_NVTX_POP && result--) end_range(last);
  if (action == CUEMU_NVTX_START) result = begin_range(false, domain, text);
  if (action == CUEMU_NVTX_END) end_started_range(*(const nvtxRangeId_t *)what);
  free(text);
  return result;
}

/* ---- The report ---- */

static void reports(json_t *report) {
  HOLD(&lock);
  catch_up();
  while (json_array_size(book.open_ranges)) end_range(json_array_size(book.open_ranges) - 1);
  if (!book.call_count && !book.range_count) return;
  json_t *timeline =
      json_pack("{si sO so so sI}", "process", getpid(), "executable",
                json_object_get(report, "executable"), "calls", json_copy(book.calls), "ranges",
                json_copy(book.ranges), "dropped", (json_int_t)book.dropped);
  json_object_update_new(timeline, json_pack("{sI sI sI}", "began_at", (json_int_t)book.began_at,
                                             "ended_at", (json_int_t)book.resumed_at, "devices",
                                             (json_int_t)larger(1, emu_options.devices)));
  migration_report(timeline);
  json_object_set_new(report, "timelines", json_pack("[o]", timeline));
}

__attribute__((constructor(103))) static void start_logging(void) {
  static Observer observer = {.queued = queued};
  static Listener listener = {.reports = reports};
  if (!emu_options.timeline) return;
  book.calls = json_array();
  book.ranges = json_array();
  book.open_ranges = json_array();
  api_on_enter = enter;
  api_on_leave = leave;
  observer_add(&observer);
  listener_add(&listener);
}
