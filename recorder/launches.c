/* The launches of a program on a real GPU. Memory is recorded before and after each one. */
#include "recorder/gpu.h"
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>

enum { DEFAULT_PATIENCE = 10 /* seconds */, GRACE = 50 /* milliseconds */, MOST_CAPTURES = 256 };

Error cudaDeviceSynchronize(void);
Error cudaStreamIsCapturing(Stream stream, int *status) __attribute__((weak));

typedef enum { DONE, FAILED, WAITING, CAPTURING, UNRECORDED } State;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static bool recording;
static Stream captures[MOST_CAPTURES]; /* the streams in which a capture began */
static unsigned capture_count;
static sem_t has_device;

__attribute__((constructor(101))) static void start_recording(void) {
  sem_init(&has_device, 0, 0);
  recording = record_stream_open();
}

void recorder_lock(void) { pthread_mutex_lock(&lock); }
void recorder_unlock(void) { pthread_mutex_unlock(&lock); }

bool is_being_captured(Stream stream) {
  int status = 0;
  recorder_lock();
  if (capture_count) cudaStreamIsCapturing(stream, &status);
  recorder_unlock();
  return status != 0;
}

static void *synchronize(void *device) {
  Error error = cudaSetDevice((int)(intptr_t)device);
  sem_post(&has_device);
  return (void *)(intptr_t)(error ? error : cudaDeviceSynchronize());
}

static long patience(void) {
  const char *seconds = getenv("CUEMU_PATIENCE");
  return 1000 * (seconds ? strtol(seconds, NULL, 10) : DEFAULT_PATIENCE);
}

static bool ends_within(long milliseconds, pthread_t thread, void **result) {
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  milliseconds += until.tv_nsec / 1000000;
  until = (struct timespec){until.tv_sec + milliseconds / 1000, milliseconds % 1000 * 1000000};
  return pthread_timedjoin_np(thread, result, &until) == 0;
}

/* A kernel may be waiting for something that the host has yet to do, and synchronising would then
 * hang. So a helper thread synchronises, and we stop waiting for it after a time limit. */
static State await_idle(void) {
  static pthread_t waiter;
  static bool is_left_behind;
  int device = 0;
  void *error;
  if (capture_count) return CAPTURING;
  if (is_left_behind && !ends_within(GRACE, waiter, NULL)) return WAITING;
  cudaGetDevice(&device);
  if (pthread_create(&waiter, NULL, synchronize, (void *)(intptr_t)device) != 0) abort();
  /* A thread's first use of the device can take seconds but cannot deadlock, so it does not count
   * against the limit. */
  while (sem_wait(&has_device) != 0) continue;
  is_left_behind = !ends_within(patience(), waiter, &error);
  return is_left_behind ? WAITING : error ? FAILED : DONE;
}

static State before_launch(Stream stream) {
  recorder_lock();
  if (!recording || is_being_captured(stream)) return UNRECORDED;
  State state = await_idle();
  if (state == DONE) record_buffers();
  return state;
}

/* A graph has no `shape`. */
static Error after_launch(State state, Error error, const void *handle, const Shape *shape,
                          void *const *arguments) {
  static const char *const names[] = {"done", "failed", "waiting", "capturing"};
  if (state != UNRECORDED && !error) {
    record_open("begin");
    record_close();
    if (state == DONE && (state = await_idle()) == DONE) record_buffers();
    if (shape) record_kernel(handle, shape, state == DONE ? arguments : NULL);
    record_open("launch");
    record_text("state", names[state]);
    if (!shape) record_json("graph", "true");
    record_close();
  }
  if (recording) record_flush();
  recorder_unlock();
  return error;
}

static Error capture_began(Error error, Stream stream) {
  if (!error && capture_count == MOST_CAPTURES) abort();
  if (!error) captures[capture_count++] = stream;
  recorder_unlock();
  return error;
}

/* Some failures end a capture, and some do not. */
static Error capture_ended(Error error, Stream stream) {
  for (unsigned i = 0; i < capture_count; i++) {
    if (captures[i] != stream || is_being_captured(stream)) continue;
    captures[i] = captures[--capture_count];
    break;
  }
  recorder_unlock();
  return error;
}

#define WRAP_LAUNCH(name, meant)                                                                   \
  WRAP(Error, name, const void *kernel, Dim grid, Dim block, void **arguments, size_t shared,      \
       Stream stream) {                                                                            \
    State state = before_launch(meant);                                                            \
    Error error = __real_##name(kernel, grid, block, arguments, shared, stream);                   \
    return after_launch(state, error, kernel, &(Shape){grid, block, shared, stream}, arguments);   \
  }

