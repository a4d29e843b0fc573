#include "runtime/transfer.h"
#include "emu/arena.h"
#include "emu/host.h"
#include "runtime/stream.h"
#include <stdlib.h>
#include <string.h>

typedef struct {
  Task task;
  Transfer transfer;
  void *staged; /* a copy of ordinary host memory, which the caller may reuse at once */
} TransferTask;

static void run(Task *task) {
  const Transfer *transfer = &((TransferTask *)task)->transfer;
  range_transfer(task, transfer->to, transfer->from, transfer->bytes);
  if (transfer->fills)
    memset(transfer->to, transfer->byte, transfer->bytes);
  else
    memmove(transfer->to, transfer->from, transfer->bytes);
}

static void release(Task *task) {
  free(((TransferTask *)task)->staged);
  free(task);
}

static cudaError_t check_side(const void *start, size_t bytes, bool writes, bool on_device) {
  const char *side = writes ? "destination" : "source";
  REQUIRE(start, cudaErrorInvalidValue, "the %s is null", side);
  REQUIRE(range_is_in_order(start, bytes, writes, api_call.name, api_call.site),
          cudaErrorInvalidValue, "the %s is not within one live allocation", side);
  REQUIRE(!on_device || arena_find_live(start), cudaErrorInvalidValue,
          "the %s is host memory, and should be on the device; are the arguments swapped?", side);
  return cudaSuccess;
}

static bool is_on_host(const Region *region) {
  return !region || region->kind == MEMORY_PINNED || region->kind == MEMORY_REGISTERED;
}

/* The rules of "API synchronization behavior" in the CUDA runtime's manual. */
static bool host_waits(const Transfer *transfer, const Region *target, const Region *source) {
  if (transfer->fills) return !transfer->is_async && is_on_host(target);
  if (transfer->is_async) return !target || (is_on_host(target) && is_on_host(source));
  return !target || !source || target->kind != MEMORY_DEVICE || source->kind != MEMORY_DEVICE;
}

cudaError_t transfer_submit(Transfer transfer) {
  Stream *stream;
  cudaMemcpyKind kind = transfer.kind;
  REQUIRE((unsigned)kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection,
          "%d is not a cudaMemcpyKind", (int)kind);
  TRY(stream_find(transfer.stream, &stream));
  if (!transfer.bytes) return cudaSuccess;
  TRY(check_side(transfer.to, transfer.bytes, true,
                 transfer.fills || kind == cudaMemcpyHostToDevice ||
                     kind == cudaMemcpyDeviceToDevice));
  if (!transfer.fills)
    TRY(check_side(transfer.from, transfer.bytes, false,
                   kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice));
  const Region *target = arena_find_live(transfer.to),
               *source = transfer.fills ? NULL : arena_find_live(transfer.from);
  bool waits = host_waits(&transfer, target, source);
  REQUIRE(!waits || !current_task, cudaErrorNotPermitted,
          "a host function in a stream must not wait for the device");
  bool device_only =
      target && target->kind == MEMORY_DEVICE && (!source || source->kind == MEMORY_DEVICE);
  TransferTask *work = emu_alloc(sizeof *work);
  work->task = (Task){.record = api_task_record(TASK_WORK),
                      .run = run,
                      .release = release,
                      .awaited = waits || (device_only && stream_orders_everything(stream))};
  if (!waits && !transfer.fills && !source)
    transfer.from = work->staged =
        memcpy(emu_resize(NULL, transfer.bytes), transfer.from, transfer.bytes);
  work->transfer = transfer;
  stream_submit(stream, &work->task);
  return waits ? stream_synchronize(stream) : cudaSuccess;
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
  API_BEGIN();
  return transfer_submit((Transfer){.to = to, .from = from, .bytes = bytes, .kind = kind});
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  API_BEGIN();
  return transfer_submit((Transfer){
      .to = to, .from = from, .bytes = bytes, .kind = kind, .is_async = true, .stream = stream});
}

cudaError_t cudaMemset(void *to, int byte, size_t bytes) {
  API_BEGIN();
  return transfer_submit((Transfer){.to = to, .bytes = bytes, .fills = true, .byte = byte});
}

cudaError_t cudaMemsetAsync(void *to, int byte, size_t bytes, cudaStream_t stream) {
  API_BEGIN();
  return transfer_submit((Transfer){
      .to = to, .bytes = bytes, .fills = true, .byte = byte, .is_async = true, .stream = stream});
}
