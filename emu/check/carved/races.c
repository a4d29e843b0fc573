/* Races that an overlap causes. A barrier would make such a race go away, and leave the wrong
 * answer. */
#include "emu/check/carved/carving.h"

/* Finds a byte of the access at which one of the two racing sites crossed into another array. */
static const Crossing *find_crossing(Carving *carving, const char **address, uint32_t size,
                                     Stamp stamp, Stamp earlier) {
  for (const char *end = *address + size; carving && *address < end; ++*address) {
    const Crossing *crossing = crossing_at(carving, *address);
    if (crossing &&
        (crossing->crossing_site == site_in_stamp(stamp) ||
         crossing->crossing_site == site_in_stamp(earlier)) &&
        may_be_separate(carving, &carving->carves[crossing->crossing_carve],
                        &carving->carves[crossing->crossed_carve]))
      return crossing;
  }
  return NULL;
}

/* Two unordered writes through different names are an overlap, unless a barrier is missing after a
 * clear of the whole buffer, or between two phases. */
static bool are_overlapping_writes(const Carving *carving, const Clobber *clobber) {
  const Carve *writer = carve_of(carving, clobber->write.owner),
              *victim = carve_of(carving, clobber->victim.owner);
  const Write *lower = writer->start < victim->start ? &clobber->write : &clobber->victim;
  if (are_partners(carving, writer, victim)) return false;
  if (clobber->victim.owner & OWNER_READ && has_rival(carving, carve_of(carving, lower->owner)))
    return false;
  if (writer->start == victim->start) return !((clobber->write.owner | lower->owner) & OWNER_FILL);
  return !(lower->owner & OWNER_FILL) || carve_of(carving, lower->owner)->parent;
}

bool carving_explains_race(const char *address, uint32_t size, Stamp stamp, Stamp earlier,
                           bool both_write) {
  Carving *carving = running_carving();
  const Crossing *crossing = find_crossing(carving, &address, size, stamp, earlier);
  if (!crossing) return false;
  if (overlap_is_reported(carving, crossing->crossing_carve, crossing->crossed_carve)) return true;
  Overlap overlap = {.clobber = crossing->clobber, .position = address};
  Write *write = &overlap.clobber.write, *victim = &overlap.clobber.victim;
  if (!both_write || write->site != crossing->crossing_site ||
      !are_overlapping_writes(carving, &overlap.clobber))
    return false;
  /* Another thread may have run between a write's change of the owner and its check for races. */
  Stamp of_victim = write->site == site_in_stamp(stamp) && write->thread == thread_in_stamp(stamp)
                        ? earlier
                        : stamp;
  victim->site = site_in_stamp(of_victim);
  victim->thread = thread_in_stamp(of_victim);
  overlap.clobber.is_read_by_victim = false;
  overlap_is_certain(carving, overlap);
  return true;
}

/* The carve of this block that the site used last, in whichever block; else NULL. */
static const Carve *carve_of_site(const Carving *carving, uint32_t site) {
  const SiteCarve *used = &carving->site_carves[site % REMEMBERED_SITES];
  if (used->site != site || used->launch != carving->block.record->serial) return NULL;
  for (uint32_t at = 1; at < carving->carve_count; at++)
    if (carving->carves[at].variable == used->variable && carving->carves[at].start == used->start)
      return &carving->carves[at];
  return NULL;
}

static const char *advise(const Carve *a, const Carve *b, uint32_t size) {
  return emu_format("%s. If they are separate arrays, correct the index or the offsets, since "
                    "synchronisation would only hide the overlap; it is right only if they are "
                    "meant to share memory",
                    overlap_phrase(a, b, size).text);
}

/* Blocks have no cells in common, so a race between two is judged by its sites alone. */
static const char *advise_by_sites(const Carving *carving, uint32_t size, Stamp a, Stamp b) {
  const Carve *first = carve_of_site(carving, site_in_stamp(a)),
              *second = carve_of_site(carving, site_in_stamp(b));
  return first && second && may_be_separate(carving, first, second) ? advise(first, second, size)
                                                                    : NULL;
}

const char *carving_race_advice(const char *address, uint32_t size, Stamp stamp, Stamp earlier) {
  Carving *carving = running_carving();
  if (!carving || !carving->carve_count) return NULL;
  const Crossing *crossing = find_crossing(carving, &address, size, stamp, earlier);
  if (!crossing) return advise_by_sites(carving, size, stamp, earlier);
  const Carve *crosser = &carving->carves[crossing->crossing_carve],
              *owner = &carving->carves[crossing->crossed_carve];
  /* A pointer into an array that reads what the array holds is a view of it, and no overrun. */
  bool was_written_twice = crossing->clobber.write.site == crossing->crossing_site;
  return was_written_twice || crosser->start <= owner->start ? advise(crosser, owner, size) : NULL;
}
