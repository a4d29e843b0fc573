/* An event is the frontier of its latest recording, and the time at which that was reached. */
#include "emu/os.h"
#include "runtime/stream.h"
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

/* The event and the queue both hold it. */
typedef struct {
  Task task;
  atomic_uint holders;
  uint64_t time;
} Marker;

typedef struct CUevent_st {
  unsigned flags;
  Frontier frontier;
  Marker *marker; /* NULL until it is recorded */
} Event;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *events;

static int compare_addresses(const void *a, const void *b) {
  return three_way((uintptr_t)a, (uintptr_t)b);
}

static void run_marker(Task *task) { ((Marker *)task)->time = os_nanoseconds(); }

static void release_marker(Task *task) {
  if (task && --((Marker *)task)->holders == 0) free(task);
}

/* A copy that other threads cannot change. The caller passes it to forget. */
static cudaError_t snapshot(cudaEvent_t event, Event *copy) {
  *copy = (Event){0};
  pthread_mutex_lock(&lock);
  bool exists = tfind(event, &events, compare_addresses);
  if (exists) {
    *copy = (Event){.flags = event->flags, .marker = event->marker};
    frontier_join(&copy->frontier, &event->frontier);
    if (copy->marker) copy->marker->holders++;
  }
  pthread_mutex_unlock(&lock);
  REQUIRE(exists, cudaErrorInvalidResourceHandle,
          "the event was never created, or has been destroyed");
  return cudaSuccess;
}

static void forget(Event *event) {
  frontier_clear(&event->frontier);
  release_marker((Task *)event->marker);
}

static cudaError_t check_exists(cudaEvent_t event) {
  Event copy;
  TRY(snapshot(event, &copy));
  forget(&copy);
  return cudaSuccess;
}

static cudaError_t create(cudaEvent_t *event, unsigned flags) {
  REQUIRE_POINTER(event);
  REQUIRE(flags < 2 * cudaEventInterprocess, cudaErrorInvalidValue, "0x%x is not an event's flag",
          flags);
  *event = emu_alloc(sizeof **event);
  (*event)->flags = flags;
  pthread_mutex_lock(&lock);
  if (!tsearch(*event, &events, compare_addresses)) emu_fail("out of memory");
  pthread_mutex_unlock(&lock);
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
  API_BEGIN();
  return create(event, cudaEventDefault);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  API_BEGIN();
  return create(event, flags);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  API_BEGIN();
  TRY(check_exists(event));
  pthread_mutex_lock(&lock);
  tdelete(event, &events, compare_addresses);
  pthread_mutex_unlock(&lock);
  forget(event);
  free(event);
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t handle) {
  API_BEGIN();
  Stream *stream;
  TRY(check_exists(event));
  TRY(stream_find(handle, &stream));
  Marker *marker = emu_alloc(sizeof *marker);
  *marker = (Marker){
      {.record = api_task_record(TASK_WORK), .run = run_marker, .release = release_marker}, 2, 0};
  stream_submit(stream, &marker->task);
  Frontier reached = {0};
  queue_frontier(stream->queue, &reached);
  pthread_mutex_lock(&lock);
  forget(event);
  event->frontier = reached;
  event->marker = marker;
  pthread_mutex_unlock(&lock);
  return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  API_BEGIN();
  Event copy;
  TRY(snapshot(event, &copy));
  bool done = frontier_poll(&copy.frontier);
  forget(&copy);
  return done ? api_device_status() : cudaErrorNotReady;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  API_ENTER();
  Event copy;
  REQUIRE(!current_task, cudaErrorNotPermitted,
          "a host function in a stream must not wait for the device");
  TRY(snapshot(event, &copy));
  frontier_wait(&copy.frontier);
  forget(&copy);
  return api_device_status();
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned flags) {
  API_BEGIN();
  Stream *stream;
  Event copy;
  REQUIRE(flags <= 1, cudaErrorInvalidValue, "0x%x is not a flag for waiting", flags);
  TRY(stream_find(handle, &stream));
  TRY(snapshot(event, &copy));
  queue_wait_for(stream->queue, &copy.frontier);
  forget(&copy);
  return cudaSuccess;
}

static cudaError_t time_of(cudaEvent_t event, uint64_t *time) {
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

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
  API_BEGIN();
  uint64_t from = 0, to = 0;
  REQUIRE_POINTER(milliseconds);
  TRY(time_of(start, &from));
  TRY(time_of(end, &to));
  *milliseconds = (float)((double)(int64_t)(to - from) / MILLISECOND);
  return cudaSuccess;
}
