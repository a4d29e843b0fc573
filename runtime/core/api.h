/* api.h: how every API function begins and fails. */
#ifndef CUEMU_RUNTIME_API_H
#define CUEMU_RUNTIME_API_H
#include "base/util.h"
#include "cuda_runtime_api.h"
#include "emu/execute/tasks/task.h"
#include "runtime/core/host_thread.h"
#include <pthread.h>

/* The API call that this thread is in. */
#define api_call (host_thread()->call)

/* One API function may call another. The inner call then counts as part of the outer one, which is
 * the one that reports name. api_enter returns whether this is the outermost call. */
bool api_enter(const char *name, bool is_driver);
void api_leave(const bool *is_outermost);
/* If set, gives the site of a call that compiled code has not made, or NULL. It may itself make
 * calls. */
extern const CuemuSite *(*api_find_caller)(const char *name);
/* If they are set, these are told of each outermost call. */
extern void (*api_on_enter)(HostThread *thread), (*api_on_leave)(HostThread *thread);
/* Fails the current call with `code`, a cudaError_t or a CUresult, and returns it. The text gives
 * the reason, which is reported if the program never checks the error. */
cudaError_t api_fail(int code, const char *format, ...) PRINTF_LIKE(2);
/* Returns the sticky error that a failed kernel has left, if any, and makes it the last error. */
cudaError_t api_device_status(void);
/* The program has asked for the status of the calls that keep theirs. */
void api_see_kept_statuses(void);
cudaError_t sticky_error(void);
/* The name of a CUresult, or NULL if there is no such code. */
const char *driver_error_name(int code);
/* Refuses a call from a host function in a stream, or from a child process. */
cudaError_t api_check_caller(void);

/* These macros work in functions that return cudaError_t or CUresult, because the two have the same
 * values. */
#define TRY(call)                                                                                  \
  do {                                                                                             \
    int failure = (call);                                                                          \
    if (failure) return failure;                                                                   \
  } while (0)
#define REQUIRE(condition, code, ...)                                                              \
  do {                                                                                             \
    if (condition) break;                                                                          \
    api_fail(code, __VA_ARGS__);                                                                   \
    return (int)(code);                                                                            \
  } while (0)
#define REQUIRE_POINTER(pointer) REQUIRE(pointer, cudaErrorInvalidValue, "'" #pointer "' is null")
#define REQUIRE_FLAGS(flags, allowed)                                                              \
  REQUIRE(!((flags) & ~(unsigned long long)(allowed)), cudaErrorInvalidValue,                      \
          "0x%llx is not among this call's flags", (unsigned long long)(flags))

#define API_SCOPE(is_driver)                                                                       \
  __attribute__((cleanup(api_leave), unused)) const bool api_scope = api_enter(__func__, is_driver)
/* API_ENTER begins a call that still works after a kernel has failed. API_BEGIN begins any other
 * call, and returns the sticky error if there is one. */
#define API_ENTER()                                                                                \
  API_SCOPE(false);                                                                                \
  TRY(api_check_caller())
#define API_BEGIN()                                                                                \
  API_ENTER();                                                                                     \
  TRY(api_device_status())
/* Begins a launch. A failed launch that the program never checks is an error, where other calls get
 * a warning. */
#define LAUNCH_BEGIN()                                                                             \
  API_SCOPE(false);                                                                                \
  api_call.is_launch = true;                                                                       \
  TRY(api_check_caller());                                                                         \
  TRY(api_device_status())

static inline void release_held(pthread_mutex_t *const *mutex) { pthread_mutex_unlock(*mutex); }
/* Holds a mutex to the end of the block, so that TRY and REQUIRE can leave it. */
#define HOLD(mutex)                                                                                \
  __attribute__((cleanup(release_held), unused)) pthread_mutex_t *const held =                     \
      (pthread_mutex_lock(mutex), mutex)

static inline TaskRecord api_task_record(TaskKind kind) {
  return (TaskRecord){.kind = kind, .name = api_call.name, .call_site = api_call.site};
}

#endif
