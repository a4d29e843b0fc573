/* The launches of a program on a real GPU. Memory is recorded before and after each one. */
#include "recorder/gpu.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { DEFAULT_PATIENCE = 10 /* seconds */, GRACE = 50 /* milliseconds */, MOST_CAPTURES = 256 };

Error cudaGetDevice(int *device);
Error cudaSetDevice(int device);
Error cudaDeviceSynchronize(void);
Error cudaStreamIsCapturing(Stream stream, int *status) __attribute__((weak));
char *__cxa_demangle(const char *symbol, char *into, size_t *size, int *status)
    __attribute__((weak));

typedef enum { DONE, FAILED, WAITING, CAPTURING, UNRECORDED } State;

/* Also the start of cudaLaunchConfig_t. */
typedef struct {
  Dim grid, block;
  size_t shared;
  Stream stream;
} Shape;

typedef struct Kernel {
  const void *handle;
  const char *symbol;
  struct Kernel *next;
} Kernel;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static bool recording;
static Kernel *kernels;
static Stream captures[MOST_CAPTURES]; /* the streams in which one began */
static unsigned capture_count;

__attribute__((constructor(101))) static void start_recording(void) {
  recording = record_stream_open();
}

void recorder_lock(void) { pthread_mutex_lock(&lock); }
void recorder_unlock(void) { pthread_mutex_unlock(&lock); }

char *readable_name(const char *symbol) {
  /* With -rdc, a static kernel's symbol has a prefix. */
  if (strncmp(symbol, "__nv_static_", strlen("__nv_static_")) == 0 && strstr(symbol, "__Z"))
    symbol = strstr(symbol, "__Z") + 1;
  bool is_mangled = __cxa_demangle && strncmp(symbol, "_Z", 2) == 0;
  char *name = is_mangled ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
  if (!name && !(name = strdup(symbol))) abort();
  return name;
}

static const char *symbol_of(const void *handle) {
  for (const Kernel *kernel = kernels; kernel; kernel = kernel->next)
    if (kernel->handle == handle) return kernel->symbol;
  return "";
}

static void add_kernel(const void *handle, const char *symbol) {
  Kernel *kernel = malloc(sizeof *kernel);
  if (!kernel) abort();
  *kernel = (Kernel){handle, symbol, kernels};
  kernels = kernel;
}

bool is_being_captured(Stream stream) {
  int status = 0;
  recorder_lock();
  if (capture_count) cudaStreamIsCapturing(stream, &status);
  recorder_unlock();
  return status != 0;
}

