/* The names that a block has given to places in its buffers. */
#include "emu/check/carved/carving.h"
#include <stdlib.h>
#include <string.h>

CuemuCarving *carving_new(void) { return emu_alloc(sizeof(Carving)); }

void carving_free(CuemuCarving *fast) {
  Carving *carving = (Carving *)fast;
  free(fast->owners);
  free(carving->crossings);
  free(carving->saved);
  free(carving);
}

void carving_begin_block(CuemuCarving *fast, CarvingBlock block) {
  Carving *carving = (Carving *)fast;
  carving->block = block;
  carving->carve_count = carving->overlap_count = fast->owner_count = 0;
}

void carving_end_block(CuemuCarving *fast) { overlaps_decide((Carving *)fast); }

static void reserve_owners(Carving *carving, uint32_t count) {
  if (count <= carving->capacity) return;
  free(carving->fast.owners);
  free(carving->crossings);
  carving->fast.owners = emu_alloc(count + CUEMU_MAX_ACCESS);
  carving->crossings = emu_alloc(count * sizeof(Crossing));
  carving->capacity = count;
}

/* Only a block that carves gets this far. */
static void start_carving(Carving *carving) {
  const Launch *launch = carving->block.launch;
  uint32_t bytes = launch_segment_size(launch);
  reserve_owners(carving, bytes);
  memset(carving->fast.owners, 0, bytes);
  memset(carving->partners, 0, sizeof carving->partners);
  if (!carving->saved) carving->saved = emu_alloc(MAX_THREADS * sizeof(SavedCarves));
  for (uint32_t rank = 0; rank < dim_volume(launch->block_dim); rank++)
    carving->saved[rank].count = 0;
  carving->fast.owner_count = bytes;
  carving->fast.read_carves = 0;
  carving->carve_count = 1;
  carving->blocks_begun++;
}

/* Once there is no room for more names, new ones count as unknown. */
static uint32_t find_or_add(Carving *carving, Carve carve) {
  for (uint32_t at = 1; at < carving->carve_count; at++) {
    const Carve *known = &carving->carves[at];
    if (known->variable == carve.variable && known->start == carve.start &&
        known->parent == carve.parent)
      return at;
  }
  if (carving->carve_count == MAX_CARVES) return 0;
  carve.buffer = carve.parent ? carving->carves[carve.parent].buffer : carving->carve_count;
  carving->carves[carving->carve_count] = carve;
  return carving->carve_count++;
}

uint32_t cuemu_carve_buffer(const char *start, uint32_t variable) {
  Carving *carving = running_carving();
  if (!carving->carve_count) start_carving(carving);
  const CuemuVariable *variables = carving->block.launch->module->variables;
  return find_or_add(carving, (Carve){.variable = &variables[variable], .start = start});
}

uint32_t cuemu_carve(const char *start, const char *from, uint32_t parent, uint32_t site) {
  Carving *carving = running_carving();
  /* A function that was passed a pointer into the middle of an array has only a slice of it. */
  if (!parent || from != carving->carves[parent].start) return parent;
  const CuemuVariable *variables = carving->block.launch->module->variables;
  return find_or_add(carving, (Carve){.variable = &variables[carving_site(carving, site)->variable],
                                      .start = start,
                                      .site = site,
                                      .parent = parent});
}

/* ---- Pointers that leave a function. Each thread remembers its latest few. ---- */

static uint32_t *saved_carve(SavedCarves *saved, const char *pointer) {
  for (uint32_t at = 0; at < smaller(saved->count, SAVED_CARVES); at++)
    if (saved->items[at].pointer == pointer) return &saved->items[at].carve;
  return NULL;
}

void cuemu_carve_save(const char *pointer, uint32_t carve) {
  Carving *carving = running_carving();
  if (!carving->carve_count) return;
  SavedCarves *saved = &carving->saved[cuemu_now.thread->rank];
  uint32_t *known = saved_carve(saved, pointer);
  if (known) *known = carve;
  if (known || !carve) return;
  uint32_t at = saved->count++ % SAVED_CARVES;
  saved->items[at].pointer = pointer;
  saved->items[at].carve = carve;
}

uint32_t cuemu_carve_find(const char *pointer) {
  Carving *carving = running_carving();
  if (!carving->carve_count) return 0;
  const uint32_t *known = saved_carve(&carving->saved[cuemu_now.thread->rank], pointer);
  return known ? *known : 0;
}

/* ---- How carves are related ---- */

bool are_of_one_buffer(const Carving *carving, const Carve *a, const Carve *b) {
  return carving->carves[a->buffer].start == carving->carves[b->buffer].start;
}

bool descends_from(const Carving *carving, const Carve *carve, const Carve *ancestor) {
  while (carve != ancestor && carve->parent) carve = &carving->carves[carve->parent];
  return carve == ancestor;
}

bool are_synonyms(const Carving *carving, const Carve *a, const Carve *b) {
  return a->start == b->start && (descends_from(carving, a, b) || descends_from(carving, b, a));
}

/* ---- The list for the debugger and the replay page ---- */

static uint32_t end_of_buffer(const Carving *carving, const Carve *carve) {
  const CuemuVariable *buffer = carving->carves[carve->buffer].variable;
  return buffer->kind == VARIABLE_SHARED ? buffer->offset + buffer->size
                                         : launch_segment_size(carving->block.launch);
}

/* A second name for a carved array, such as a helper function's, is left out. */
static bool is_listed(const Carving *carving, const Carve *carve) {
  const Carve *parent = &carving->carves[carve->parent];
  if (!carve->parent || carve->is_interior || !carve->variable->element_size) return false;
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

unsigned carving_list(const CuemuCarving *fast, CarvedArray arrays[MAX_CARVES]) {
  const Carving *carving = (const Carving *)fast;
  unsigned count = 0;
  for (uint32_t at = 1; at < carving->carve_count; at++) {
    const Carve *carve = &carving->carves[at];
    if (!is_listed(carving, carve)) continue;
    uint32_t offset = carve->start - carving->block.segment->fast.base;
    arrays[count++] =
        (CarvedArray){carve->variable, offset, end_of_buffer(carving, carve) - offset};
  }
  qsort(arrays, count, sizeof *arrays, by_offset);
  for (unsigned at = 0; at < count; at++)
    for (unsigned next = at + 1; next < count; next++)
      if (arrays[next].offset > arrays[at].offset)
        arrays[at].size = smaller(arrays[at].size, arrays[next].offset - arrays[at].offset);
  return count;
}
