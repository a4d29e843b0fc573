/* Where the owner of a byte is kept. Shared memory has a cell for every byte. A local or global
 * buffer has cells only for the lines that the block has touched, in a hash table. Once that is
 * half full, further lines stay unchecked for the rest of the block. */
#include "emu/check/carved/carving.h"
#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 32, LINE_SLOTS = 4096 };

typedef struct Line {
  uintptr_t number;
  uint64_t used_in; /* the value of Carving.blocks_begun */
  uint8_t owners[LINE_BYTES];
  Crossing *crossings;
} Line;

void cells_free(Carving *carving) {
  free(carving->fast.owners);
  free(carving->crossings);
  for (unsigned at = 0; carving->lines && at < LINE_SLOTS; at++) free(carving->lines[at].crossings);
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

static Line *find_line(Carving *carving, uintptr_t number, bool adds) {
  if (!carving->line_count && !adds) return NULL;
  if (!carving->lines) carving->lines = emu_alloc(LINE_SLOTS * sizeof(Line));
  unsigned slot = (number * 0x9e3779b97f4a7c15U >> 32) % LINE_SLOTS;
  for (; carving->lines[slot].used_in == carving->blocks_begun; slot = (slot + 1) % LINE_SLOTS)
    if (carving->lines[slot].number == number) return &carving->lines[slot];
  if (!adds || carving->line_count == LINE_SLOTS / 2) return NULL;
  Line *line = &carving->lines[slot];
  Crossing *crossings =
      line->crossings ? line->crossings : emu_alloc(LINE_BYTES * sizeof(Crossing));
  *line = (Line){number, carving->blocks_begun, {0}, crossings};
  carving->line_count++;
  return line;
}

Cells cells_at(Carving *carving, const char *address, bool adds) {
  const Region *segment = carving->block.segment;
  uint64_t offset = (uintptr_t)address - (uintptr_t)segment->fast.base;
  if (!carving->carve_count) return (Cells){0};
  if (offset < carving->fast.owner_count)
    return (Cells){carving->fast.owners + offset, carving->crossings + offset,
                   carving->fast.owner_count - offset};
  Line *line = find_line(carving, (uintptr_t)address / LINE_BYTES, adds);
  uint32_t at = (uintptr_t)address % LINE_BYTES;
  return line ? (Cells){line->owners + at, line->crossings + at, LINE_BYTES - at} : (Cells){0};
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
