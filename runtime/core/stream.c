#include "runtime/core/stream.h"
#include "runtime/core/capture.h"
#include "runtime/core/context.h"
#include "runtime/core/device.h"
#include <stdlib.h>
#include <string.h>

enum { LEAST_PRIORITY = 0, GREATEST_PRIORITY = -5 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t started = PTHREAD_ONCE_INIT;
static struct {
  Stream *legacy;
  pthread_key_t per_thread;
  Frontier destroyed[2]; /* the work of streams that are gone: blocking ones, and the others */
  Frontier fence;        /* all later work waits for this, even in streams that do not exist yet */
} devices[MAX_DEVICES];
static Stream *streams;
static atomic_bool had_non_blocking;

static bool is_blocking(const Stream *stream) { return !(stream->flags & cudaStreamNonBlocking); }

static Stream *create(int device, StreamKind kind) {
  static uint64_t last_id;
  Stream *stream = emu_alloc(sizeof *stream);
  unsigned flags = kind == STREAM_NON_BLOCKING ? cudaStreamNonBlocking : cudaStreamDefault;
  HOLD(&lock);
  *stream = (Stream){queue_new((StreamLabel){kind, api_call.site}),
                     flags,
                     device,
                     context_current_number(),
                     .id = ++last_id,
                     .next = streams};
  stream->attributes[cudaStreamAttributeSynchronizationPolicy].syncPolicy = cudaSyncPolicyAuto;
  queue_wait_for(stream->queue, &devices[device].fence);
  had_non_blocking |= !is_blocking(stream);
  return streams = stream;
}

/* Needs the lock. Returns the end of the list if there is no such stream. */
static Stream **link_to(const Stream *stream) {
  Stream **link = &streams;
  while (*link && *link != stream) link = &(*link)->next;
  return link;
}

static void destroy(void *doomed) {
  Stream *stream = doomed;
  if (stream->capture) graph_builder->forget_stream(stream);
  HOLD(&lock);
  *link_to(stream) = stream->next;
  queue_frontier(stream->queue, &devices[stream->device].destroyed[!is_blocking(stream)]);
  queue_close(stream->queue);
  ARRAY_EACH(queue, &stream->side_queues) queue_close(*queue);
  ARRAY_CLEAR(&stream->side_queues);
  free(stream);
}

static void start(void) {
  for (int device = 0; device < device_count(); device++) {
    devices[device].legacy = create(device, STREAM_LEGACY);
    devices[device].legacy->is_legacy = true;
    pthread_key_create(&devices[device].per_thread, destroy);
  }
}

cudaError_t stream_find(cudaStream_t handle, Stream **stream) {
  pthread_once(&started, start);
  int device = device_current();
  if (!handle) handle = api_call.is_per_thread ? cudaStreamPerThread : cudaStreamLegacy;
  if (handle == cudaStreamLegacy) {
    *stream = devices[device].legacy;
  } else if (handle == cudaStreamPerThread) {
    pthread_key_t key = devices[device].per_thread;
    if (!pthread_getspecific(key)) pthread_setspecific(key, create(device, STREAM_PER_THREAD));
    *stream = pthread_getspecific(key);
  } else {
    HOLD(&lock);
    *stream = *link_to(handle);
  }
  REQUIRE(*stream, cudaErrorInvalidResourceHandle,
          "the stream was never created, or has been destroyed");
  return cudaSuccess;
}

cudaError_t stream_find_for_work(cudaStream_t handle, Stream **stream) {
  TRY(stream_find(handle, stream));
  return capture_check_stream(*stream);
}

static void add_streams(int device, bool blocking, Frontier *frontier) {
  HOLD(&lock);
  /* The legacy stream has mostly seen the others' work already; see frontier.h. */
  if (blocking && devices[device].legacy) queue_frontier(devices[device].legacy->queue, frontier);
  frontier_join(frontier, &devices[device].destroyed[!blocking]);
  for (const Stream *stream = streams; stream; stream = stream->next)
    if (stream->device == device && is_blocking(stream) == blocking)
      queue_frontier(stream->queue, frontier);
}

void streams_frontier(int device, Frontier *frontier) {
  add_streams(device, true, frontier);
  add_streams(device, false, frontier);
}

void streams_wait_for(int device, const Frontier *frontier) {
  HOLD(&lock);
  frontier_join(&devices[device].fence, frontier);
  for (const Stream *stream = streams; stream; stream = stream->next)
    if (stream->device == device) queue_wait_for(stream->queue, frontier);
}

void stream_frontier(Stream *stream, Frontier *frontier) {
  if (stream->is_legacy) {
    add_streams(stream->device, true, frontier);
    return;
  }
  queue_frontier(stream->queue, frontier);
  if (is_blocking(stream)) queue_frontier(devices[stream->device].legacy->queue, frontier);
}

void stream_join_default(Stream *stream) {
  Frontier before = {0};
  stream_frontier(stream, &before);
  queue_wait_for(stream->queue, &before);
  frontier_clear(&before);
}

void stream_submit(Stream *stream, Task *task) {
  stream_join_default(stream);
  task_submit(stream->queue, task);
}

bool stream_orders_everything(const Stream *stream) {
  return stream->is_legacy && !had_non_blocking && device_count() == 1;
}

/* Adds the work that synchronising with the stream waits for. For the legacy stream, that includes
 * the work of all blocking streams. */
static void add_own_work(Stream *stream, Frontier *frontier) {
  if (stream->is_legacy)
    stream_frontier(stream, frontier);
  else
    queue_frontier(stream->queue, frontier);
}

cudaError_t stream_synchronize(Stream *stream) {
  Frontier work = {0};
  add_own_work(stream, &work);
  frontier_wait(&work);
  frontier_clear(&work);
  return api_device_status();
}

/* ---- The calls ---- */

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
  API_BEGIN();
  REQUIRE_POINTER(stream);
  REQUIRE_FLAGS(flags, cudaStreamNonBlocking);
  pthread_once(&started, start);
  *stream = create(device_current(), flags ? STREAM_NON_BLOCKING : STREAM_BLOCKING);
  return cudaStreamSetAttribute(*stream, cudaStreamAttributePriority,
                                &(cudaStreamAttrValue){.priority = priority});
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  API_BEGIN();
  return cudaStreamCreateWithPriority(stream, flags, LEAST_PRIORITY);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
  API_BEGIN();
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
  API_BEGIN();
  Stream *stream;
  TRY(stream_find(handle, &stream));
  REQUIRE(stream == handle, cudaErrorInvalidResourceHandle, "a default stream cannot be destroyed");
  destroy(stream);
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  API_ENTER();
  Stream *stream;
  TRY(stream_find_for_work(handle, &stream));
  TRY(stream->capture ? capture_refuse(stream) : capture_check_unsafe_call());
  queue_log_call(stream->queue, (WaitCall){CALL_AWAITS_STREAM, true, .site = api_call.site});
  return stream_synchronize(stream);
}

