/* extent.h: where the elements of an operand lie. */
#ifndef CUEMU_LIBRARIES_EXTENT_H
#define CUEMU_LIBRARIES_EXTENT_H
#include "emu/memory/region.h"
#include "libraries/common/operand.h"

/* In elements from the operand's start. `end` is one past the last. Both saturate. */
typedef struct {
  int64_t first, end;
} Extent;

unsigned operand_rank(const Operand *operand);
bool operand_is_empty(const Operand *operand);
Extent operand_extent(const Operand *operand);
bool operand_fits(const Operand *operand, const Region *region);

/* Neighbouring elements of an operand. `index` is that of the first, on each axis. */
typedef struct {
  const char *start;
  int64_t count;
  int64_t index[MAX_AXES];
} Strip;

/* Steps through an operand that is not empty. Begin with a zeroed strip. */
bool operand_next_strip(const Operand *operand, Strip *strip);
#define EACH_STRIP(strip, operand) for (Strip strip = {0}; operand_next_strip(operand, &strip);)

/* The address of the element that has this index. */
const char *operand_element(const Operand *operand, const int64_t index[MAX_AXES]);

#endif
