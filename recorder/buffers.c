/* The memory of a program on a real GPU: following its allocations, and reading them. */
#include "recorder/gpu.h"
#include <stdlib.h>
#include <string.h>

enum { STAGING_BYTES = 64 * RECORD_CHUNK, COPY_BY_ADDRESS = 4 /* cudaMemcpyDefault */ };

Error cudaMemcpy(void *to, const void *from, size_t bytes, int kind);
Error cudaGetSymbolAddress(void **address, const void *symbol);
char __cudaInitModule(void **module) __attribute__((weak));

typedef struct Buffer {
  const char *kind;
  char *address; /* NULL while a variable's is not known */
  size_t size;
  const char *symbol; /* only variables have these three */
  void *handle;
  void **managed_in;
  bool is_gone;
  RecordedBuffer recorded; /* has no hashes until the buffer is first recorded */
  struct Buffer *next;
} Buffer;

static Buffer *buffers, **end = &buffers;

static void add(Buffer buffer) {
  Buffer *copy = malloc(sizeof *copy);
  if (!copy) abort();
  *copy = buffer;
  recorder_lock();
  *end = copy;
  end = &copy->next;
  recorder_unlock();
}

static Error allocated(Error error, const char *kind, void *const *address, size_t size) {
  if (!error && *address && size) add((Buffer){.kind = kind, .address = *address, .size = size});
  return error;
}

static void unlink_buffer(Buffer **link) {
  Buffer *buffer = *link;
  if (!(*link = buffer->next)) end = link;
  free(buffer);
}

/* The caller holds the lock, so that no other thread records the buffer while it is being freed. */
static Error freed(Error error, const void *address) {
  for (Buffer **link = &buffers; !error && *link; link = &(*link)->next) {
    if ((*link)->address != address || (*link)->symbol || (*link)->is_gone) continue;
    (*link)->is_gone = true;
    if (!(*link)->recorded.hashes) unlink_buffer(link);
    break;
  }
  recorder_unlock();
  return error;
}

static void locate_variable(Buffer *variable) {
  void *address = NULL;
  if (!variable->managed_in)
    cudaGetSymbolAddress(&address, variable->handle);
  else if (__cudaInitModule && __cudaInitModule(variable->managed_in))
    address = *(void **)variable->handle;
  variable->address = address;
  variable->is_gone = !address;
}

static void announce(Buffer *buffer) {
  buffer->recorded = record_new_buffer(buffer->kind, (uintptr_t)buffer->address, buffer->size);
  if (buffer->symbol) {
    char *name = readable_name(buffer->symbol), *scope_end = strrchr(name, ':');
    record_text("name", scope_end ? scope_end + 1 : name);
    record_text("symbol", buffer->symbol);
    free(name);
  }
  record_close();
}

static bool read_buffer(Buffer *buffer) {
  static char staging[STAGING_BYTES];
  for (size_t at = 0; at < buffer->size; at += STAGING_BYTES) {
    size_t count = buffer->size - at < STAGING_BYTES ? buffer->size - at : STAGING_BYTES;
    if (cudaMemcpy(staging, buffer->address + at, count, COPY_BY_ADDRESS)) return false;
    record_contents(&buffer->recorded, at, staging, count);
  }
  return true;
}

static void drop_gone_buffers(void) {
  for (Buffer **link = &buffers; *link;) {
    if (!(*link)->is_gone) {
      link = &(*link)->next;
      continue;
    }
    if ((*link)->recorded.hashes) record_free_buffer(&(*link)->recorded);
    unlink_buffer(link);
  }
}

void record_buffers(void) {
  Error programs_own = cudaPeekAtLastError();
  drop_gone_buffers();
  for (Buffer *buffer = buffers; buffer; buffer = buffer->next) {
    if (!buffer->address) locate_variable(buffer);
    if (buffer->is_gone) continue;
    if (!buffer->recorded.hashes) announce(buffer);
    buffer->is_gone = !read_buffer(buffer);
  }
  drop_gone_buffers();
  if (!programs_own) cudaGetLastError();
}

/* ---- Variables ---- */

WRAP(void, __cudaRegisterVar, void **module, char *handle, char *address, const char *symbol,
     int is_extern, size_t size, int is_constant, int is_global) {
  __real___cudaRegisterVar(module, handle, address, symbol, is_extern, size, is_constant,
                           is_global);
  add((Buffer){.kind = "variable", .size = size, .symbol = symbol, .handle = handle});
}

