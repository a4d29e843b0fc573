#include "libraries/common/overlap.h"
#include "base/run_options.h"
#include "base/util.h"
#include "emu/memory/arena.h"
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

static Footprint new_footprint(const Operand *result) {
  Bytes bytes = bytes_of(result);
  return (Footprint){bytes, result->element_size,
                     emu_alloc((bytes.end - bytes.start) / result->element_size)};
}

/* Returns whether it has reported something. */
static bool check_result(const Operand *result, const Operand *operands, size_t count) {
  const Axis *interleaving = interleaving_axis(result);
  bool is_in_doubt = interleaving;
  for (size_t i = 0; i < count; i++) is_in_doubt |= may_meet(result, &operands[i]);
  if (!is_in_doubt) return false;
  Footprint footprint = new_footprint(result);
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

typedef struct {
  const void *start;
  size_t index;
} Member;

static int by_address(const void *first, const void *second) {
  const Member *a = first, *b = second;
  if (a->start != b->start) return (uintptr_t)a->start < (uintptr_t)b->start ? -1 : 1;
  return (a->index > b->index) - (a->index < b->index);
}

/* A member that is out of reach has a finding of its own, and may be of any size. */
static bool members_meet(Operand first, const void *start, const void *later_start) {
  Operand second = first;
  first.start = start;
  second.start = later_start;
  const Region *region = arena_find_live(start);
  if (!region || !operand_fits(&first, region) || !may_meet(&first, &second)) return false;
  Footprint footprint = new_footprint(&first);
  meets(&footprint, &first, true);
  bool have_met = meets(&footprint, &second, false);
  free(footprint.flags);
  return have_met;
}

/* Only neighbours in memory are compared, since a batch may have very many members. */
void results_check_overlap(const Operand *member, const char *array_name, const void *const *starts,
                           size_t count) {
  if (emu_options.fast) return;
  Member *members = emu_alloc(count * sizeof *members);
  for (size_t i = 0; i < count; i++) members[i] = (Member){starts[i], i};
  qsort(members, count, sizeof *members, by_address);
  for (const Member *later = members + 1; later < members + count; later++) {
    if (!members_meet(*member, later[-1].start, later->start)) continue;
    fault_members_overlap(member, array_name, later[-1].index, later->index,
                          (const char *)later->start - (const char *)later[-1].start);
    break;
  }
  free(members);
}
