#include "runtime/memory/transfer.h"
#include "emu/check/transfers.h"
#include "emu/execute/tasks/observer.h"
#include "emu/execute/tasks/steering.h"
#include "emu/memory/arena.h"
#include "runtime/core/capture.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/transfer_rows.h"
#include <stdlib.h>
#include <string.h>

/* CUDA's programming guide treats uploads up to this size apart from larger ones, which go through
 * a staging buffer. On an H200, a kernel saw stale data after uploads of 256 KiB to 4 MiB, and
 * never after smaller ones. */
enum { LARGEST_DIRECT_UPLOAD = 64 << 10 };

typedef struct {
  Task task;
  Transfer transfer;
  void *staged; /* a copy of ordinary host memory, which the caller may reuse at once */
} TransferTask;

/* What lies beyond a host buffer reads as poison. If the rest of the destination were left alone,
 * it would also be reported as uninitialised. */
static void read_row(char *to, const Transfer *transfer, size_t row, size_t bytes) {
  size_t readable =
      smaller(bytes, row_within(transfer, transfer->from_pitch, transfer->from_excess, row));
  memmove(to, (const char *)transfer->from + row_offset(transfer, transfer->from_pitch, row),
          readable);
  memset(to + readable, UINT8_MAX, bytes - readable);
}

static void fill_row(char *row, const Transfer *transfer) {
  if (transfer->fill_size == 1) {
    memset(row, (int)transfer->value, transfer->bytes);
    return;
  }
  memcpy(row, &transfer->value, transfer->fill_size);
  for (size_t done = transfer->fill_size; done < transfer->bytes; done *= 2)
    memcpy(row + done, row, smaller(done, transfer->bytes - done));
}

/* A stream may have freed the memory since the transfer was submitted. */
static bool is_still_there(const Task *task, const Transfer *transfer) {
  const TaskRecord *call = &task->record;
  return range_is_in_order(transfer->to, span(transfer, transfer->to_pitch), true, call) &&
         (transfer->fill_size ||
          range_is_in_order(transfer->from, span(transfer, transfer->from_pitch), false, call));
}

static void run(Task *task) {
  const Transfer *transfer = &((TransferTask *)task)->transfer;
  if (is_empty(transfer) || !is_still_there(task, transfer)) return;
  /* The check for overwrites would read the whole source. */
  if (transfer->from_excess) task->order.is_interleaved = false;
  for (size_t row = 0; row < row_count(transfer); row++) {
    char *to = (char *)transfer->to + row_offset(transfer, transfer->to_pitch, row);
    const char *from = transfer->fill_size ? NULL
                                           : (const char *)transfer->from +
                                                 row_offset(transfer, transfer->from_pitch, row);
    size_t bytes = row_within(transfer, transfer->to_pitch, transfer->to_excess, row);
    if (from) {
      range_transfer(&task->order, to, from, bytes);
      read_row(to, transfer, row, bytes);
    } else {
      range_fill(&task->order, to, bytes, &transfer->value, transfer->fill_size);
      fill_row(to, transfer);
    }
  }
}

static void release(Task *task) {
  const Transfer *transfer = &((TransferTask *)task)->transfer;
  TransferEvent event = {task, transfer->to, transfer->fill_size ? NULL : transfer->from,
                         row_count(transfer) * transfer->bytes};
  if (task->started && !is_empty(transfer)) NOTIFY(transferred, &event);
  free(((TransferTask *)task)->staged);
  free(task);
}

Task *transfer_task(const Transfer *transfer, TaskRecord record) {
  TransferTask *work = emu_alloc(sizeof *work);
  *work = (TransferTask){{.record = record, .run = run, .release = release}, *transfer, NULL};
  transfer_find_faults(&work->transfer, &record);
  return &work->task;
}

static void stage(TransferTask *work) {
  Transfer *transfer = &work->transfer;
  char *staged = work->staged = emu_resize(NULL, row_count(transfer) * transfer->bytes);
  for (size_t row = 0; row < row_count(transfer); row++)
    read_row(staged + row * transfer->bytes, transfer, row, transfer->bytes);
  transfer->from_excess = 0;
  transfer->from = staged;
  transfer->from_pitch = (Pitch){transfer->bytes, transfer->bytes * transfer->rows};
}

static bool is_in_device(const Region *region) { return region && !region_is_host_visible(region); }

/* Whether the call blocks until the transfer has finished, as it does on an H100. Managed memory
 * counts as pageable if the cudaMemcpyKind says that it is on the host. */
