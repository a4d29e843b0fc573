#include "runtime/core/handle.h"
#include <pthread.h>
#include <search.h>

static const struct {
  const char *noun;
  cudaError_t code;
} kinds[HANDLE_KIND_COUNT] = {
    [HANDLE_EVENT] = {"event", cudaErrorInvalidResourceHandle},
    [HANDLE_POOL] = {"pool", cudaErrorInvalidValue},
    [HANDLE_GRAPH] = {"graph", cudaErrorInvalidValue},
    [HANDLE_NODE] = {"node", cudaErrorInvalidValue},
    [HANDLE_EXEC] = {"executable graph", cudaErrorInvalidValue},
    [HANDLE_USER_OBJECT] = {"user object", cudaErrorInvalidValue},
    [HANDLE_PHYSICAL] = {"physical allocation", cudaErrorInvalidValue},
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *trees[HANDLE_KIND_COUNT];

static int compare_addresses(const void *a, const void *b) {
  return three_way((uintptr_t)a, (uintptr_t)b);
}

void *handle_new(HandleKind kind, size_t bytes) {
  void *object = emu_alloc(bytes);
  HOLD(&lock);
  if (!tsearch(object, &trees[kind], compare_addresses)) emu_fail("out of memory");
  return object;
}

void handle_forget(HandleKind kind, const void *handle) {
  HOLD(&lock);
  tdelete(handle, &trees[kind], compare_addresses);
}

bool handle_is_alive(HandleKind kind, const void *handle) {
  HOLD(&lock);
  return tfind(handle, &trees[kind], compare_addresses);
}

cudaError_t handle_check(HandleKind kind, const void *handle) {
  REQUIRE(handle_is_alive(kind, handle), kinds[kind].code,
          "the %s was never created, or has been destroyed", kinds[kind].noun);
  return cudaSuccess;
}
