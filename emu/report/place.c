#include "emu/report/place.h"
#include "base/text.h"
#include "base/util.h"
#include <stdio.h>
#include <string.h>

static void add_frames(Place *place, const CuemuModule *module, uint32_t site) {
  for (; site && place->frame_count < MAX_FRAMES; site = module->sites[site].caller)
    if (!(module->sites[site].flags & SITE_LIBRARY))
      place->frames[place->frame_count++] = &module->sites[site];
}

static Place place_without_frames(const TaskRecord *launch, uint64_t block, uint32_t thread,
                                  const char *access) {
  return (Place){.access = access,
                 .task = launch->name,
                 .serial = launch->serial,
                 .has_thread = true,
                 .block = dim_unrank(launch->grid_dim, block),
                 .thread = dim_unrank(launch->block_dim, thread)};
}

/* In a library's own kernel there is no line of the user's, and the library's is better than none.
 */
static void ensure_frame(Place *place, const CuemuModule *module, uint32_t site) {
  if (!place->frame_count && site) place->frames[place->frame_count++] = &module->sites[site];
}

Place place_in_launch(const TaskRecord *launch, uint64_t block, uint32_t thread, uint32_t site,
                      const char *access) {
  Place place = place_without_frames(launch, block, thread, access);
  add_frames(&place, launch->module, site);
  ensure_frame(&place, launch->module, site);
  return place;
}

Place place_of_thread(const TaskRecord *launch, uint64_t block, const CuemuThread *thread,
                      uint32_t site, const char *access) {
  Place place = place_without_frames(launch, block, thread->rank, access);
  add_frames(&place, launch->module, site);
  for (uint32_t depth = smaller(thread->depth, CUEMU_MAX_CALL_DEPTH); depth-- > 0;)
    add_frames(&place, launch->module, thread->calls[depth]);
  ensure_frame(&place, launch->module, site);
  return place;
}

Place place_on_host(const CuemuSite *site, const TaskRecord *task, const char *access) {
  return (Place){.frames = {site},
                 .frame_count = site != NULL,
                 .access = access,
                 .task = task ? task->name : NULL,
                 .serial = task ? task->serial : 0};
}

const CuemuSite *place_site(const Place *place) {
  static const CuemuFile no_file = {"<unknown>", "", NULL};
  static const CuemuSite nowhere = {.file = &no_file, .function = ""};
  return place->frame_count && place->frames[0]->file ? place->frames[0] : &nowhere;
}

char *source_line(const CuemuFile *file, uint32_t number) {
  if (!file) return NULL;
  return file->text ? text_line(file->text, number) : text_read_line(file->path, number);
}

/* Programs that are compiled at run time often share a name, so their texts tell them apart. */
static bool is_same_file(const CuemuFile *a, const CuemuFile *b) {
  return a == b ||
         (strcmp(a->path, b->path) == 0 && (!a->text || !b->text || strcmp(a->text, b->text) == 0));
}

bool place_same_line(const Place *a, const Place *b) {
  const CuemuSite *one = place_site(a), *other = place_site(b);
  return one->line == other->line && is_same_file(one->file, other->file);
}

Phrase place_who(const Place *place) {
  Phrase phrase;
  if (place->has_thread)
    snprintf(phrase.text, sizeof phrase.text, "thread (%u,%u,%u) of block (%u,%u,%u)",
             place->thread.x, place->thread.y, place->thread.z, place->block.x, place->block.y,
             place->block.z);
  else
    snprintf(phrase.text, sizeof phrase.text, "%s", place->task ? place->task : "the host");
  return phrase;
}