static void *synchronize(void *device) {
  Error error = cudaSetDevice((int)(intptr_t)device);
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

/* The device may be waiting for something that the host has yet to do, so another thread waits for
 * it, and is left behind if that takes too long. */
static State await_idle(void) {
  static pthread_t waiter;
  static bool is_left_behind;
  int device = 0;
  void *error;
  if (capture_count) return CAPTURING;
  if (is_left_behind && !ends_within(GRACE, waiter, NULL)) return WAITING;
  cudaGetDevice(&device);
  if (pthread_create(&waiter, NULL, synchronize, (void *)(intptr_t)device) != 0) abort();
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

static void record_kernel(const void *handle, const Shape *shape) {
  char *name = readable_name(symbol_of(handle));
  record_open("kernel");
  record_text("kernel", strncmp(name, "void ", strlen("void ")) ? name : name + strlen("void "));
  record_text("symbol", symbol_of(handle));
  record_triple("grid", shape->grid.x, shape->grid.y, shape->grid.z);
  record_triple("block", shape->block.x, shape->block.y, shape->block.z);
  record_number("shared", shape->shared);
  record_close();
  free(name);
}

/* A graph has no `shape`. */
static Error after_launch(State state, Error error, const void *handle, const Shape *shape) {
  static const char *const names[] = {"done", "failed", "waiting", "capturing"};
  if (state != UNRECORDED && !error) {
    record_open("begin");
    record_close();
    if (shape) record_kernel(handle, shape);
    if (state == DONE && (state = await_idle()) == DONE) record_buffers();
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

WRAP(void, __cudaRegisterFunction, void **module, const char *handle, char *function,
     const char *symbol, int limit, void *a, void *b, void *c, void *d, void *e) {
  __real___cudaRegisterFunction(module, handle, function, symbol, limit, a, b, c, d, e);
  recorder_lock();
  add_kernel(handle, symbol);
  recorder_unlock();
}

/* The driver API, and since CUDA 13 every launch, names a kernel by a second handle. */
#define WRAP_GET_KERNEL(name)                                                                      \
  WRAP(Error, name, void **second, const void *handle) {                                           \
    Error error = __real_##name(second, handle);                                                   \
    recorder_lock();                                                                               \
    if (!error && symbol_of(*second) != symbol_of(handle)) add_kernel(*second, symbol_of(handle)); \
    recorder_unlock();                                                                             \
    return error;                                                                                  \
  }
WRAP_GET_KERNEL(__cudaGetKernel)
WRAP_GET_KERNEL(cudaGetKernel)
WRAP_GET_KERNEL(cudaGetFuncBySymbol)

#define WRAP_LAUNCH(name, meant)                                                                   \
  WRAP(Error, name, const void *kernel, Dim grid, Dim block, void **arguments, size_t shared,      \
       Stream stream) {                                                                            \
    State state = before_launch(meant);                                                            \
    Error error = __real_##name(kernel, grid, block, arguments, shared, stream);                   \
    return after_launch(state, error, kernel, &(Shape){grid, block, shared, stream});              \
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
    return after_launch(state, error, kernel, shape);                                              \
  }                                                                                                \
  WRAP(Error, cuLaunchKernel##suffix, void *function, unsigned grid_x, unsigned grid_y,            \
       unsigned grid_z, unsigned x, unsigned y, unsigned z, unsigned shared, Stream stream,        \
       void **arguments, void **extra) {                                                           \
    State state = before_launch(meant);                                                            \
    Error error = __real_cuLaunchKernel##suffix(function, grid_x, grid_y, grid_z, x, y, z, shared, \
                                                stream, arguments, extra);                         \
    return after_launch(state, error, function,                                                    \
                        &(Shape){{grid_x, grid_y, grid_z}, {x, y, z}, shared, stream});            \
  }                                                                                                \
  WRAP(Error, cuLaunchCooperativeKernel##suffix, void *function, unsigned grid_x, unsigned grid_y, \
       unsigned grid_z, unsigned x, unsigned y, unsigned z, unsigned shared, Stream stream,        \
       void **arguments) {                                                                         \
    State state = before_launch(meant);                                                            \
    Error error = __real_cuLaunchCooperativeKernel##suffix(function, grid_x, grid_y, grid_z, x, y, \
                                                           z, shared, stream, arguments);          \
    return after_launch(state, error, function,                                                    \
                        &(Shape){{grid_x, grid_y, grid_z}, {x, y, z}, shared, stream});            \
  }                                                                                                \
  WRAP(Error, cuLaunchKernelEx##suffix, const Shape *config, void *function, void **arguments,     \
       void **extra) {                                                                             \
    Stream stream = config ? config->stream : NULL;                                                \
    State state = before_launch(meant);                                                            \
    Error error = __real_cuLaunchKernelEx##suffix(config, function, arguments, extra);             \
    Shape shape = error || !config ? (Shape){0} : *config;                                         \
    shape.shared &= UINT32_MAX; /* the driver's field has 32 bits, then padding */                 \
    return after_launch(state, error, function, &shape);                                           \
  }                                                                                                \
  WRAP(Error, cudaGraphLaunch##suffix, void *graph, Stream stream) {                               \
    State state = before_launch(meant);                                                            \
    return after_launch(state, __real_cudaGraphLaunch##suffix(graph, stream), NULL, NULL);         \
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
