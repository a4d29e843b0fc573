#include "libraries/common/overlap.h"
#include "base/run_options.h"
#include "base/util.h"
#include "libraries/common/extent.h"
#include "libraries/common/operand_faults.h"
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *start, *end;
} Bytes;

static Bytes bytes_of(const Operand *operand) {
  Extent extent = operand_extent(operand);
  const char *start = operand->start;
  return (Bytes){start + extent.first * operand->element_size,
                 start + extent.end * operand->element_size};
}

/* The first axis that does not step over all of the axes within it, or NULL. */
static const Axis *interleaving_axis(const Operand *operand) {
  int64_t within = 1;
  for (const Axis *axis = operand->axes; axis < operand->axes + operand_rank(operand); axis++) {
    if (axis->count == 1) continue;
    if (llabs(axis->stride) < within) return axis;
    within += (axis->count - 1) * llabs(axis->stride);
  }
  return NULL;
}

/* A flag for each element between a result's ends, which is set if the result has it. */
typedef struct {
  Bytes bytes;
  size_t element_size;
  char *flags;
} Footprint;

/* Whether the operand has an element whose flag is set. With `marks`, it sets its own. */
static bool meets(const Footprint *footprint, const Operand *operand, bool marks) {
  bool has_met = false;
  EACH_STRIP(strip, operand) {
    const char *base = footprint->bytes.start;
    uintptr_t start = larger((uintptr_t)strip.start, (uintptr_t)base),
              end = smaller((uintptr_t)strip.start + strip.count * operand->element_size,
                            (uintptr_t)footprint->bytes.end);
    if (start >= end) continue;
    size_t first = (start - (uintptr_t)base) / footprint->element_size,
           count = (end - 1 - (uintptr_t)base) / footprint->element_size + 1 - first;
    has_met |= memchr(footprint->flags + first, true, count) != NULL;
    if (marks) memset(footprint->flags + first, true, count);
  }
  return has_met;
}

static bool may_meet(const Operand *result, const Operand *other) {
  if (other == result || operand_is_empty(other)) return false;
  Bytes own = bytes_of(result), others = bytes_of(other);
  return own.start < others.end && others.start < own.end;
}

/* Returns whether it has reported something. */
static bool check_result(const Operand *result, const Operand *operands, size_t count) {
  const Axis *interleaving = interleaving_axis(result);
  bool is_in_doubt = interleaving;
  for (size_t i = 0; i < count; i++) is_in_doubt |= may_meet(result, &operands[i]);
  if (!is_in_doubt) return false;
  Footprint footprint = {bytes_of(result), result->element_size, NULL};
  footprint.flags = emu_alloc((footprint.bytes.end - footprint.bytes.start) / result->element_size);
  bool is_faulty = meets(&footprint, result, true);
  if (is_faulty) fault_operand_repeats(result, interleaving);
  for (size_t i = 0; i < count && !is_faulty; i++) {
    is_faulty = may_meet(result, &operands[i]) && meets(&footprint, &operands[i], false);
    if (is_faulty) fault_operands_overlap(result, &operands[i]);
  }
  free(footprint.flags);
  return is_faulty;
}

void operands_check_overlap(const Operand *operands, size_t count) {
  for (const Operand *result = operands; !emu_options.fast && result < operands + count; result++)
    if (result->use & OPERAND_WRITTEN && !operand_is_empty(result) &&
        check_result(result, operands, count))
      return;
}
