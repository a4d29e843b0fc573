/* Uses of textures and surfaces that no check of memory would see. */
#include "base/util.h"
#include "emu/device/textures/texture.h"
#include "emu/execute/fibers/block.h"
#include "emu/report/finding.h"
#include <stdio.h>

/* The fast engine has no current block, even where other blocks of its launch are checked. */
static bool is_checked(void) { return current_block && current_block->grid->checked; }

static Finding *open_here(FindingKind kind, const char *access) {
  Place place = place_of_caller(access);
  return finding_open(kind, SEVERITY_ERROR, place, NULL, NULL);
}

static void describe(Finding *finding, const char *message, const char *detail, const char *help) {
  Place *place = &finding->places[0];
  finding->message = emu_format("%s %s", place->access, message);
  place->label = emu_format("by %s%s", place_who(place).text, detail);
  finding->help = help;
  finding_close(finding);
}

static bool was_launched_in_time(const Texture *texture) {
  const TaskRecord *launch = &current_block->grid->task.record;
  return launch->position <= frontier_at(&texture->users, launch->queue);
}

void texture_check_use(const Texture *texture, const char *access) {
  if (!is_checked() || (texture && (!texture->destroyed || was_launched_in_time(texture)))) return;
  Finding *finding = open_here(texture ? KIND_USE_AFTER_FREE : KIND_GLOBAL_OOB, access);
  if (!finding) return;
  if (!texture) {
    describe(finding, "of a texture or surface that was never created or bound", "",
             "check that the call which should have created or bound it succeeded");
    return;
  }
  finding_add_note(finding, place_on_host(texture->destroyed_at, NULL, "free"),
                   "it was destroyed here");
  describe(finding, "of a texture or surface after it was destroyed", "",
           "destroy the object only after the last launch that uses it");
}

int __cuemu_texture_report_miss(unsigned long long surface, int x, int y, int slice, int writes) {
  if (!is_checked()) return false;
  const Texture *texture = texture_find(surface);
  const char *access = writes ? "write" : "read";
  texture_check_use(texture, access);
  Finding *finding = texture ? open_here(KIND_GLOBAL_OOB, access) : NULL;
  if (!finding) return true;
  const Image *image = texture->levels;
  char detail[128];
  snprintf(detail, sizeof detail, ", at (%d,%d,%d) in %zu bytes by %d by %d", x, y, slice,
           image->pitch, image->size[1], image->size[2]);
  describe(finding, "outside a surface", detail,
           "x counts bytes, not elements; guard the access, or pass cudaBoundaryModeClamp or "
           "cudaBoundaryModeZero");
  return true;
}
