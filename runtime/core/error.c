/* The last error, and the failures that the program never looked at. */
#include "base/array.h"
#include "base/text.h"
#include "cuda.h"
#include "emu/execute/tasks/host_turns.h"
#include "emu/execute/tasks/run.h"
#include "emu/report/report.h"
#include "runtime/core/context.h"
#include "runtime/core/device.h"
#include "runtime/core/diagnosis.h"
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

typedef struct Failure {
  ApiCall call;
  cudaError_t code;
  pthread_t thread;
  char *reason;
  Diagnosis diagnosis;
  uint64_t count;
  struct Failure *next;
} Failure;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Failure *unseen;
static atomic_bool has_started, is_forked; /* a forked child has no worker threads */

static const struct {
  cudaError_t code;
  const char *name, *text;
} errors[] = {
#define CUEMU_ERROR(name, value, text) {name, #name, text},
#include "cuemu/errors.def"
#undef CUEMU_ERROR
};

static const char *describe(cudaError_t code, bool by_name) {
  for (size_t i = 0; i < COUNT_OF(errors); i++)
    if (errors[i].code == code) return by_name ? errors[i].name : errors[i].text;
  return "unrecognized error code";
}

const char *cudaGetErrorName(cudaError_t error) { return describe(error, true); }
const char *cudaGetErrorString(cudaError_t error) { return describe(error, false); }

const CuemuSite *(*api_find_caller)(const char *name);

void (*api_on_enter)(HostThread *thread), (*api_on_leave)(HostThread *thread);

bool api_enter(const char *name, bool is_driver) {
  HostThread *thread = host_thread();
  if (thread->is_in_call) return false;
  ApiCall call = {name, cuemu_call_site, .is_driver = is_driver,
                  .is_per_thread = cuemu_next_call_is_per_thread};
  cuemu_next_call_is_per_thread = false;
  cuemu_call_site = NULL;
  if (!call.site && api_find_caller) call.site = api_find_caller(name);
  thread->call = call;
  if (!is_driver) context_start_implicitly();
  if (api_on_enter) api_on_enter(thread);
  return thread->is_in_call = true;
}

void api_leave(const bool *is_outermost) {
  if (!*is_outermost) return;
  host_thread()->is_in_call = false;
  if (api_on_leave) api_on_leave(host_thread());
  host_turn_may_end();
}

const char *driver_error_name(int code) {
  switch (code) {
#define CUEMU_ERROR(name, value)                                                                   \
  case value: return #name;
#include "cuemu/driver_errors.def"
#undef CUEMU_ERROR
  }
  return NULL;
}

/* Runs in a forked child. The parent reports the failures from before the fork, so the child
 * forgets them. */
static void note_fork(void) {
  is_forked = has_started;
  lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  unseen = NULL;
}

cudaError_t api_check_caller(void) {
  REQUIRE(!current_task, cudaErrorNotPermitted, "a host function in a stream must not call CUDA");
  REQUIRE(!is_forked, cudaErrorInitializationError,
          "the process was forked from one that had used CUDA");
  if (!has_started && !atomic_exchange(&has_started, true)) emu_begin();
  return api_call.is_driver ? cudaSuccess : device_check_any();
}

cudaError_t sticky_error(void) {
  static const cudaError_t codes[] = {[DEVICE_HEALTHY] = cudaSuccess,
                                      [DEVICE_ASSERTED] = cudaErrorAssert,
                                      [DEVICE_TRAPPED] = cudaErrorLaunchFailure,
                                      [DEVICE_ILLEGAL_ADDRESS] = cudaErrorIllegalAddress,
                                      [DEVICE_MISALIGNED_ADDRESS] = cudaErrorMisalignedAddress,
                                      [DEVICE_INVALID_PC] = cudaErrorInvalidPc};
  return codes[device_health()];
}

cudaError_t api_device_status(void) {
  cudaError_t code = sticky_error();
  if (code != cudaSuccess && device_is_lost() && !api_call.is_driver)
    code = cudaErrorDevicesUnavailable;
  if (code != cudaSuccess && !api_call.is_driver) host_thread()->last_error = code;
  return code;
}

static void diagnosis_clear(Diagnosis *diagnosis) {
  free(diagnosis->explanation);
  free(diagnosis->help);
  json_decref(diagnosis->evidence);
  *diagnosis = (Diagnosis){0};
}

static void add_diagnosis(Finding *finding, const Diagnosis *diagnosis, const CuemuSite *call) {
  if (diagnosis->cause) finding_explain(finding, diagnosis->cause, "%s", diagnosis->explanation);
  if (diagnosis->help) finding_advise(finding, "%s", diagnosis->help);
  finding->evidence = json_incref(diagnosis->evidence);
  finding->mistake = diagnosis->mistake.what ? diagnosis->mistake : (Mistake){.what = call};
}

/* compute-sanitizer counts every failed call, whether or not the program looks. */
static void report_failed_call(cudaError_t code, const Diagnosis *diagnosis, const char *format,
                               va_list arguments) {
  Finding *finding = finding_open(KIND_API_ERROR, SEVERITY_ERROR,
                                  place_on_host(api_call.site, NULL, "call"), NULL, NULL);
  if (!finding) return;
  const char *name = api_call.is_driver ? driver_error_name(code) : NULL;
  finding->message =
      emu_format("%s failed with %s", api_call.is_launch ? "a launch" : api_call.name,
                 name ? name : cudaGetErrorName(code));
  if (vasprintf(&finding->places[0].label, format, arguments) < 0) emu_fail("out of memory");
  add_diagnosis(finding, diagnosis, api_call.site);
  finding_close(finding);
}

