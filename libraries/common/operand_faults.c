#include "libraries/common/operand_faults.h"
#include "base/os.h"
#include "base/text.h"
#include "emu/check/faults/fault.h"
#include "emu/check/taints.h"
#include "emu/execute/tasks/task.h"
#include "emu/memory/arena.h"
#include "emu/report/wording.h"
#include "libraries/common/extent.h"
#include <string.h>

static const char *call_name(void) { return current_task->record.name; }

static const char *verb(const Operand *operand) {
  return operand->use & OPERAND_WRITTEN ? "writes" : "reads";
}

static Finding *open_finding(FindingKind kind, const Operand *operand, bool writes) {
  const TaskRecord *call = &current_task->record;
  return finding_open(kind, SEVERITY_ERROR,
                      place_on_host(call->call_site, call, writes ? "write" : "read"), NULL,
                      operand->name);
}

static Finding *open_access(FindingKind kind, const Operand *operand) {
  return open_finding(kind, operand, operand->use & OPERAND_WRITTEN);
}

/* "m = 8, n = 8, ldc = 32" */
static Phrase shape_phrase(const Operand *operand) {
  Phrase shape = {""};
  for (unsigned at = 0; at < operand_rank(operand); at++) {
    const Axis *axis = &operand->axes[at];
    if (!*axis->count_name || (at && axis->count == 1)) continue;
    if (!at || strcmp(axis->count_name, axis[-1].count_name) != 0)
      shape = phrase_of("%s%s%s = %lld", shape.text, *shape.text ? ", " : "", axis->count_name,
                        (long long)axis->count);
    if (axis->stride_name)
      shape = phrase_of("%s, %s = %lld", shape.text, axis->stride_name, (long long)axis->stride);
  }
  return *shape.text ? phrase_of(" with %s", shape.text) : shape;
}

void fault_operand_pointer(const Operand *operand) {
  bool is_host = !arena_contains(operand->start) && os_mapped_bytes(operand->start, 1);
  Finding *finding = open_access(is_host ? KIND_HOST_POINTER : KIND_GLOBAL_OOB, operand);
  if (!finding) return;
  finding->message =
      emu_format(is_host ? "%s is given host memory for '%s'" : "%s is given no memory for '%s'",
                 call_name(), operand->name);
  finding->places[0].label = emu_format("it %s '%s' on the device", verb(operand), operand->name);
  if (is_host)
    finding_explain(finding, CAUSE_HOST_ARGUMENT, "'%s' points to the host's own memory",
                    operand->name);
  else if (!operand->start)
    finding_explain(finding, CAUSE_NULL_POINTER, "'%s' is a null pointer", operand->name);
  else
    finding_explain(finding, CAUSE_UNSET_POINTER,
                    "'%s' points to no memory at all, as a pointer that was never set does",
                    operand->name);
  finding->help = !is_host ? "check that the pointer was set, and that its cudaMalloc succeeded"
                  : operand->if_on_host
                      ? operand->if_on_host
                      : "pass memory from cudaMalloc instead, and move the data with cudaMemcpy";
  finding_close(finding);
}

void fault_operand_freed(const Operand *operand, Region *region) {
  Finding *finding = open_access(KIND_USE_AFTER_FREE, operand);
  if (!finding) return;
  Object object = object_of_region(region);
  finding->message = emu_format("%s of %s after it was freed", finding->places[0].access,
                                object_description(&object).text);
  finding->places[0].label =
      emu_format("%s %s it as '%s'", call_name(), verb(operand), operand->name);
  note_history(finding, region);
  explain_use_after_free(finding, region);
  finding_close(finding);
}

/* The first axis whose stride leaves gaps, if the operand would fit in `room` elements without
 * them. `*packed` is then the stride that leaves none. */
