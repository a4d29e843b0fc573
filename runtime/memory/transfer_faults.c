/* The faults of a copy that CUDA accepts without an error. */
#include "base/os.h"
#include "base/run_options.h"
#include "emu/check/faults/copy_fault.h"
#include "emu/memory/arena.h"
#include "runtime/memory/host_heap.h"
#include "runtime/memory/transfer_rows.h"

typedef struct {
  const char *start, *end, *end_of_storage;
} StdVector;

/* The whole buffer counts as filled if the vector has handed it on, as by a swap or a move. */
static size_t filled_bytes(HostBuffer buffer) {
  const StdVector *vector = buffer.vector;
  bool still_owns = vector && os_mapped_bytes(vector, sizeof *vector) == sizeof *vector &&
                    vector->start == buffer.base &&
                    vector->end_of_storage == buffer.base + buffer.size;
  return still_owns ? (size_t)(vector->end - vector->start) : buffer.size;
}

/* Whether the vector is the first of several, which together have as many bytes as the copy. */
static bool is_first_row(HostBuffer buffer, size_t size) {
  HostBuffer outer = host_heap_block_at(buffer.vector);
  if (!buffer.vector || outer.base != buffer.vector) return false;
  const StdVector *row = buffer.vector;
  size_t total = 0;
  for (size_t left = outer.size / sizeof *row; left && total < size; left--, row++)
    total += (uintptr_t)row->end - (uintptr_t)row->start;
  return total == size;
}

/* Reports a range of ordinary host memory that leaves its buffer, and returns by how many bytes. */
static size_t excess_of(const char *start, size_t size, bool writes, const TaskRecord *call) {
  if (arena_contains(start) || arena_find(start)) return 0;
  HostBuffer buffer = host_buffer_described(start, writes, call->call_site);
  Place place = place_on_host(call->call_site, call, writes ? "write" : "read");
  if (buffer.base ? host_heap_has_freed(buffer) : host_heap_is_freed_at(start, size)) {
    fault_freed_on_host(place, size, buffer.allocated_at, buffer.vector);
    return size;
  }
  if (!buffer.base) buffer = host_heap_block_at(start);
  if (!buffer.base) {
    size_t mapped = os_mapped_bytes(start, size);
    if (mapped < size) fault_unmapped_on_host(place, size, mapped);
    return size - mapped;
  }
  size_t offset = start - buffer.base, filled = filled_bytes(buffer);
  if (size <= buffer.size - offset) {
    if (offset + size > filled) fault_beyond_vector(place, filled, offset, size);
    return 0;
  }
  if (is_first_row(buffer, size))
    fault_nested_vectors(place, filled, offset, size);
  else
    fault_host_buffer(place, &(Object){OBJECT_HOST, (char *)buffer.base, .size = filled}, start,
                      size, buffer.allocated_at);
  return size - (buffer.size - offset);
}

bool transfer_host_side_fits(const void *start, size_t size, bool writes) {
  TaskRecord call = api_task_record(TASK_WORK);
  return emu_options.fast || !excess_of(start, size, writes, &call);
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
