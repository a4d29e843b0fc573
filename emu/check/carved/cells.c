/* Where the owner of a byte is kept. Shared memory has a cell for every byte. A local or global
 * buffer has cells only for the lines that the block has touched, in a hash table that doubles
 * when it is half full. */
#include "emu/check/carved/carving.h"
#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 32, FIRST_LINE_SLOTS = 4096 };

typedef struct Line {
  uintptr_t number;
  uint64_t used_in; /* the value of Carving.blocks_begun */
  uint8_t owners[LINE_BYTES];
  Crossing *crossings; /* NULL until one is needed, since they are far larger than the owners */
} Line;

void cells_free(Carving *carving) {
  free(carving->fast.owners);
  free(carving->crossings);
  for (size_t at = 0; at < carving->line_slots; at++) free(carving->lines[at].crossings);
  free(carving->lines);
}

void cells_clear(Carving *carving) {
  uint32_t bytes = launch_segment_size(carving->block.launch);
  if (bytes > carving->capacity) {
    free(carving->fast.owners);
    free(carving->crossings);
    carving->fast.owners = emu_alloc(bytes + CUEMU_MAX_ACCESS);
    carving->crossings = emu_alloc(bytes * sizeof(Crossing));
    carving->capacity = bytes;
  }
  memset(carving->fast.owners, 0, bytes);
  carving->fast.owner_count = bytes;
  carving->line_count = 0;
  carving->blocks_begun++;
}

static bool is_used(const Carving *carving, const Line *line) {
  return line->used_in == carving->blocks_begun;
}

/* The line's slot, or the free one where it would go. */
static Line *slot_for(const Carving *carving, uintptr_t number) {
  size_t mask = carving->line_slots - 1, slot = number * 0x9e3779b97f4a7c15U >> 32 & mask;
  while (is_used(carving, &carving->lines[slot]) && carving->lines[slot].number != number)
    slot = (slot + 1) & mask;
  return &carving->lines[slot];
}

static void grow_lines(Carving *carving) {
  Line *old = carving->lines;
  size_t old_slots = carving->line_slots;
  carving->line_slots = larger(2 * old_slots, FIRST_LINE_SLOTS);
  carving->lines = emu_alloc(carving->line_slots * sizeof(Line));
  for (size_t at = 0; at < old_slots; at++) {
    if (is_used(carving, &old[at]))
      *slot_for(carving, old[at].number) = old[at];
    else
      free(old[at].crossings);
  }
  free(old);
}

static Line *find_line(Carving *carving, uintptr_t number, bool adds) {
  if (!carving->line_count && !adds) return NULL;
  if (adds && 2 * carving->line_count >= carving->line_slots) grow_lines(carving);
  Line *line = slot_for(carving, number);
  if (is_used(carving, line)) return line;
  if (!adds) return NULL;
  *line = (Line){number, carving->blocks_begun, {0}, line->crossings};
  carving->line_count++;
  return line;
}

Crossing *crossing_of(Carving *carving, const char *address, bool adds) {
  uint64_t offset = (uintptr_t)address - (uintptr_t)carving->block.segment->fast.base;
  if (!carving->carve_count) return NULL;
  if (offset < carving->fast.owner_count) return carving->crossings + offset;
  Line *line = find_line(carving, (uintptr_t)address / LINE_BYTES, false);
  if (line && adds && !line->crossings) line->crossings = emu_alloc(LINE_BYTES * sizeof(Crossing));
  return line && line->crossings ? line->crossings + (uintptr_t)address % LINE_BYTES : NULL;
}

Cells cells_at(Carving *carving, const char *address, bool adds) {
  const Region *segment = carving->block.segment;
  uint64_t offset = (uintptr_t)address - (uintptr_t)segment->fast.base;
  if (!carving->carve_count) return (Cells){0};
  if (offset < carving->fast.owner_count)
    return (Cells){carving->fast.owners + offset, carving->fast.owner_count - offset};
  Line *line = find_line(carving, (uintptr_t)address / LINE_BYTES, adds);
  uint32_t at = (uintptr_t)address % LINE_BYTES;
  return line ? (Cells){line->owners + at, LINE_BYTES - at} : (Cells){0};
}

void cells_forget(Carving *carving, const char *start, uint64_t size) {
  for (uint64_t at = 0; at < size; at += LINE_BYTES - (uintptr_t)(start + at) % LINE_BYTES) {
    Cells cells = cells_at(carving, start + at, false);
    if (cells.count) memset(cells.owners, 0, smaller(cells.count, size - at));
  }
}

void carving_note_visit(CuemuCarving *fast, const char *address, uint32_t size, bool writes) {
  Cells cells = cells_at((Carving *)fast, address, false);
  for (uint32_t at = 0; at < smaller(cells.count, size); at++)
    cells.owners[at] = writes ? 0 : cells.owners[at] | OWNER_READ;
}
