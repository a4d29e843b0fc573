/* call.h: how a library's function begins, fails, and gives work to a stream.
 *
 * A library has statuses of its own, in which 0 is success. Its failures do not become CUDA's last
 * error. */
#ifndef CUEMU_LIBRARIES_CALL_H
#define CUEMU_LIBRARIES_CALL_H
#include "runtime/core/api.h"

/* Begins a function, which reports call `name`. The runtime's functions may be called within it. */
#define LIBRARY_SCOPE(name)                                                                        \
  __attribute__((cleanup(api_leave), unused)) const bool api_scope = api_enter(name, false)

/* Records why the current call returns the status that is called `status`. That is reported if the
 * program ignores the result: as an error if the call was to give work to a stream, and else as a
 * warning. */
void library_fail(const char *status, const char *format, ...) PRINTF_LIKE(2);
/* `status` must be the name of a constant. */
#define LIBRARY_REQUIRE(condition, status, ...)                                                    \
  do {                                                                                             \
    if (condition) break;                                                                          \
    library_fail(#status, __VA_ARGS__);                                                            \
    return status;                                                                                 \
  } while (0)

/* Warns of the current call, which goes on. `help` must be a literal. */
void library_warn(const char *help, const char *format, ...) PRINTF_LIKE(2);

/* Says that the current call is to give work to a stream. Call it before testing the arguments. */
static inline void library_expect_work(void) { api_call.has_work = true; }

/* Runs on a worker, in its stream's order. It must pass all device memory that it touches through
 * operands_use, and must not call CUDA. */
typedef void RoutineBody(const void *arguments);

/* Gives the stream a copy of the arguments, and `body` to run on them. If the stream is being
 * captured they become a node, which may run many times, even after the library's handle is gone.
 *
 * On failure the caller only has to choose its own status: the reason has been recorded. */
cudaError_t library_submit(cudaStream_t stream, RoutineBody *body, const void *arguments,
                           size_t size);
/* The same for a routine that has a result for the host. It returns once `body` has run, and cannot
 * be captured. */
cudaError_t library_run(cudaStream_t stream, RoutineBody *body, const void *arguments, size_t size);

/* Ends the run with "FILE:LINE: CALL: cuemu does not support FEATURE". */
_Noreturn void library_unsupported(const char *format, ...) PRINTF_LIKE(1);
/* Defines a function that does only that. */
#define LIBRARY_LACKS(name, feature)                                                               \
  int name(void) {                                                                                 \
    LIBRARY_SCOPE(#name);                                                                          \
    library_unsupported(feature);                                                                  \
  }
/* If the stream is being captured, invalidates that capture and returns true. */
bool library_break_capture(cudaStream_t stream);

#endif
