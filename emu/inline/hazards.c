/* The quick tests in front of the calls in abi/hazards.h. */
#include "abi/hazards.h"
#include "abi/cells.h"
#include "abi/lines.h"
#include "emu/inline/hooks.h"

/* Returns whether the read gets the kept value. */
HOOK bool hook_reread(const char *address, const char *origin, uint32_t reuse, bool has_changed,
                      const char *name, uint32_t site) {
  return RARELY(may_be_stale(reuse, has_changed)) &&
         cuemu_stale_read(address, origin, reuse, name, site) && !(reuse & REUSE_SKIPPED) &&
         cuemu_keeps_value(site);
}

/* `view` is negative if the pointer has none. */
HOOK void hook_non_coherent_read(const char *address, const char *origin, int32_t view,
                                 uint32_t site) {
  if (view >= 0 && cuemu_now.views[view].read_only_bytes) return;
  uintptr_t in_arena = (uintptr_t)origin - cuemu_arena.base;
  if (RARELY(in_arena >= cuemu_arena.size)) return;
  const CuemuRegion *region = cuemu_arena.directory[in_arena >> ARENA_GRANULE_SHIFT];
  if (RARELY(!region)) return;
  uint64_t offset = (uintptr_t)address - (uintptr_t)region->base;
  if (RARELY(offset >= region->open_bytes) || RARELY(line_has_summaries(line_at(region, offset))) ||
      RARELY(cell_load(region->writes + offset / 4) >= cuemu_now.launch_start))
    cuemu_non_coherent_read(address, origin, site);
}

HOOK void hook_check_overlap(const char *to, const char *origin, const char *from, uint64_t size,
                             uint32_t site) {
  if (RARELY(copy_overlaps(to, from, size))) cuemu_copy_overlaps(to, origin, from, size, site);
}