static const Axis *needless_stride(const Operand *operand, int64_t room, int64_t *packed) {
  const Axis *suspect = NULL;
  int64_t size = 1;
  for (const Axis *axis = operand->axes; axis < operand->axes + operand_rank(operand); axis++) {
    if (!suspect && axis->stride_name && axis->count > 1 && axis->stride > size) {
      suspect = axis;
      *packed = size;
    }
    if (axis->stride && __builtin_mul_overflow(size, axis->count, &size)) return NULL;
  }
  return size <= room ? suspect : NULL;
}

static void explain_overrun(Finding *finding, const Operand *operand, int64_t room) {
  int64_t packed = 0, needed = operand_extent(operand).end;
  const Axis *axis = needless_stride(operand, room, &packed);
  finding->help =
      operand->if_short
          ? operand->if_short
          : "check these arguments, and that the allocation's size in bytes covers them";
  if (axis) {
    finding_explain(
        finding, CAUSE_WRONG_STRIDE,
        "'%s' has room for %lld elements, which is enough if %s is %lld, but %s is %lld",
        operand->name, (long long)room, axis->stride_name, (long long)packed, axis->stride_name,
        (long long)axis->stride);
    finding_advise(finding,
                   "if '%s' is stored without gaps, pass %lld as %s; otherwise give it room for "
                   "%lld elements",
                   operand->name, (long long)packed, axis->stride_name, (long long)needed);
  } else if (room == needed / operand->element_size) {
    finding_explain(finding, CAUSE_SIZE_IN_ELEMENTS,
                    "'%s' needs %lld elements of %u bytes, and has about that many bytes",
                    operand->name, (long long)needed, operand->element_size);
    finding->help = "cudaMalloc counts bytes, as in n * sizeof(T), and this call counts elements";
  } else if (room == needed / 2 && operand->element_size > 1 && !operand->if_short) {
    finding_advise(finding,
                   "'%s' has half of the bytes that it needs; check that it holds elements of %u "
                   "bytes, as this call takes it to, and then check these arguments and the "
                   "allocation's size",
                   operand->name, operand->element_size);
  }
}

void fault_operand_outside(const Operand *operand, Region *region) {
  Finding *finding = open_access(KIND_GLOBAL_OOB, operand);
  if (!finding) return;
  Object object = object_of_region(region);
  Extent extent = operand_extent(operand);
  long long size = operand->element_size, offset = (const char *)operand->start - object.base,
            room = ((long long)object.size - offset) / size, before = -extent.first * size - offset;
  finding->message =
      emu_format("%s outside %s", finding->places[0].access, object_description(&object).text);
  Phrase reach =
      before > 0 ? phrase_of("from %lld bytes before the start", before)
                 : phrase_of("up to %s[%lld], but there is room for %lld element%s", operand->name,
                             (long long)extent.end - 1, room < 0 ? 0 : room, plural_s(room));
  finding->places[0].label = emu_format("%s %s '%s'%s, %s", call_name(), verb(operand),
                                        operand->name, shape_phrase(operand).text, reach.text);
  note_history(finding, region);
  if (before > 0)
    finding->help = "check how the pointer is computed, and any negative stride";
  else
    explain_overrun(finding, operand, room);
  finding_close(finding);
}

void fault_operand_misaligned(const Operand *operand, Region *region, uint32_t alignment) {
  Finding *finding = open_access(KIND_MISALIGNED, operand);
  if (!finding) return;
  Object object = object_of_region(region);
  finding->message = emu_format("misaligned %s of %s", finding->places[0].access,
                                object_description(&object).text);
  finding->places[0].label = emu_format(
      "%s %s '%s' at byte %lld, which is not a multiple of %u", call_name(), verb(operand),
      operand->name, (long long)((const char *)operand->start - object.base), alignment);
  finding_advise(finding, "let '%s' start at a multiple of %u bytes", operand->name, alignment);
  finding_close(finding);
}

