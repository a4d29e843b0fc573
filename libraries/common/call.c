#include "libraries/common/call.h"
#include "base/text.h"
#include "emu/execute/tasks/observer.h"
#include "emu/report/finding.h"
#include "runtime/core/capture.h"
#include "runtime/core/routine.h"
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

typedef struct {
  Routine routine;
  RoutineBody *body;
  _Alignas(max_align_t) char arguments[];
} BoundRoutine;

typedef struct {
  Task task;
  BoundRoutine *bound;
} RoutineTask;

static void run(Task *task) {
  const BoundRoutine *bound = ((RoutineTask *)task)->bound;
  bound->body(bound->arguments);
}

static void release(Task *task) {
  if (task->started) NOTIFY(ran_routine, task);
  routine_drop(&((RoutineTask *)task)->bound->routine);
  free(task);
}

static Task *new_task(Routine *routine, TaskRecord record) {
  RoutineTask *work = emu_alloc(sizeof *work);
  *work = (RoutineTask){{.record = record, .run = run, .release = release},
                        (BoundRoutine *)routine_hold(routine)};
  return &work->task;
}

static Routine *bind_arguments(RoutineBody *body, const void *arguments, size_t size) {
  BoundRoutine *bound = emu_alloc(sizeof *bound + size);
  bound->routine = (Routine){1, new_task};
  bound->body = body;
  memcpy(bound->arguments, arguments, size);
  return &bound->routine;
}

static cudaError_t find_stream(cudaStream_t handle, Stream **stream) {
  library_expect_work();
  TRY(api_check_caller());
  TRY(api_device_status());
  return stream_find_for_work(handle, stream);
}

static void submit(Stream *stream, Routine *routine) {
  stream_submit(stream, new_task(routine, api_task_record(TASK_WORK)));
  routine_drop(routine);
}

cudaError_t library_submit(cudaStream_t handle, RoutineBody *body, const void *arguments,
                           size_t size) {
  Stream *stream;
  TRY(find_stream(handle, &stream));
  Routine *routine = bind_arguments(body, arguments, size);
  if (stream->capture) return graph_builder->add_routine(stream, routine);
  submit(stream, routine);
  return cudaSuccess;
}

cudaError_t library_run(cudaStream_t handle, RoutineBody *body, const void *arguments,
                        size_t size) {
  Stream *stream;
  TRY(find_stream(handle, &stream));
  if (stream->capture) return capture_refuse(stream);
  submit(stream, bind_arguments(body, arguments, size));
  return stream_synchronize(stream);
}

bool library_break_capture(cudaStream_t handle) {
  Stream *stream;
  if (find_stream(handle, &stream) != cudaSuccess || !stream->capture) return false;
  capture_invalidate(stream);
  return true;
}

void library_fail(const char *status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *reason = emu_format_list(format, arguments);
  va_end(arguments);
  api_call.library_status = status;
  api_fail(cudaErrorInvalidValue, "%s", reason);
  free(reason);
}

void library_warn(const char *help, const char *format, ...) {
  Finding *finding = finding_open(KIND_API_ERROR, SEVERITY_WARNING,
                                  place_on_host(api_call.site, NULL, "call"), NULL, NULL);
  if (!finding) return;
  va_list arguments;
  va_start(arguments, format);
  finding->message = emu_format_list(format, arguments);
  va_end(arguments);
  finding->help = help;
  finding_close(finding);
}

void library_unsupported(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *feature = emu_format_list(format, arguments);
  va_end(arguments);
  const CuemuSite *site = api_call.site;
  if (!site || !site->line) emu_fail("%s: cuemu does not support %s", api_call.name, feature);
  emu_fail("%s:%u: %s: cuemu does not support %s", site->file->name, site->line, api_call.name,
           feature);
}