WRAP(void, __cudaRegisterManagedVar, void **module, void **slot, char *address, const char *symbol,
     int is_extern, size_t size, int is_constant, int is_global) {
  __real___cudaRegisterManagedVar(module, slot, address, symbol, is_extern, size, is_constant,
                                  is_global);
  add((Buffer){
      .kind = "variable", .size = size, .symbol = symbol, .handle = slot, .managed_in = module});
}

WRAP(Error, cudaDeviceReset, void) {
  recorder_lock();
  for (Buffer *buffer = buffers; buffer; buffer = buffer->next) {
    if (!buffer->symbol) {
      buffer->is_gone = true;
      continue;
    }
    if (buffer->recorded.hashes) record_free_buffer(&buffer->recorded);
    buffer->address = NULL;
  }
  Error error = __real_cudaDeviceReset();
  recorder_unlock();
  return error;
}

/* ---- Allocations ---- */

WRAP(Error, cudaMalloc, void **address, size_t size) {
  return allocated(__real_cudaMalloc(address, size), "device", address, size);
}

WRAP(Error, cudaMallocManaged, void **address, size_t size, unsigned flags) {
  return allocated(__real_cudaMallocManaged(address, size, flags), "managed", address, size);
}

WRAP(Error, cudaMallocHost, void **address, size_t size) {
  return allocated(__real_cudaMallocHost(address, size), "host", address, size);
}

WRAP(Error, cudaHostAlloc, void **address, size_t size, unsigned flags) {
  return allocated(__real_cudaHostAlloc(address, size, flags), "host", address, size);
}

WRAP(Error, cudaHostRegister, void *address, size_t size, unsigned flags) {
  return allocated(__real_cudaHostRegister(address, size, flags), "host", &address, size);
}

WRAP(Error, cudaMallocPitch, void **address, size_t *pitch, size_t width, size_t height) {
  Error error = __real_cudaMallocPitch(address, pitch, width, height);
  return error ? error : allocated(0, "device", address, *pitch * height);
}

WRAP(Error, cuMemAlloc_v2, void **address, size_t size) {
  return allocated(__real_cuMemAlloc_v2(address, size), "device", address, size);
}

WRAP(Error, cuMemAllocManaged, void **address, size_t size, unsigned flags) {
  return allocated(__real_cuMemAllocManaged(address, size, flags), "managed", address, size);
}

typedef struct {
  void *address;
  size_t pitch;
} Pitched;

typedef struct {
  size_t width, height, depth;
} Extent;

WRAP(Error, cudaMalloc3D, Pitched *pitched, Extent extent) {
  Error error = __real_cudaMalloc3D(pitched, extent);
  if (error) return error;
  return allocated(0, "device", &pitched->address, pitched->pitch * extent.height * extent.depth);
}

#define WRAP_FREE(name)                                                                            \
  WRAP(Error, name, void *address) {                                                               \
    recorder_lock();                                                                               \
    return freed(__real_##name(address), address);                                                 \
  }
WRAP_FREE(cudaFree)
WRAP_FREE(cuMemFree_v2)
WRAP_FREE(cudaFreeHost)
WRAP_FREE(cudaHostUnregister)

/* What a graph allocates exists only while it runs. */
#define WRAP_POOL_CALLS(suffix, meant)                                                             \
  WRAP(Error, cudaMallocAsync##suffix, void **address, size_t size, Stream stream) {               \
    Error error = __real_cudaMallocAsync##suffix(address, size, stream);                           \
    return is_being_captured(meant) ? error : allocated(error, "device", address, size);           \
  }                                                                                                \
  WRAP(Error, cudaMallocFromPoolAsync##suffix, void **address, size_t size, void *pool,            \
       Stream stream) {                                                                            \
    Error error = __real_cudaMallocFromPoolAsync##suffix(address, size, pool, stream);             \
    return is_being_captured(meant) ? error : allocated(error, "device", address, size);           \
  }                                                                                                \
  WRAP(Error, cudaFreeAsync##suffix, void *address, Stream stream) {                               \
    recorder_lock();                                                                               \
    return freed(__real_cudaFreeAsync##suffix(address, stream), address);                          \
  }
EACH_STREAM_MODE(WRAP_POOL_CALLS)