/* `element` is the first that is uninitialised. To clear the rest would hide a short copy. */
static void advise_on_unset(Finding *finding, const Operand *operand, int64_t element) {
  int64_t needed = operand_extent(operand).end;
  if (!element)
    finding->help = "cudaMalloc does not clear memory; fill it with cudaMemset, cudaMemcpy or a "
                    "kernel first";
  else if (element == needed / operand->element_size || element * 2 == needed)
    finding_advise(finding,
                   "'%s' needs %lld elements of %u bytes, and %s; check the size and the type in "
                   "the copy or the kernel that fills it, and these arguments",
                   operand->name, (long long)needed, operand->element_size,
                   element * 2 == needed ? "the first half of them was filled"
                                         : "about that many bytes were filled");
  else if (operand->if_partly_set)
    finding->help = operand->if_partly_set;
  else
    finding->help = "check that these arguments describe just the part that was filled; if the "
                    "rest is meant to be 0, clear it with cudaMemset, since cudaMalloc does not";
}

void fault_operand_uninitialised(const Operand *operand, Region *region,
                                 const int64_t index[MAX_AXES], Taint taint) {
  Finding *finding = open_finding(KIND_GLOBAL_UNINIT, operand, false);
  if (!finding) return;
  long long element =
      (operand_element(operand, index) - (const char *)operand->start) / operand->element_size;
  finding->message = emu_format("use of uninitialised global memory");
  finding->places[0].label = emu_format(
      "%s reads '%s'%s, and %s[%lld] %s", call_name(), operand->name, shape_phrase(operand).text,
      operand->name, element,
      taint_is_unwritten(taint) ? "was never written" : "holds a copy of an uninitialised value");
  note_history(finding, region);
  advise_on_unset(finding, operand, element);
  if (operand->if_unset) finding_advise(finding, "%s; %s", finding->help, operand->if_unset);
  explain_failed_writer(finding, region->failed_call, region->refused_host_write);
  finding_close(finding);
}

void fault_operand_repeats(const Operand *result, const Axis *axis) {
  Finding *finding = open_access(KIND_GLOBAL_RACE, result);
  if (!finding) return;
  finding->message =
      emu_format("%s writes some elements of '%s' more than once", call_name(), result->name);
  finding->places[0].label =
      emu_format("it writes '%s'%s", result->name, shape_phrase(result).text);
  const char *stride = axis->stride_name ? axis->stride_name : "the stride";
  finding_explain(finding, CAUSE_WRONG_STRIDE,
                  "%s is %lld, so its %lld results run into each other", stride,
                  (long long)axis->stride, (long long)axis->count);
  finding_advise(finding, "a GPU writes them in no fixed order; let %s step over a whole result",
                 stride);
  finding_close(finding);
}

void fault_operands_overlap(const Operand *result, const Operand *other) {
  Finding *finding = open_access(KIND_GLOBAL_RACE, result);
  if (!finding) return;
  finding->message = emu_format("the arguments '%s' and '%s' of %s overlap", other->name,
                                result->name, call_name());
  finding->places[0].label =
      emu_format("it writes '%s'%s, while it %s '%s'%s", result->name, shape_phrase(result).text,
                 verb(other), other->name, shape_phrase(other).text);
  finding_advise(
      finding, "a GPU may overwrite elements before it has read them; give '%s' memory of its own",
      result->name);
  finding_close(finding);
}

void fault_members_overlap(const Operand *member, const char *array_name, size_t first,
                           size_t second, size_t distance) {
  Finding *finding = open_access(KIND_GLOBAL_RACE, member);
  if (!finding) return;
  finding->message = emu_format("the results %s[%zu] and %s[%zu] of %s overlap", array_name, first,
                                array_name, second, call_name());
  Phrase apart = distance ? phrase_of("they start %zu bytes apart", distance)
                          : phrase_of("they are the same pointer");
  finding->places[0].label =
      emu_format("it writes each%s, and %s", shape_phrase(member).text, apart.text);
  finding->help = "a GPU computes a batch's members at the same time, so it cannot sum them into "
                  "one result either; give each result memory of its own";
  finding_close(finding);
}
