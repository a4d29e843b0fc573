#include "runtime/core/event.h"
#include "base/os.h"
#include "base/run_options.h"
#include "emu/execute/tasks/timeline.h"
#include "runtime/core/capture.h"
#include "runtime/core/device.h"
#include "runtime/core/handle.h"
#include <stdlib.h>
#include <unistd.h>

typedef struct {
  uint64_t real;
  double modelled;
  uint64_t launches, occupations; /* before it; see timeline.h */
} Moment;

/* The task that takes an event's timestamp. It is freed when neither the event nor the queue refers
 * to it. */
typedef struct {
  Task task;
  atomic_uint holders;
  Moment time;
} Marker;

typedef struct CUevent_st {
  unsigned flags;
  int device;
  atomic_bool is_captured;     /* it was last recorded in a stream capture */
  atomic_bool is_programmatic; /* it was last recorded by a launch's attribute */
  Frontier frontier;
  TaskSpan triggers; /* of a programmatic event: its kernel, and the markers after that */
  Marker *marker;    /* NULL until it is recorded */
} Event;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void run_marker(Task *task) {
  Moment *time = &((Marker *)task)->time;
  *time = (Moment){os_nanoseconds(), task->modelled_start[VIEW_OF_EVENTS], time->launches,
                   timeline_occupations()};
}

static void release_marker(Task *task) {
  if (task && --((Marker *)task)->holders == 0) free(task);
}

/* Copies the event, so that another thread cannot record it again while the caller reads it. The
 * caller releases the copy with `forget`. */
static cudaError_t snapshot(cudaEvent_t event, Event *copy) {
  *copy = (Event){0};
  TRY(handle_check(HANDLE_EVENT, event));
  REQUIRE(!event->is_captured, cudaErrorCapturedEvent,
          "the event was last recorded in a capture, and has no time");
  HOLD(&lock);
  *copy = (Event){.flags = event->flags, .marker = event->marker};
  frontier_join(&copy->frontier, &event->frontier);
  if (copy->marker) copy->marker->holders++;
  return cudaSuccess;
}

static cudaError_t snapshot_to_await(cudaEvent_t event, Event *copy) {
  TRY(handle_check(HANDLE_EVENT, event));
  TRY(event->is_captured ? capture_refuse_event(event) : capture_check_unsafe_call());
  return snapshot(event, copy);
}

static void forget(Event *event) {
  frontier_clear(&event->frontier);
  release_marker((Task *)event->marker);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  API_BEGIN();
  REQUIRE_POINTER(event);
  REQUIRE_FLAGS(flags, cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess);
  REQUIRE(!(flags & cudaEventInterprocess) || flags & cudaEventDisableTiming, cudaErrorInvalidValue,
          "cudaEventInterprocess needs cudaEventDisableTiming");
  *event = handle_new(HANDLE_EVENT, sizeof **event);
  **event = (Event){.flags = flags, .device = device_current()};
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
  API_BEGIN();
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  API_BEGIN();
  TRY(handle_check(HANDLE_EVENT, event));
  handle_forget(HANDLE_EVENT, event);
  forget(event);
  free(event);
  return cudaSuccess;
}

void event_record(cudaEvent_t event, Queue *queue) {
  Marker *marker = emu_alloc(sizeof *marker);
  *marker = (Marker){{.record = api_task_record(TASK_WORK),
                      .run = run_marker,
                      .release = release_marker,
                      .only_takes_time = true},
                     2,
                     {.launches = timeline_launches()}};
  task_submit(queue, &marker->task);
  queue_log_call(queue, (WaitCall){CALL_RECORDS_EVENT, .event = event, .site = api_call.site});
  HOLD(&lock);
  forget(event);
  /* Read under the lock, or a slow thread could put the event back before a later recording. */
  queue_frontier(queue, &event->frontier);
  event->marker = marker;
  event->triggers = (TaskSpan){0};
  event->is_captured = false;
}

void event_frontier(cudaEvent_t event, Frontier *frontier) {
  HOLD(&lock);
  frontier_join(frontier, &event->frontier);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t handle, unsigned flags) {
  API_BEGIN();
  Stream *stream;
  REQUIRE_FLAGS(flags, cudaEventRecordExternal);
  TRY(handle_check(HANDLE_EVENT, event));
  TRY(stream_find_for_work(handle, &stream));
  REQUIRE(event->device == stream->device, cudaErrorInvalidResourceHandle,
          "the event was made on device %d, and the stream on device %d", event->device,
          stream->device);
  REQUIRE(stream->capture || !flags, cudaErrorIllegalState, "the stream is not being captured");
  event->is_programmatic = false;
  if (flags) return graph_builder->add_external_event(stream, cudaGraphNodeTypeEventRecord, event);
  if (stream->capture) {
    event->is_captured = true;
    return graph_builder->record_event(stream, event);
  }
  stream_join_default(stream);
  event_record(event, stream->queue);
  return cudaSuccess;
}

