/* The carved arrays of a block, as the debugger and the replay page show them. */
#include "emu/check/carved/carving.h"
#include <stdlib.h>
#include <string.h>

const CarvedArrays *carving_arrays(const CuemuCarving *carving) {
  return &((const Carving *)carving)->arrays;
}

static uint32_t end_of_buffer(const Carving *carving, const Carve *carve) {
  const CuemuVariable *buffer = buffer_of(carving, carve);
  return buffer->kind == VARIABLE_SHARED ? buffer->offset + buffer->size
                                         : launch_segment_size(carving->block.launch);
}

/* A static buffer with rows or members is best shown in its own shape. A helper function's second
 * name for a carved array is left out. */
static bool is_listed(const Carving *carving, const Carve *carve) {
  const Carve *parent = &carving->carves[carve->parent];
  if (!carve->parent || carve->is_interior || !carve->variable->element_size) return false;
  const CuemuVariable *buffer = buffer_of(carving, carve);
  if (!is_in_shared(buffer) || (buffer->kind == VARIABLE_SHARED && buffer->rank != 1)) return false;
  if (parent->parent && parent->start == carve->start && is_listed(carving, parent) &&
      strcmp(carving_site(carving, parent->site)->function,
             carving_site(carving, carve->site)->function) != 0)
    return false;
  return carve->start >= carving->carves[carve->buffer].start &&
         carve->start < carving->block.segment->fast.base + end_of_buffer(carving, carve);
}

static int by_offset(const void *a, const void *b) {
  const CarvedArray *first = a, *second = b;
  int order = three_way(first->offset, second->offset);
  return order ? order : three_way((uintptr_t)first->variable, (uintptr_t)second->variable);
}

static void end_each_at_next(CarvedArray *arrays, uint32_t count) {
  for (uint32_t at = 0; at < count; at++)
    for (uint32_t next = at + 1; next < count; next++)
      if (arrays[next].offset > arrays[at].offset)
        arrays[at].size = smaller(arrays[at].size, arrays[next].offset - arrays[at].offset);
}

void list_arrays(Carving *carving) {
  CarvedArrays *arrays = &carving->arrays;
  if (!carving->block.keeps_list) return;
  arrays->count = 0;
  for (uint32_t at = 1; at < carving->carve_count; at++) {
    const Carve *carve = &carving->carves[at];
    if (!is_listed(carving, carve)) continue;
    uint32_t offset = carve->start - carving->block.segment->fast.base;
    arrays->items[arrays->count++] = (CarvedArray){carve->variable, buffer_of(carving, carve),
                                                   offset, end_of_buffer(carving, carve) - offset};
  }
  qsort(arrays->items, arrays->count, sizeof(CarvedArray), by_offset);
  end_each_at_next(arrays->items, arrays->count);
}