/* One record serves all the failures of a line, so that a loop of them needs no more memory. */
static const FailedCall *remember(const Diagnosis *diagnosis, const char *format,
                                  va_list arguments) {
  static ARRAY_OF(FailedCall *) known;
  HOLD(&lock);
  ARRAY_EACH(call, &known) {
    if ((*call)->site == api_call.site) return *call;
  }
  va_list copy;
  va_copy(copy, arguments);
  FailedCall *call = emu_alloc(sizeof *call);
  *call = (FailedCall){api_call.site, api_call.is_launch ? "launch" : api_call.name,
                       diagnosis->cause ? emu_format("%s", diagnosis->explanation)
                                        : emu_format_list(format, copy),
                       diagnosis->help ? emu_format("%s", diagnosis->help) : NULL};
  va_end(copy);
  ARRAY_APPEND(&known, call);
  return call;
}

static bool sets_last_error(const ApiCall *call) {
  return !call->is_driver && !call->library_status;
}

/* If it keeps the diagnosis for a later report, it leaves the caller's empty. */
static void fail(cudaError_t code, Diagnosis *diagnosis, const char *format, va_list arguments) {
  if (sets_last_error(&api_call) && code != cudaErrorNotReady) host_thread()->last_error = code;
  if (api_call.site) api_call.failure = remember(diagnosis, format, arguments);
  if (report_journal.failed_calls_are_errors && code != cudaErrorNotReady &&
      !api_call.library_status) {
    report_failed_call(code, diagnosis, format, arguments);
    return;
  }
  if (!api_call.site || !(api_call.site->flags & SITE_RESULT_UNUSED || api_call.keeps_status)) {
    /* In a forked child all calls fail for one reason, so to check one is to check them all. */
    if (is_forked) cudaPeekAtLastError();
    return;
  }
  pthread_mutex_lock(&lock);
  Failure *failure = unseen;
  while (failure && !(failure->call.site == api_call.site && failure->code == code &&
                      pthread_equal(failure->thread, pthread_self())))
    failure = failure->next;
  if (!failure) {
    failure = emu_alloc(sizeof *failure);
    *failure = (Failure){api_call,   code, pthread_self(), emu_format_list(format, arguments),
                         *diagnosis, 0,    unseen};
    *diagnosis = (Diagnosis){0};
    unseen = failure;
  }
  failure->count++;
  pthread_mutex_unlock(&lock);
}

cudaError_t api_fail(int code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fail(code, &(Diagnosis){0}, format, arguments);
  va_end(arguments);
  return code;
}

cudaError_t api_fail_because(int code, Diagnosis diagnosis, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fail(code, &diagnosis, format, arguments);
  va_end(arguments);
  diagnosis_clear(&diagnosis);
  return code;
}

static void forget_failures(bool (*is_seen)(const Failure *failure)) {
  HOLD(&lock);
  for (Failure **link = &unseen, *failure; (failure = *link);) {
    if (!is_seen(failure)) {
      link = &failure->next;
      continue;
    }
    *link = failure->next;
    free(failure->reason);
    diagnosis_clear(&failure->diagnosis);
    free(failure);
  }
}

static bool is_last_error(const Failure *failure) {
  return sets_last_error(&failure->call) && failure->code == host_thread()->last_error &&
         pthread_equal(failure->thread, pthread_self());
}

static bool has_kept_status(const Failure *failure) { return failure->call.keeps_status; }

void api_see_kept_statuses(void) { forget_failures(has_kept_status); }

cudaError_t cudaPeekAtLastError(void) {
  if (!device_count()) host_thread()->last_error = cudaErrorNoDevice;
  if (host_thread()->last_error != cudaSuccess) forget_failures(is_last_error);
  return host_thread()->last_error;
}

cudaError_t cudaGetLastError(void) {
  cudaError_t code = cudaPeekAtLastError();
  host_thread()->last_error = cudaSuccess;
  return code;
}

static void report_unseen(const Failure *failure) {
  bool is_launch = failure->call.is_launch;
  Severity severity = is_launch || failure->call.has_work ? SEVERITY_ERROR : SEVERITY_WARNING;
  Finding *finding = finding_open(KIND_API_ERROR, severity,
                                  place_on_host(failure->call.site, NULL, "call"), NULL, NULL);
  if (!finding) return;
  const char *code =
      failure->call.is_driver ? driver_error_name(failure->code) : failure->call.library_status;
  finding->count = failure->count;
  const CuemuFile *file = failure->call.site->file;
  bool has_program = !file || strcmp(file->name, LAUNCH_FILE) != 0;
  finding->message = emu_format("%s failed with %s%s", is_launch ? "a launch" : failure->call.name,
                                code ? code : cudaGetErrorName(failure->code),
                                has_program ? ", and the program never checked" : "");
  finding->places[0].label = emu_format("%s", failure->reason);
  finding->help = is_launch && !failure->call.is_driver
                      ? "the kernel did not run; call cudaGetLastError() after each launch"
                      : "check what each CUDA call returns";
  if (failure->call.has_work)
    finding->help = "the call did nothing; check the status that it returns";
  if (failure->call.keeps_status)
    finding->help = "the call did nothing; call cublasGetError() after it";
  if (failure->code == cudaErrorMissingConfiguration)
    finding->help = "the kernel did not run; launch it with <<<blocks, threads>>>";
  if (!has_program) finding->help = "the kernel did not run; correct the launch line";
  add_diagnosis(finding, &failure->diagnosis, failure->call.site);
  finding_close(finding);
}

static void audit_failures(void) {
  pthread_mutex_lock(&lock);
  for (const Failure *failure = unseen; failure; failure = failure->next) report_unseen(failure);
  pthread_mutex_unlock(&lock);
}

__attribute__((constructor(103))) static void start(void) {
  emu_at_any_end(audit_failures);
  pthread_atfork(NULL, NULL, note_fork);
}