cudaError_t cudaStreamQuery(cudaStream_t handle) {
  API_BEGIN();
  Stream *stream;
  TRY(stream_find_for_work(handle, &stream));
  TRY(stream->capture ? capture_refuse(stream) : capture_check_unsafe_call());
  Frontier work = {0};
  add_own_work(stream, &work);
  bool done = frontier_poll(&work);
  frontier_clear(&work);
  return done ? api_device_status() : cudaErrorNotReady;
}

/* ---- Attributes, which change only a GPU's speed ---- */

#define GETTER(function, Type, field, invalidates_capture)                                         \
  cudaError_t function(cudaStream_t handle, Type *result) {                                        \
    API_BEGIN();                                                                                   \
    Stream *stream;                                                                                \
    REQUIRE_POINTER(result);                                                                       \
    TRY(stream_find(handle, &stream));                                                             \
    if ((invalidates_capture) && stream->capture) return capture_refuse(stream);                   \
    *result = stream->field;                                                                       \
    return cudaSuccess;                                                                            \
  }
GETTER(cudaStreamGetFlags, unsigned, flags, true)
GETTER(cudaStreamGetDevice, int, device, true)
GETTER(cudaStreamGetId, unsigned long long, id, false)
GETTER(cudaStreamGetPriority, int, attributes[cudaStreamAttributePriority].priority, false)

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
  API_BEGIN();
  if (least) *least = LEAST_PRIORITY;
  if (greatest) *greatest = GREATEST_PRIORITY;
  return cudaSuccess;
}

static cudaError_t find_attribute(cudaStream_t handle, cudaStreamAttrID id,
                                  cudaStreamAttrValue **stored) {
  Stream *stream;
  TRY(stream_find(handle, &stream));
  REQUIRE(id == cudaStreamAttributeAccessPolicyWindow ||
              id == cudaStreamAttributeSynchronizationPolicy ||
              (id >= cudaStreamAttributePriority && id <= cudaStreamAttributeMemSyncDomain),
          cudaErrorInvalidValue, "%d is not an attribute of streams", (int)id);
  *stored = &stream->attributes[id];
  return cudaSuccess;
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID id,
                                   cudaStreamAttrValue *value) {
  API_BEGIN();
  cudaStreamAttrValue *stored;
  REQUIRE_POINTER(value);
  TRY(find_attribute(stream, id, &stored));
  *value = *stored;
  return cudaSuccess;
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID id,
                                   const cudaStreamAttrValue *value) {
  API_BEGIN();
  cudaStreamAttrValue *stored;
  REQUIRE_POINTER(value);
  TRY(find_attribute(stream, id, &stored));
  *stored = *value;
  if (id != cudaStreamAttributePriority) return cudaSuccess;
  if (stored->priority > LEAST_PRIORITY) stored->priority = LEAST_PRIORITY;
  if (stored->priority < GREATEST_PRIORITY) stored->priority = GREATEST_PRIORITY;
  return cudaSuccess;
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
  API_BEGIN();
  Stream *target, *source;
  TRY(stream_find(to, &target));
  TRY(stream_find(from, &source));
  memmove(target->attributes, source->attributes, sizeof source->attributes);
  return cudaSuccess;
}
