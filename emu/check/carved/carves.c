/* The names that a block has given to places in its buffers. */
#include "emu/check/carved/carving.h"
#include "emu/report/limits.h"
#include <stdlib.h>
#include <string.h>

CuemuCarving *carving_new(void) { return emu_alloc(sizeof(Carving)); }

void carving_free(CuemuCarving *fast) {
  Carving *carving = (Carving *)fast;
  cells_free(carving);
  free(carving->saved);
  free(carving);
}

void carving_begin_block(CuemuCarving *fast, CarvingBlock block) {
  Carving *carving = (Carving *)fast;
  carving->block = block;
  carving->carve_count = carving->overlap_count = carving->arrays.count = fast->owner_count = 0;
}

void carving_end_block(CuemuCarving *fast) { overlaps_decide((Carving *)fast); }

/* Only a block that carves gets this far. */
static void start_carving(Carving *carving) {
  const Launch *launch = carving->block.launch;
  cells_clear(carving);
  memset(carving->partners, 0, sizeof carving->partners);
  if (!carving->saved) carving->saved = emu_alloc(MAX_THREADS * sizeof(SavedCarves));
  for (uint32_t rank = 0; rank < dim_volume(launch->block_dim); rank++)
    carving->saved[rank].count = 0;
  carving->fast.read_carves = 0;
  carving->carve_count = 1;
}

/* Once there is no room for more names, new ones count as unknown. */
static uint32_t find_or_add(Carving *carving, Carve carve) {
  for (uint32_t at = 1; at < carving->carve_count; at++) {
    const Carve *known = &carving->carves[at];
    if (known->variable == carve.variable && known->start == carve.start &&
        known->parent == carve.parent)
      return at;
  }
  if (carving->carve_count == MAX_CARVES) {
    limit_reached(LIMIT_CARVED_NAMES);
    return 0;
  }
  carve.buffer = carve.parent ? carving->carves[carve.parent].buffer : carving->carve_count;
  carving->carves[carving->carve_count++] = carve;
  list_arrays(carving);
  return carving->carve_count - 1;
}

uint32_t cuemu_carve_buffer(const char *start, uint32_t variable) {
  Carving *carving = running_carving();
  if (!carving->carve_count) start_carving(carving);
  const CuemuVariable *buffer = &carving->block.launch->module->variables[variable];
  if (buffer->kind == VARIABLE_LOCAL) cells_forget(carving, start, buffer->size);
  return find_or_add(carving, (Carve){.variable = buffer, .start = position_in(buffer, start)});
}

uint32_t cuemu_carve(const char *start, const char *from, uint32_t parent, uint32_t site) {
  Carving *carving = running_carving();
  if (!parent) return 0;
  const CuemuVariable *buffer = buffer_of(carving, &carving->carves[parent]);
  /* A function that was passed a pointer into the middle of an array has only a slice of it. */
  if (position_in(buffer, from) != carving->carves[parent].start) return parent;
  const CuemuVariable *variables = carving->block.launch->module->variables;
  return find_or_add(carving, (Carve){.variable = &variables[carving_site(carving, site)->variable],
                                      .start = position_in(buffer, start),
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

bool has_rival(const Carving *carving, const Carve *carve) {
  for (uint32_t at = 1; at < carving->carve_count; at++)
    if (carving->carves[at].start == carve->start &&
        !are_synonyms(carving, carve, &carving->carves[at]))
      return true;
  return false;
}
