/* segment.h: a block's own shared memory, which is followed by its shadow as abi/abi.h describes.
 */
#ifndef CUEMU_MEMORY_SEGMENT_H
#define CUEMU_MEMORY_SEGMENT_H
#include "base/options.h"
#include "emu/memory/launch.h"
#include "emu/memory/region.h"

/* What fresh shared memory and bad reads hold: NaN as float or double, negative as an integer. */
#define POISON 0xfffadeadU

void segment_create(Region *segment);
void segment_destroy(Region *segment);
void segment_clear_shadow(Region *segment);
/* Gives the launch's shared arrays the contents that a new block finds in them. */
void segment_fill(Region *segment, const Launch *launch, SharedFill how, uint64_t seed);

/* The shared array that this offset in the segment belongs to. The gap between two arrays is split
 * between them. NULL if the kernel has none. */
const CuemuVariable *segment_array_near(const Launch *launch, int64_t offset);

/* A pointer that has left its array by less than the window's size still belongs to the segment. */
static inline bool segment_is_near(const Region *segment, const void *address) {
  return (uintptr_t)address - (uintptr_t)segment->fast.base + SHARED_WINDOW <
         2 * (uintptr_t)SHARED_WINDOW;
}

#endif