cudaError_t event_record_trigger(cudaEvent_t event, cudaStream_t stream, unsigned earlier_events) {
  TRY(cudaEventRecord(event, stream));
  HOLD(&lock);
  event->is_programmatic = true;
  if (event->is_captured) return cudaSuccess;
  const TaskRecord *marker = &event->marker->task.record;
  event->triggers =
      (TaskSpan){marker->queue, marker->position - earlier_events - 1, marker->position};
  return cudaSuccess;
}

static TaskSpan triggers_of(cudaEvent_t event) {
  HOLD(&lock);
  return event->triggers;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  API_BEGIN();
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  API_SCOPE(false); /* this call is allowed in a host function */
  Event copy;
  TRY(api_device_status());
  TRY(snapshot_to_await(event, &copy));
  bool done = frontier_poll(&copy.frontier);
  forget(&copy);
  return done ? api_device_status() : cudaErrorNotReady;
}

/* Without a queue, it is the host that waits. */
static void log_wait(const Queue *queue, cudaEvent_t event, bool was_recorded) {
  queue_log_call(queue, (WaitCall){CALL_AWAITS_EVENT, !queue, .event = event,
                                   .was_recorded = was_recorded, .site = api_call.site});
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  API_ENTER();
  Event copy;
  TRY(snapshot_to_await(event, &copy));
  log_wait(NULL, event, copy.marker);
  frontier_wait(&copy.frontier);
  forget(&copy);
  return api_device_status();
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned flags) {
  API_BEGIN();
  Stream *stream;
  REQUIRE_FLAGS(flags, cudaEventWaitExternal);
  TRY(stream_find_for_work(handle, &stream));
  TRY(handle_check(HANDLE_EVENT, event));
  REQUIRE(stream->capture || !flags, cudaErrorIllegalState, "the stream is not being captured");
  if (flags) return graph_builder->add_external_event(stream, cudaGraphNodeTypeWaitEvent, event);
  if (event->is_captured)
    return graph_builder->wait_for_event(stream, event, event->is_programmatic);
  Frontier awaited = {0};
  event_frontier(event, &awaited);
  bool was_recorded = awaited.positions != NULL;
  if (!stream->capture) {
    stream_join_default(stream);
    queue_wait_for_trigger(stream->queue, &awaited, triggers_of(event));
    log_wait(stream->queue, event, was_recorded);
  }
  frontier_clear(&awaited);
  return stream->capture && was_recorded ? capture_refuse_outside_event(stream) : cudaSuccess;
}

static cudaError_t time_of(cudaEvent_t event, Moment *time) {
  Event copy;
  TRY(snapshot(event, &copy));
  bool is_timed = copy.marker && !(copy.flags & cudaEventDisableTiming),
       done = is_timed && frontier_poll(&copy.frontier);
  if (done) *time = copy.marker->time;
  forget(&copy);
  REQUIRE(is_timed, cudaErrorInvalidResourceHandle,
          "an event was never recorded, or has cudaEventDisableTiming");
  REQUIRE(done, cudaErrorNotReady,
          "an event has not happened yet; call cudaEventSynchronize first");
  return cudaSuccess;
}

static void advise_gpu_time(void) {
  static atomic_bool has_advised;
  if (!atomic_exchange(&has_advised, true) && isatty(STDERR_FILENO))
    fputs("cuemu: note: this program times kernels on a CPU, which says nothing about a GPU; "
          "--gpu-time models an H100's times\n",
          stderr);
}

/* Events with no work of the device between them are timing the host, whose time is not modelled.
 */
static double nanoseconds_between(Moment from, Moment to) {
  if (emu_options.gpu_time && from.occupations != to.occupations)
    return to.modelled - from.modelled;
  if (from.launches != to.launches && !emu_options.gpu_time) advise_gpu_time();
  return (double)(int64_t)(to.real - from.real);
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
  API_BEGIN();
  Moment from = {0}, to = {0};
  REQUIRE_POINTER(milliseconds);
  TRY(time_of(start, &from));
  TRY(time_of(end, &to));
  *milliseconds = (float)(nanoseconds_between(from, to) / MILLISECOND);
  return cudaSuccess;
}
