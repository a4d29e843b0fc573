/* The faults of a copy that CUDA accepts without an error. */
#include "base/os.h"
#include "base/run_options.h"
#include "emu/check/faults/copy_fault.h"
#include "emu/memory/arena.h"
#include "runtime/memory/host_heap.h"
#include "runtime/memory/transfer_rows.h"

/* Reports a range of ordinary host memory that leaves its buffer, and returns by how many bytes. */
static size_t excess_of(const char *start, size_t size, bool writes, const TaskRecord *call) {
  if (arena_contains(start) || arena_find(start)) return 0;
  HostBuffer buffer = host_buffer_described(start, writes, call->call_site);
  HostBuffer block = host_heap_block_at(start);
  if (!buffer.base) buffer = block;
  size_t within =
      buffer.base ? smaller(size, buffer.base + buffer.size - start) : os_mapped_bytes(start, size);
  if (within == size) return 0;
  Place place = place_on_host(call->call_site, call, writes ? "write" : "read");
  /* Only a vector is smaller than the block that it starts. */
  if (buffer.base && buffer.base == block.base && size <= block.size - (start - block.base)) {
    fault_beyond_vector(place, buffer.size, start - buffer.base, size);
    return 0;
  }
  if (buffer.base)
    fault_host_buffer(place, &(Object){OBJECT_HOST, (char *)buffer.base, .size = buffer.size},
                      start, size, buffer.allocated_at);
  else
    fault_unmapped_on_host(place, size, within);
  return size - within;
}

/* Each side's rows lie at rising addresses, so one pass over both finds any two that overlap. */
static bool rows_overlap(const Transfer *copy) {
  for (size_t written = 0, read = 0; written < row_count(copy) && read < row_count(copy);) {
    uintptr_t to = (uintptr_t)copy->to + row_offset(copy, copy->to_pitch, written),
              from = (uintptr_t)copy->from + row_offset(copy, copy->from_pitch, read);
    /* A row that is copied onto itself keeps its bytes, in whatever order they move. */
    if (to == from && written == read)
      written++, read++;
    else if (to < from ? from - to < copy->bytes : to - from < copy->bytes)
      return true;
    else
      to < from ? written++ : read++;
  }
  return false;
}

void transfer_find_faults(Transfer *transfer, const TaskRecord *call) {
  if (emu_options.fast || transfer->is_examined || transfer->fill_size || is_empty(transfer))
    return;
  transfer->is_examined = true;
  transfer->from_excess =
      excess_of(transfer->from, span(transfer, transfer->from_pitch), false, call);
  transfer->to_excess = excess_of(transfer->to, span(transfer, transfer->to_pitch), true, call);
  if (!transfer->from_excess && !transfer->to_excess && rows_overlap(transfer))
    fault_overlapping_copy(place_on_host(call->call_site, call, "write"),
                           (intptr_t)transfer->to - (intptr_t)transfer->from,
                           row_count(transfer) * transfer->bytes);
}
