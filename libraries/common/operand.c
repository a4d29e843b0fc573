#include "libraries/common/operand.h"
#include "base/run_options.h"
#include "emu/check/host.h"
#include "emu/check/races/shadow.h"
#include "emu/check/taints.h"
#include "emu/check/transfers.h"
#include "emu/execute/tasks/task.h"
#include "emu/memory/arena.h"
#include "libraries/common/extent.h"
#include "libraries/common/operand_faults.h"
#include <string.h>

/* No library needs more of a complex number than of its parts. */
enum { WIDEST_ALIGNMENT = 4 };

/* This reports even with --fast, since a routine that is left out must not go unmentioned. */
static bool is_in_reach(const Operand *operand) {
  Region *region = arena_find(operand->start);
  uint32_t alignment = larger(operand->alignment, smaller(operand->element_size, WIDEST_ALIGNMENT));
  if (!region) {
    fault_operand_pointer(operand);
    device_fail(DEVICE_ILLEGAL_ADDRESS);
  } else if (region->freed) {
    fault_operand_freed(operand, region);
  } else if (!operand_fits(operand, region)) {
    fault_operand_outside(operand, region);
  } else if ((uintptr_t)operand->start % alignment) {
    fault_operand_misaligned(operand, region, alignment);
    device_fail(DEVICE_MISALIGNED_ADDRESS);
  } else {
    return true;
  }
  return false;
}

static void report_taints(const Operand *operand, Strip strip, const Access *access,
                          const Taint *taints, bool *is_reported) {
  for (uint32_t at = 0; at < access->size && !*is_reported; at++) {
    Taint taint = taints[at / 4];
    if (!(taint >> at % 4 & 1) || (taint | TAINT_BYTES) == TAINT_POISONED) continue;
    strip.index[0] += (access->address + at - strip.start) / operand->element_size;
    fault_operand_uninitialised(operand, access->object->region, strip.index, taint);
    *is_reported = true;
  }
}

static void record(const Operand *operand, AccessKind kind) {
  Object object = object_of_region(arena_find(operand->start));
  Access access =
      access_by_task(&current_task->order, &object, NULL, current_task->record.call_site, kind);
  bool is_reported = global_memory_is_distrusted();
  EACH_STRIP(strip, operand) {
    uint64_t size = strip.count * operand->element_size;
    for (uint64_t at = 0; at < size; at += CUEMU_MAX_ACCESS) {
      Taint taints[CUEMU_MAX_ACCESS / 4];
      access.address = strip.start + at;
      access.size = smaller(CUEMU_MAX_ACCESS, size - at);
      if (shadow_access(&access, kind == ACCESS_READ ? taints : NULL) && kind == ACCESS_READ)
        report_taints(operand, strip, &access, taints, &is_reported);
    }
  }
}

/* A routine that is left out leaves its results unwritten. To report their uses would only repeat
 * the one mistake. */
static void excuse(const Operand *operand) {
  Region *region = arena_find_live(operand->start);
  if (region) region->fast.initialised = region->size;
}

static bool has_use(const Operand *operand, OperandUse use) {
  return operand->use & use && !operand_is_empty(operand);
}

bool operands_use(const Operand *operands, size_t count) {
  const Operand *end = operands + count;
  bool are_in_reach = true;
  /* A buffer that is given twice, as for work in place, is one mistake. */
  const void *reported = NULL;
  for (const Operand *operand = operands; operand < end; operand++) {
    if (operand_is_empty(operand) || (reported && operand->start == reported)) continue;
    if (is_in_reach(operand)) continue;
    are_in_reach = false;
    reported = operand->start;
  }
  if (emu_options.fast) return are_in_reach;
  for (const Operand *operand = operands; are_in_reach && operand < end; operand++)
    if (has_use(operand, OPERAND_READ) && !operand->is_copied) record(operand, ACCESS_READ);
  for (const Operand *operand = operands; operand < end; operand++) {
    if (!has_use(operand, OPERAND_WRITTEN)) continue;
    if (!are_in_reach)
      excuse(operand);
    else if (!operand->is_copied)
      record(operand, ACCESS_WRITE);
  }
  return are_in_reach;
}

void operands_copy(Operand to, Operand from) {
  to.is_copied = from.is_copied = true;
  if (!operands_use((Operand[]){from, to}, 2) || operand_is_empty(&to)) return;
  const Operand *scattered = to.axes[0].stride == 1 ? &from : &to;
  EACH_STRIP(strip, scattered) {
    char *target = (char *)operand_element(&to, strip.index);
    const char *source = operand_element(&from, strip.index);
    range_transfer(&current_task->order, target, source, strip.count * to.element_size);
    memmove(target, source, strip.count * to.element_size);
  }
}
