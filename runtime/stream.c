#include "runtime/stream.h"
#include <pthread.h>
#include <stdlib.h>

typedef struct {
  Task task;
  cudaHostFn_t function;
  cudaStreamCallback_t callback;
  cudaStream_t handle;
  void *data;
} Callback;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t started = PTHREAD_ONCE_INIT;
static pthread_key_t per_thread;
static Stream legacy, *streams;
static Frontier destroyed; /* the work of blocking streams that are gone */
static atomic_bool had_non_blocking;

static Stream *create(unsigned flags) {
  Stream *stream = emu_alloc(sizeof *stream);
  pthread_mutex_lock(&lock);
  *stream = (Stream){queue_new(), flags, streams};
  streams = stream;
  had_non_blocking |= flags & cudaStreamNonBlocking;
  pthread_mutex_unlock(&lock);
  return stream;
}

/* Needs the lock. Returns the end of the list if there is no such stream. */
static Stream **link_to(const Stream *stream) {
  Stream **link = &streams;
  while (*link && *link != stream) link = &(*link)->next;
  return link;
}

static void destroy(void *doomed) {
  Stream *stream = doomed;
  pthread_mutex_lock(&lock);
  *link_to(stream) = stream->next;
  if (!(stream->flags & cudaStreamNonBlocking)) queue_frontier(stream->queue, &destroyed);
  queue_close(stream->queue);
  pthread_mutex_unlock(&lock);
  free(stream);
}

static void start(void) {
  legacy.queue = queue_new();
  pthread_key_create(&per_thread, destroy);
}

cudaError_t stream_find(cudaStream_t handle, Stream **stream) {
  pthread_once(&started, start);
  if (!handle || handle == cudaStreamLegacy) {
    *stream = &legacy;
  } else if (handle == cudaStreamPerThread) {
    if (!pthread_getspecific(per_thread))
      pthread_setspecific(per_thread, create(cudaStreamDefault));
    *stream = pthread_getspecific(per_thread);
  } else {
    pthread_mutex_lock(&lock);
    *stream = *link_to(handle);
    pthread_mutex_unlock(&lock);
  }
  REQUIRE(*stream, cudaErrorInvalidResourceHandle,
          "the stream was never created, or has been destroyed");
  return cudaSuccess;
}

void stream_frontier(Stream *stream, Frontier *frontier) {
  queue_frontier(stream->queue, frontier);
  if (stream != &legacy) {
    if (!(stream->flags & cudaStreamNonBlocking)) queue_frontier(legacy.queue, frontier);
    return;
  }
  pthread_mutex_lock(&lock);
  frontier_join(frontier, &destroyed);
  for (const Stream *other = streams; other; other = other->next)
    if (!(other->flags & cudaStreamNonBlocking)) queue_frontier(other->queue, frontier);
  pthread_mutex_unlock(&lock);
}

void stream_submit(Stream *stream, Task *task) {
  stream_frontier(stream, &task->after);
  task_submit(stream->queue, task);
}

bool stream_orders_everything(const Stream *stream) {
  return stream == &legacy && !had_non_blocking;
}

cudaError_t stream_synchronize(Stream *stream) {
  REQUIRE(!current_task, cudaErrorNotPermitted,
          "a host function in a stream must not wait for the device");
  Frontier work = {0};
  stream_frontier(stream, &work);
  frontier_wait(&work);
  frontier_clear(&work);
  return api_device_status();
}

static cudaError_t create_checked(cudaStream_t *stream, unsigned flags) {
  REQUIRE_POINTER(stream);
  REQUIRE(flags <= cudaStreamNonBlocking, cudaErrorInvalidValue, "0x%x is not a stream's flag",
          flags);
  pthread_once(&started, start);
  *stream = create(flags);
  return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
  API_BEGIN();
  return create_checked(stream, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  API_BEGIN();
  return create_checked(stream, flags);
}

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
  API_BEGIN();
  Stream *stream;
  TRY(stream_find(handle, &stream));
  REQUIRE(stream == handle, cudaErrorInvalidResourceHandle, "a default stream cannot be destroyed");
  destroy(stream);
  return cudaSuccess;
}

cudaError_t cudaStreamGetFlags(cudaStream_t handle, unsigned *flags) {
  API_BEGIN();
  Stream *stream;
  REQUIRE_POINTER(flags);
  TRY(stream_find(handle, &stream));
  *flags = stream->flags;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  API_ENTER();
  Stream *stream;
  TRY(stream_find(handle, &stream));
  return stream_synchronize(stream);
}

cudaError_t cudaStreamQuery(cudaStream_t handle) {
  API_BEGIN();
  Stream *stream;
  TRY(stream_find(handle, &stream));
  Frontier work = {0};
  stream_frontier(stream, &work);
  bool done = frontier_poll(&work);
  frontier_clear(&work);
  return done ? api_device_status() : cudaErrorNotReady;
}

static void run_callback(Task *task) {
  const Callback *callback = (const Callback *)task;
  if (callback->function)
    callback->function(callback->data);
  else
    callback->callback(callback->handle, sticky_error(), callback->data);
}

static void release_callback(Task *task) { free(task); }

static cudaError_t submit_callback(Callback callback) {
  Stream *stream;
  REQUIRE(callback.function || callback.callback, cudaErrorInvalidValue, "the function is null");
  TRY(stream_find(callback.handle, &stream));
  Callback *copy = emu_alloc(sizeof *copy);
  *copy = callback;
  copy->task = (Task){.record = api_task_record(TASK_CALLBACK),
                      .run = run_callback,
                      .release = release_callback,
                      .runs_after_failure = callback.callback};
  stream_submit(stream, &copy->task);
  return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
  API_BEGIN();
  return submit_callback((Callback){.function = function, .handle = stream, .data = data});
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned flags) {
  API_BEGIN();
  REQUIRE(!flags, cudaErrorInvalidValue, "the flags must be 0");
  return submit_callback((Callback){.callback = callback, .handle = stream, .data = data});
}