#define WRAP_LAUNCHES(suffix, meant)                                                               \
  WRAP_LAUNCH(cudaLaunchKernel##suffix, meant)                                                     \
  WRAP_LAUNCH(__cudaLaunchKernel##suffix, meant)                                                   \
  WRAP_LAUNCH(cudaLaunchCooperativeKernel##suffix, meant)                                          \
  WRAP(Error, cudaLaunchKernelExC##suffix, const Shape *shape, const void *kernel,                 \
       void **arguments) {                                                                         \
    Stream stream = shape ? shape->stream : NULL;                                                  \
    State state = before_launch(meant);                                                            \
    Error error = __real_cudaLaunchKernelExC##suffix(shape, kernel, arguments);                    \
    return after_launch(state, error, kernel, shape, arguments);                                   \
  }                                                                                                \
  WRAP(Error, cuLaunchKernel##suffix, void *function, unsigned grid_x, unsigned grid_y,            \
       unsigned grid_z, unsigned x, unsigned y, unsigned z, unsigned shared, Stream stream,        \
       void **arguments, void **extra) {                                                           \
    State state = before_launch(meant);                                                            \
    Error error = __real_cuLaunchKernel##suffix(function, grid_x, grid_y, grid_z, x, y, z, shared, \
                                                stream, arguments, extra);                         \
    return after_launch(state, error, function,                                                    \
                        &(Shape){{grid_x, grid_y, grid_z}, {x, y, z}, shared, stream}, arguments); \
  }                                                                                                \
  WRAP(Error, cuLaunchCooperativeKernel##suffix, void *function, unsigned grid_x, unsigned grid_y, \
       unsigned grid_z, unsigned x, unsigned y, unsigned z, unsigned shared, Stream stream,        \
       void **arguments) {                                                                         \
    State state = before_launch(meant);                                                            \
    Error error = __real_cuLaunchCooperativeKernel##suffix(function, grid_x, grid_y, grid_z, x, y, \
                                                           z, shared, stream, arguments);          \
    return after_launch(state, error, function,                                                    \
                        &(Shape){{grid_x, grid_y, grid_z}, {x, y, z}, shared, stream}, arguments); \
  }                                                                                                \
  WRAP(Error, cuLaunchKernelEx##suffix, const Shape *config, void *function, void **arguments,     \
       void **extra) {                                                                             \
    Stream stream = config ? config->stream : NULL;                                                \
    State state = before_launch(meant);                                                            \
    Error error = __real_cuLaunchKernelEx##suffix(config, function, arguments, extra);             \
    Shape shape = error || !config ? (Shape){0} : *config;                                         \
    shape.shared &= UINT32_MAX; /* the driver's field has 32 bits, then padding */                 \
    return after_launch(state, error, function, &shape, arguments);                                \
  }                                                                                                \
  WRAP(Error, cudaGraphLaunch##suffix, void *graph, Stream stream) {                               \
    State state = before_launch(meant);                                                            \
    return after_launch(state, __real_cudaGraphLaunch##suffix(graph, stream), NULL, NULL, NULL);   \
  }
EACH_STREAM_MODE(WRAP_LAUNCHES)

#define WRAP_CAPTURES(suffix, meant)                                                               \
  WRAP(Error, cudaStreamBeginCapture##suffix, Stream stream, int mode) {                           \
    recorder_lock();                                                                               \
    return capture_began(__real_cudaStreamBeginCapture##suffix(stream, mode), meant);              \
  }                                                                                                \
  WRAP(Error, cudaStreamBeginCaptureToGraph##suffix, Stream stream, void *graph, void *nodes,      \
       void *edges, size_t count, int mode) {                                                      \
    recorder_lock();                                                                               \
    return capture_began(                                                                          \
        __real_cudaStreamBeginCaptureToGraph##suffix(stream, graph, nodes, edges, count, mode),    \
        meant);                                                                                    \
  }                                                                                                \
  WRAP(Error, cudaStreamEndCapture##suffix, Stream stream, void **graph) {                         \
    recorder_lock();                                                                               \
    return capture_ended(__real_cudaStreamEndCapture##suffix(stream, graph), meant);               \
  }
EACH_STREAM_MODE(WRAP_CAPTURES)
