#include "runtime/core/callback.h"
#include "abi/callback.h"
#include "runtime/core/capture.h"
#include <stdlib.h>
#include <string.h>

typedef struct {
  Task task;
  cudaHostNodeParams host;
  cudaStreamCallback_t callback; /* in place of host.fn */
  cudaStream_t handle;
} Callback;

static void run(Task *task) {
  const Callback *callback = (const Callback *)task;
  if (callback->callback)
    callback->callback(callback->handle, sticky_error(), callback->host.userData);
  else
    callback->host.fn(callback->host.userData);
}

static void release(Task *task) { free(task); }

static bool may_signal(const void *function) {
  return (uintptr_t)function % NO_SIGNAL_ALIGNMENT != NO_SIGNAL_PREFIX_BYTES ||
         memcmp((const char *)function - NO_SIGNAL_PREFIX_BYTES, NO_SIGNAL_PREFIX,
                NO_SIGNAL_PREFIX_BYTES) != 0;
}

Task *callback_task(cudaHostNodeParams function, TaskRecord record) {
  Callback *callback = emu_alloc(sizeof *callback);
  record.may_signal = may_signal((const void *)function.fn);
  *callback =
      (Callback){.task = {.record = record, .run = run, .release = release}, .host = function};
  return &callback->task;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t handle, cudaHostFn_t function, void *data) {
  API_BEGIN();
  Stream *stream;
  cudaHostNodeParams host = {function, data};
  REQUIRE_POINTER(function);
  TRY(stream_find_for_work(handle, &stream));
  if (stream->capture) return graph_builder->add_host_function(stream, host);
  stream_submit(stream, callback_task(host, api_task_record(TASK_CALLBACK)));
  return cudaSuccess;
}

cudaError_t cudaStreamAddCallback(cudaStream_t handle, cudaStreamCallback_t function, void *data,
                                  unsigned flags) {
  API_BEGIN();
  Stream *stream;
  REQUIRE_POINTER(function);
  REQUIRE_FLAGS(flags, 0);
  TRY(stream_find_for_work(handle, &stream));
  if (stream->capture) return capture_refuse(stream);
  Callback *callback =
      (Callback *)callback_task((cudaHostNodeParams){NULL, data}, api_task_record(TASK_CALLBACK));
  callback->callback = function;
  callback->handle = handle;
  callback->task.record.may_signal = may_signal((const void *)function);
  callback->task.runs_after_failure = true;
  stream_submit(stream, &callback->task);
  return cudaSuccess;
}
