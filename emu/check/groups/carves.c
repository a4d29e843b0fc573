/* Arrays that are carved from one buffer can run into each other only if some byte is reached
 * through two names. So it is enough here to keep the range that each name has reached. */
#include "emu/check/groups/state.h"

void note_carve(Speculation *speculation, CuemuGroupAccess access, uint32_t mask,
                Addresses addresses) {
  if (!access.site) return;
  /* In global memory, a later block's report needs to know what this one has carved. */
  if ((uintptr_t)address_of(addresses, first_of(mask)) - (uintptr_t)speculation->launch.shared >=
      SHARED_WINDOW)
    cuemu_give_up();
  CarveRange *range = speculation->carves, *end = range + speculation->carve_count;
  while (range < end && range->name != access.site) range++;
  if (range == end) {
    if (speculation->carve_count++ == MAX_CARVES) cuemu_give_up();
    *range = (CarveRange){access.site, UINTPTR_MAX, 0};
  }
  if (addresses.stride != SCATTERED) mask = 1U << first_of(mask) | 1U << last_of(mask);
  EACH_BIT(lane, mask) {
    range->start = smaller(range->start, (uintptr_t)address_of(addresses, lane));
    range->end = larger(range->end, (uintptr_t)address_of(addresses, lane) + access.size);
  }
}

bool carves_are_apart(const Speculation *speculation) {
  const CarveRange *ranges = speculation->carves;
  for (uint32_t a = 0; a < speculation->carve_count; a++)
    for (uint32_t b = 0; b < a; b++)
      if (ranges[a].start < ranges[b].end && ranges[b].start < ranges[a].end) return false;
  return true;
}
