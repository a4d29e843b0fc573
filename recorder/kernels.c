/* The kernels of a program on a real GPU: their names, and the sizes of their parameters. */
#include "recorder/gpu.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PARAMETERS = 256 };

/* Since CUDA 12.4. */
Error cudaFuncGetParamInfo(const void *entry, size_t at, size_t *offset, size_t *size)
    __attribute__((weak));
char *__cxa_demangle(const char *symbol, char *into, size_t *size, int *status)
    __attribute__((weak));

typedef struct Kernel {
  const void *handle, *entry; /* `entry` is the host's function */
  const char *symbol;
  int device;
  size_t *sizes, count; /* of its parameters; NULL until they are asked for */
  struct Kernel *next;
} Kernel;

static Kernel *kernels;

char *readable_name(const char *symbol) {
  /* With -rdc, a static kernel's symbol has a prefix. */
  if (strncmp(symbol, "__nv_static_", strlen("__nv_static_")) == 0 && strstr(symbol, "__Z"))
    symbol = strstr(symbol, "__Z") + 1;
  bool is_mangled = __cxa_demangle && strncmp(symbol, "_Z", 2) == 0;
  char *name = is_mangled ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
  if (!name && !(name = strdup(symbol))) abort();
  return name;
}

static Kernel *find_kernel(const void *handle) {
  Kernel *kernel = kernels;
  while (kernel && kernel->handle != handle) kernel = kernel->next;
  return kernel;
}

static void add_kernel(const void *handle, const void *entry, const char *symbol) {
  Kernel *kernel = malloc(sizeof *kernel);
  if (!kernel) abort();
  *kernel = (Kernel){.handle = handle, .entry = entry, .symbol = symbol, .next = kernels};
  kernels = kernel;
}

static void add_handle(const void *second, const void *handle) {
  recorder_lock();
  const Kernel *known = find_kernel(handle), *named = find_kernel(second);
  if (known && (!named || named->entry != known->entry))
    add_kernel(second, known->entry, known->symbol);
  recorder_unlock();
}

static void *measure_parameters(void *item) {
  Kernel *kernel = item;
  size_t offset;
  cudaSetDevice(kernel->device);
  while (
      kernel->count < MOST_PARAMETERS &&
      !cudaFuncGetParamInfo(kernel->entry, kernel->count, &offset, &kernel->sizes[kernel->count]))
    kernel->count++;
  return NULL;
}

/* cudaFuncGetParamInfo is called until it fails. That happens on another thread, so that the
 * failure does not replace the program's last error. */
static void learn_parameters(Kernel *kernel) {
  pthread_t asker;
  kernel->sizes = calloc(MOST_PARAMETERS, sizeof *kernel->sizes);
  cudaGetDevice(&kernel->device);
  if (!kernel->sizes || pthread_create(&asker, NULL, measure_parameters, kernel) != 0) abort();
  pthread_join(asker, NULL);
}

static void record_parameters(Kernel *kernel, void *const *arguments) {
  char *json = NULL;
  size_t length;
  if (!kernel->sizes) learn_parameters(kernel);
  FILE *list = open_memstream(&json, &length);
  if (!list) abort();
  fputc('[', list);
  for (size_t i = 0; i < kernel->count; i++) {
    const unsigned char *bytes = arguments[i];
    fputs(i ? ",{\"value\":\"" : "{\"value\":\"", list);
    for (size_t at = 0; at < kernel->sizes[i]; at++) fprintf(list, "%02x", bytes[at]);
    fputs("\"}", list);
  }
  fputc(']', list);
  if (fclose(list) != 0) abort();
  record_json("parameters", json);
  free(json);
}

void record_kernel(const void *handle, const Shape *shape, void *const *arguments) {
  Kernel *kernel = find_kernel(handle);
  const char *symbol = kernel ? kernel->symbol : "";
  char *name = readable_name(symbol);
  record_open("kernel");
  record_text("kernel", strncmp(name, "void ", strlen("void ")) ? name : name + strlen("void "));
  record_text("symbol", symbol);
  record_triple("grid", shape->grid.x, shape->grid.y, shape->grid.z);
  record_triple("block", shape->block.x, shape->block.y, shape->block.z);
  record_number("shared", shape->shared);
  if (kernel && arguments && cudaFuncGetParamInfo) record_parameters(kernel, arguments);
  record_close();
  free(name);
}

WRAP(void, __cudaRegisterFunction, void **module, const char *handle, char *function,
     const char *symbol, int limit, void *a, void *b, void *c, void *d, void *e) {
  __real___cudaRegisterFunction(module, handle, function, symbol, limit, a, b, c, d, e);
  recorder_lock();
  add_kernel(handle, handle, symbol);
  recorder_unlock();
}

/* The driver API, and since CUDA 13 every launch, names a kernel by a second handle. */
#define WRAP_GET_KERNEL(name)                                                                      \
  WRAP(Error, name, void **second, const void *handle) {                                           \
    Error error = __real_##name(second, handle);                                                   \
    if (!error) add_handle(*second, handle);                                                       \
    return error;                                                                                  \
  }
WRAP_GET_KERNEL(__cudaGetKernel)
WRAP_GET_KERNEL(cudaGetKernel)
WRAP_GET_KERNEL(cudaGetFuncBySymbol)
