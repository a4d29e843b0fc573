#include "cuemu/tensors.h"
#include "base/run_options.h"
#include "emu/check/transfers.h"
#include "runtime/core/capture.h"
#include "runtime/memory/memory.h"
#include <stdlib.h>

typedef struct {
  Task task;
  TensorAccess access;
} AccessTask;

static void note_runs(TaskOrder *task, const TensorAccess *access, const char *start,
                      uint32_t axis) {
  if (axis < access->axes)
    for (int64_t i = 0; i < access->counts[axis]; i++)
      note_runs(task, access, start + i * access->strides[axis], axis + 1);
  else if (access->use == TENSOR_WRITTEN)
    range_transfer(task, start, NULL, access->bytes);
  else if (access->use == TENSOR_READ)
    range_transfer(task, NULL, start, access->bytes);
  else
    range_read_in_part(task, start, access->bytes);
}

static void run(Task *task) {
  const TensorAccess *access = &((AccessTask *)task)->access;
  note_runs(&task->order, access, access->start, 0);
}

static void release(Task *task) { free(task); }

static void submit(Stream *stream, TensorAccess access) {
  AccessTask *work = emu_alloc(sizeof *work);
  *work =
      (AccessTask){{.record = api_task_record(TASK_WORK), .run = run, .release = release}, access};
  /* As for a copy, a claim saves a stamp on each word. */
  const Region *region = arena_find_live(access.start);
  if (!access.axes && region && region->kind == MEMORY_DEVICE && stream_orders_everything(stream)) {
    ClaimKind kind = access.use == TENSOR_WRITTEN ? CLAIM_WRITE : CLAIM_READ;
    work->task.claims[0] = (Claim){kind, access.start, access.bytes};
    work->task.awaited = true;
  }
  stream_submit(stream, &work->task);
}

static cudaError_t await_stream(Stream *stream) {
  Frontier work = {0};
  stream_frontier(stream, &work);
  frontier_await(&work);
  frontier_clear(&work);
  return api_device_status();
}

cudaError_t cuemu_python_await_stream(cudaStream_t handle) {
  API_BEGIN();
  Stream *stream;
  TRY(stream_find_for_work(handle, &stream));
  return stream->capture ? capture_refuse(stream) : await_stream(stream);
}

/* Only calls with certain names are given their line in Python. */
static bool enter_as(const char *name, const char *call) {
  if (api_find_caller) cuemu_call_site = (CuemuSite *)api_find_caller(call);
  return api_enter(name, false);
}

cudaError_t cuemu_python_note_accesses(const char *name, cudaStream_t handle,
                                       const TensorAccess *accesses, size_t count) {
  if (emu_options.fast) return cudaSuccess;
  __attribute__((cleanup(api_leave), unused)) const bool scope = enter_as(name, "cudaMemcpy");
  Stream *stream;
  TRY(api_check_caller());
  TRY(stream_find_for_work(handle, &stream));
  if (stream->capture) return capture_refuse(stream);
  for (size_t i = 0; i < count; i++) submit(stream, accesses[i]);
  return await_stream(stream);
}

void cuemu_python_free_tensor(void *start) {
  __attribute__((cleanup(api_leave), unused)) const bool scope = enter_as("free", "cudaFree");
  Region *region = arena_find_live(start);
  if (!region || api_check_caller()) return;
  Frontier work = {0};
  device_frontier(&work);
  frontier_await(&work);
  frontier_clear(&work);
  memory_free(region, api_call.site);
}

const char *cuemu_python_engines(void) {
  if (emu_options.fast) return "unchecked";
  return emu_options.kernels || emu_options.sample_blocks ? NULL : "checked";
}
