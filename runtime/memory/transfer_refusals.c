/* Why CUDA refuses a copy or a memset. */
#include "base/os.h"
#include "emu/check/faults/pointer_fault.h"
#include "emu/check/transfers.h"
#include "emu/report/wording.h"
#include "runtime/core/diagnosis.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/transfer_rows.h"
#include <string.h>

static cudaError_t refuse_null(const char *side) {
  NullAllocation failed = null_allocation_last(false);
  Diagnosis diagnosis = {0};
  if (failed.call) {
    Place here = place_on_host(api_call.site, NULL, "call");
    diagnosis =
        (Diagnosis){.cause = CAUSE_FAILED_CALL,
                    emu_format("the %s%s, for %llu bytes, gave a null pointer", failed.call,
                               at_line(failed.site, &here).text, (unsigned long long)failed.bytes),
                    emu_format("check how that size is computed, and stop if the "
                               "allocation fails"),
                    .mistake = {.what = failed.site}};
  }
  return api_fail_because(cudaErrorInvalidValue, diagnosis, "the %s is null", side);
}

static Region *region_behind(const void *start) {
  const void *pointer;
  if (os_mapped_bytes(start, sizeof pointer) < sizeof pointer) return NULL;
  memcpy((void *)&pointer, start, sizeof pointer);
  return arena_find_live(pointer);
}

static Diagnosis diagnose_host_side(const Transfer *transfer, bool writes, const char *side) {
  const Region *other =
      transfer->fill_size ? NULL : arena_find(writes ? transfer->from : transfer->to);
  if (other && !region_is_host_visible(other)) {
    return (Diagnosis){
        .cause = CAUSE_COPY_DIRECTION,
        emu_format(
            "the destination, which is the first argument, is on the %s and the source is on "
            "the %s, but the cudaMemcpyKind says otherwise",
            writes ? "host" : "device", writes ? "device" : "host"),
        emu_format("to copy to the %s, pass %s; to copy the other way, swap the two pointers and "
                   "pass %s",
                   writes ? "host" : "device",
                   writes ? "cudaMemcpyDeviceToHost" : "cudaMemcpyHostToDevice",
                   writes ? "cudaMemcpyHostToDevice" : "cudaMemcpyDeviceToHost")};
  }
  if (region_behind(writes ? transfer->to : transfer->from)) {
    return (Diagnosis){
        .cause = CAUSE_ADDRESS_OF_POINTER,
        emu_format("the %s is the address of a pointer, and not the memory that it points to",
                   side),
        emu_format("pass the pointer itself as the %s, without '&'", side)};
  }
  return (Diagnosis){.help = emu_format("pass memory from cudaMalloc as the %s; a __device__ or "
                                        "__constant__ variable needs cudaMemcpy%sSymbol",
                                        side, writes ? "To" : "From")};
}

static cudaError_t refuse_host_side(const Transfer *transfer, bool writes, const char *side) {
  Diagnosis diagnosis = diagnose_host_side(transfer, writes, side);
  api_fail_because(cudaErrorInvalidValue, diagnosis,
                   "the %s is host memory, and should be on the device", side);
  /* The program may have meant another destination than the one that it gave. */
  if (diagnosis.cause == CAUSE_COPY_DIRECTION) memory_note_failed_call(transfer->from);
  const Region *meant =
      diagnosis.cause == CAUSE_ADDRESS_OF_POINTER && writes ? region_behind(transfer->to) : NULL;
  if (meant) memory_note_failed_call(meant->fast.base);
  return cudaErrorInvalidValue;
}

static cudaError_t check_side(const Transfer *transfer, bool writes, bool on_device) {
  const char *side = writes ? "destination" : "source";
  const void *start = writes ? transfer->to : transfer->from;
  size_t bytes = span(transfer, writes ? transfer->to_pitch : transfer->from_pitch);
  if (!start) return refuse_null(side);
  /* A graph's allocation is live only while the graph runs, so only its bounds can be checked
   * now. */
  const Region *region = arena_find(start);
  if (region && region->flags & REGION_IN_GRAPH && region_holds(region, start, bytes))
    return cudaSuccess;
  TaskRecord call = api_task_record(TASK_WORK);
  REQUIRE(range_is_in_order(start, bytes, writes, &call), cudaErrorInvalidValue,
          "the %s is not within one live allocation", side);
  REQUIRE(!region || region->kind != MEMORY_HEAP || transfer->fill_size, cudaErrorInvalidValue,
          "the %s is from malloc or new in device code, which the host's copies cannot reach; let "
          "a kernel copy it to or from memory that cudaMalloc gave",
          side);
  return on_device && !region ? refuse_host_side(transfer, writes, side) : cudaSuccess;
}

cudaError_t transfer_check(const Transfer *transfer) {
  cudaMemcpyKind kind = transfer->kind;
  if (is_empty(transfer)) return cudaSuccess;
  REQUIRE((unsigned)kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection,
          "%d is not a cudaMemcpyKind", (int)kind);
  TRY(check_side(transfer, true,
                 transfer->fill_size || kind == cudaMemcpyHostToDevice ||
                     kind == cudaMemcpyDeviceToDevice));
  if (!transfer->fill_size)
    return check_side(transfer, false,
                      kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice);
  REQUIRE(row_count(transfer) == 1 || transfer->bytes <= transfer->to_pitch.row,
          cudaErrorInvalidValue, "rows of %zu bytes do not fit a pitch of %zu", transfer->bytes,
          transfer->to_pitch.row);
  REQUIRE(((uintptr_t)transfer->to | transfer->to_pitch.row) % transfer->fill_size == 0,
          cudaErrorInvalidValue, "the destination is not aligned to %u bytes", transfer->fill_size);
  return cudaSuccess;
}
