/* api.h: how every API function begins and fails. */
#ifndef CUEMU_RUNTIME_API_H
#define CUEMU_RUNTIME_API_H
#include "cuda_runtime_api.h"
#include "emu/task.h"
#include "emu/util.h"

/* The call that this thread is in. */
typedef struct {
  const char *name;
  const CuemuSite *site; /* NULL if cuemu-nvcc did not compile the caller */
  bool is_launch;
} ApiCall;

extern _Thread_local ApiCall api_call;

void api_enter(const char *name);
/* Makes `code` the thread's last error, and returns it. The text says why, should nobody look. */
cudaError_t api_fail(cudaError_t code, const char *format, ...) PRINTF_LIKE(2);
/* The error that an assert or a trap has left behind, as a failure of this call. */
cudaError_t api_device_status(void);
cudaError_t sticky_error(void);

#define TRY(call)                                                                                  \
  do {                                                                                             \
    cudaError_t failure = (call);                                                                  \
    if (failure != cudaSuccess) return failure;                                                    \
  } while (0)
#define REQUIRE(condition, code, ...)                                                              \
  do {                                                                                             \
    if (!(condition)) return api_fail(code, __VA_ARGS__);                                          \
  } while (0)
#define REQUIRE_POINTER(pointer) REQUIRE(pointer, cudaErrorInvalidValue, "'" #pointer "' is null")

/* For calls that still work once the device has failed, and for all others. */
#define API_ENTER() api_enter(__func__)
#define API_BEGIN() TRY((api_enter(__func__), api_device_status()))

static inline TaskRecord api_task_record(TaskKind kind) {
  return (TaskRecord){.kind = kind, .name = api_call.name, .call_site = api_call.site};
}

#endif
