#include "libraries/common/extent.h"

/* Far beyond any allocation, and small enough that sums of a few, in bytes, do not overflow. */
#define FARTHEST (INT64_C(1) << 55)

unsigned operand_rank(const Operand *operand) {
  unsigned rank = 0;
  while (rank < MAX_AXES && operand->axes[rank].count_name) rank++;
  return rank;
}

static bool lacks_diagonal(const Operand *operand) { return operand->part >= PART_ABOVE_DIAGONAL; }

bool operand_is_empty(const Operand *operand) {
  for (unsigned axis = 0; axis < operand_rank(operand); axis++)
    if (operand->axes[axis].count <= 0) return true;
  return operand->use == OPERAND_UNUSED || (lacks_diagonal(operand) && operand->axes[0].count == 1);
}

static int64_t reach_of(Axis axis) {
  int64_t reach;
  if (__builtin_mul_overflow(axis.count - 1, axis.stride, &reach) || reach > FARTHEST ||
      reach < -FARTHEST)
    return axis.stride < 0 ? -FARTHEST : FARTHEST;
  return reach;
}

Extent operand_extent(const Operand *operand) {
  Extent extent = {0, 1};
  for (unsigned at = 0; at < operand_rank(operand); at++) {
    Axis axis = operand->axes[at];
    /* Without the diagonal, the last row or the last column is empty. */
    axis.count -= lacks_diagonal(operand) && at == (operand->part == PART_BELOW_DIAGONAL);
    *(axis.stride < 0 ? &extent.first : &extent.end) += reach_of(axis);
  }
  return extent;
}

const char *operand_element(const Operand *operand, const int64_t index[MAX_AXES]) {
  int64_t offset = 0;
  for (unsigned axis = 0; axis < MAX_AXES; axis++)
    offset += index[axis] * operand->axes[axis].stride;
  return (const char *)operand->start + offset * operand->element_size;
}

/* The indices on the first axis that belong to the operand in this column. */
static Extent rows_of(const Operand *operand, int64_t column) {
  int64_t count = operand_rank(operand) ? operand->axes[0].count : 1;
  switch (operand->part) {
  case PART_UPPER: return (Extent){0, column + 1};
  case PART_LOWER: return (Extent){column, count};
  case PART_ABOVE_DIAGONAL: return (Extent){0, column};
  case PART_BELOW_DIAGONAL: return (Extent){column + 1, count};
  default: return (Extent){0, count};
  }
}

static bool next_column(const Operand *operand, int64_t *index) {
  for (unsigned axis = 1; axis < operand_rank(operand); axis++) {
    if (++index[axis] < operand->axes[axis].count) return true;
    index[axis] = 0;
  }
  return false;
}

bool operand_next_strip(const Operand *operand, Strip *strip) {
  int64_t *index = strip->index;
  Extent rows = rows_of(operand, index[1]);
  index[0] = strip->count ? index[0] + strip->count : rows.first;
  while (index[0] >= rows.end) {
    if (!next_column(operand, index)) return false;
    rows = rows_of(operand, index[1]);
    index[0] = rows.first;
  }
  strip->count = operand->axes[0].stride == 1 ? rows.end - index[0] : 1;
  strip->start = operand_element(operand, index);
  return true;
}

bool operand_fits(const Operand *operand, const Region *region) {
  Extent extent = operand_extent(operand);
  int64_t size = operand->element_size, offset = (const char *)operand->start - region->fast.base;
  return offset + extent.first * size >= 0 && offset + extent.end * size <= (int64_t)region->size;
}