static bool host_waits(const Transfer *transfer, const Region *target, const Region *source) {
  if (!transfer->is_async)
    return !is_in_device(target) || (!transfer->fill_size && !is_in_device(source));
  if (transfer->fill_size) return false;
  cudaMemcpyKind kind = transfer->kind;
  bool from_host = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyHostToHost,
       to_host = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyHostToHost;
  if (!target || (to_host && target->kind == MEMORY_MANAGED)) return true;
  if (from_host && source && source->kind == MEMORY_MANAGED) return true;
  return region_is_pinned(target) && (!source || region_is_pinned(source));
}

static unsigned device_bit(const Region *region) {
  return region && region->kind == MEMORY_DEVICE ? 1U << region_device(region) : 0;
}

/* A synchronous copy that involves another device waits for all earlier work on each device
 * involved, and their later work waits for it. */
static void submit_across(unsigned devices, Stream *stream, Task *task) {
  Frontier done = {0};
  EACH_BIT(device, devices) streams_frontier((int)device, &task->after);
  stream_submit(stream, task);
  queue_frontier(stream->queue, &done);
  EACH_BIT(device, devices) streams_wait_for((int)device, &done);
  frontier_clear(&done);
}

/* A synchronous copy from pageable memory returns once its last bytes are in the staging buffer. */
static bool outlasts_call(const Transfer *transfer, const Region *target, const Region *source) {
  return !transfer->is_async && !transfer->fill_size && !source && is_in_device(target) &&
         row_count(transfer) * transfer->bytes > LARGEST_DIRECT_UPLOAD;
}

/* The call waits for the stream's earlier work. It waits for the copy too, since the caller may
 * reuse the source, but the race checks do not count that wait. */
static cudaError_t submit_upload(Stream *stream, Task *task) {
  Frontier work = {0};
  task->record.is_pageable_upload = true;
  stream_frontier(stream, &work);
  frontier_wait(&work);
  bool is_held = steering.holds_task && steering.holds_task(task);
  if (is_held) stage((TransferTask *)task);
  stream_submit(stream, task);
  if (!is_held) queue_frontier(stream->queue, &work);
  frontier_await(&work);
  frontier_clear(&work);
  return api_device_status();
}

/* While there is no non-blocking stream, all later work follows that of the default stream, which
 * therefore needs no stamps. Its claims are for such a stream that the program creates afterwards.
 * They have no gaps between rows, and a kernel reaches variables without an argument. */
static bool claim_ranges(Task *task, const Transfer *transfer, const Region *target,
                         const Region *source) {
  if (!target || target->kind != MEMORY_DEVICE || target->variable ||
      (source && (source->kind != MEMORY_DEVICE || source->variable)) || row_count(transfer) > 1)
    return false;
  task->claims[0] = (Claim){CLAIM_WRITE, transfer->to, transfer->bytes};
  if (source) task->claims[1] = (Claim){CLAIM_READ, transfer->from, transfer->bytes};
  return true;
}

cudaError_t transfer_submit(Transfer transfer) {
  Stream *stream;
  TRY(stream_find_for_work(transfer.stream, &stream));
  cudaError_t refusal = transfer_check(&transfer);
  if (refusal) memory_note_failed_call(transfer.to);
  TRY(refusal);
  transfer_find_faults(&transfer, &(TaskRecord){.name = api_call.name, .call_site = api_call.site});
  if (is_empty(&transfer)) return cudaSuccess;
  if (stream->capture) {
    TRY(transfer.is_async ? cudaSuccess : capture_refuse(stream));
    return graph_builder->add_transfer(stream, &transfer);
  }
  const Region *target = arena_find(transfer.to),
               *source = transfer.fill_size ? NULL : arena_find(transfer.from);
  bool waits = host_waits(&transfer, target, source);
  unsigned devices = device_bit(target) | device_bit(source) | 1U << stream->device;
  bool is_across = !transfer.is_async && devices != 1U << stream->device,
       is_upload = !is_across && outlasts_call(&transfer, target, source);
  Task *task = transfer_task(&transfer, api_task_record(TASK_WORK));
  task->awaited = waits && !is_upload;
  if (!task->awaited && stream_orders_everything(stream))
    task->awaited = claim_ranges(task, &transfer, target, source);
  if (!waits && !transfer.fill_size && (!source || transfer.reads_at_once))
    stage((TransferTask *)task);
  if (is_across)
    submit_across(devices, stream, task);
  else if (is_upload)
    return submit_upload(stream, task);
  else
    stream_submit(stream, task);
  return waits ? stream_synchronize(stream) : cudaSuccess;
}
