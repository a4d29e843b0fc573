#include "emu/check/faults/pointer_fault.h"
#include "base/os.h"
#include "emu/check/faults/missing_wait.h"
#include "emu/check/order/task_order.h"
#include "emu/memory/locks.h"
#include "emu/report/wording.h"
#include <stdlib.h>
#include <string.h>

static SpinLock lock;
static NullAllocation last_null[2];

void null_allocation_note(NullAllocation allocation) {
  spin_lock(&lock);
  last_null[allocation.on_device] = allocation;
  spin_unlock(&lock);
}

NullAllocation null_allocation_last(bool on_device) {
  spin_lock(&lock);
  NullAllocation allocation = last_null[on_device];
  spin_unlock(&lock);
  return allocation;
}

/* ---- Pointers that a kernel was given ---- */

static const char *pointer_at(const PointerSource *source, uint32_t offset) {
  const char *pointer;
  memcpy((void *)&pointer, source->parameters + offset, sizeof pointer);
  return pointer;
}

/* Any number in a struct may be 0, so a null pointer is looked for only among plain arguments. */
static bool holds_pointer(const PointerSource *source, const CuemuParameter *parameter,
                          const char *pointer) {
  if ((!pointer && !parameter->is_pointer) || parameter->offset % sizeof pointer) return false;
  for (uint32_t at = 0; at + sizeof pointer <= parameter->size; at += sizeof pointer)
    if (pointer_at(source, parameter->offset + at) == pointer) return true;
  return false;
}

/* The parameter that the compiler has traced the access to, or else the only one that holds the
 * pointer. NULL if there is no such one. */
static const CuemuParameter *find_argument(const Object *object, const PointerSource *source) {
  const CuemuParameter *parameters = source->kernel->parameters, *found = NULL;
  const char *name = object_name(object);
  unsigned count = 0;
  for (const CuemuParameter *at = parameters; at < parameters + source->kernel->parameter_count;
       at++) {
    if (!holds_pointer(source, at, object->base)) continue;
    if (name && at->name && strcmp(name, at->name) == 0) return at;
    found = at;
    count++;
  }
  /* An unused argument is often null too. */
  return count == 1 && object->base ? found : NULL;
}

static Phrase argument_phrase(const CuemuParameter *parameter, const PointerSource *source) {
  Phrase name =
      parameter->name && *parameter->name ? phrase_of(" ('%s')", parameter->name) : (Phrase){""};
  return phrase_of("%sargument %u%s", parameter->is_pointer ? "" : "a member of ",
                   (unsigned)(parameter - source->kernel->parameters) + 1, name.text);
}

static void explain_null_allocation(Finding *finding, const char *what, NullAllocation allocation) {
  Phrase line = at_line(allocation.site, finding->places);
  finding->mistake = (Mistake){.what = allocation.site};
  if (!allocation.bytes) {
    finding_explain(finding, CAUSE_FAILED_CALL,
                    "%s is null, which is what the %s%s gave for a size of 0", what,
                    allocation.call, line.text);
    finding_advise(finding, "give the %s%s the size that the kernel needs", allocation.call,
                   line.text);
    return;
  }
  finding_explain(finding, CAUSE_FAILED_CALL,
                  "%s is null, and the %s%s had failed to get %llu bytes", what, allocation.call,
                  line.text, (unsigned long long)allocation.bytes);
  finding->help = allocation.on_device
                      ? "free what the threads allocate, or raise cudaLimitMallocHeapSize with "
                        "cudaDeviceSetLimit before the first launch; test each result for null"
                      : "check how that size is computed, and stop if the allocation fails";
}

static void explain_argument(Finding *finding, const Object *object, const char *what) {
  NullAllocation failed = null_allocation_last(false);
  if (!object->base && failed.call) {
    explain_null_allocation(finding, what, failed);
  } else if (!object->base) {
    finding_explain(finding, CAUSE_NULL_POINTER, "%s is a null pointer", what);
    finding->help = "set it with cudaMalloc before the launch; a function that allocates it must "
                    "take the pointer by reference or by address, or its caller's stays null";
  } else if (object->kind == OBJECT_UNALLOCATED || !os_mapped_bytes(object->base, 1)) {
    finding_explain(finding, CAUSE_UNSET_POINTER,
                    "%s points to no memory at all, as a pointer that was never set does", what);
    finding->help = "set it with cudaMalloc before the launch";
  } else {
    finding_explain(finding, CAUSE_HOST_ARGUMENT, "%s points to the host's own memory", what);
    finding->help = "pass memory from cudaMalloc instead, and move the data with cudaMemcpy; for "
                    "a __device__ variable, pass the address from cudaGetSymbolAddress";
  }
}

void explain_bad_pointer(Finding *finding, const Object *object, const PointerSource *source) {
  const CuemuParameter *parameter = find_argument(object, source);
  if (!parameter) {
    NullAllocation failed = null_allocation_last(true);
    if (!object->base && failed.call) explain_null_allocation(finding, "the pointer", failed);
    return;
  }
  finding->mistake = (Mistake){source->launch->call_site, parameter->offset + 1};
  char *what = emu_format("%s of %s", argument_phrase(parameter, source).text,
                          task_phrase(source->launch, finding->places).text);
  explain_argument(finding, object, what);
  free(what);
}

/* ---- Memory that is gone, or out of reach ---- */

void explain_freed_before(Finding *finding, const CuemuSite *freed_at, const TaskRecord *user) {
  const Place *access = finding->places;
  Phrase line = at_line(freed_at, access),
         use = user ? task_phrase(user, access)
                    : phrase_of("the %s%s", access->task ? access->task : access->access,
                                at_line(place_site(access), access).text);
  finding->mistake = (Mistake){.what = freed_at};
  if (freed_at && freed_at->function && *freed_at->function == '~') {
    finding_explain(finding, CAUSE_FREED_TOO_EARLY,
                    "the destructor %s frees the memory%s before %s", freed_at->function, line.text,
                    use.text);
    finding_advise(
        finding,
        "keep the object that owns the memory in a variable until after %s, and do not "
        "copy it: a temporary, or a copy that is passed by value, runs the destructor too",
        use.text);
    return;
  }
  finding_explain(finding, CAUSE_FREED_TOO_EARLY, "the memory is freed%s before %s", line.text,
                  use.text);
  finding_advise(finding,
                 "free it only after %s and every other use; if it was allocated again, pass the "
                 "new pointer",
                 use.text);
}

void explain_use_after_free(Finding *finding, const Region *region) {
  const TaskRecord *user = task_record(finding->places[0].serial),
                   *freer = task_record(region->freed_by);
  if (region->kind == MEMORY_HEAP) {
    finding->mistake = (Mistake){.what = region->freed_at};
    finding->help = "free memory only once every thread has made its last use of it";
  } else if (user && freer && (int32_t)(freer->serial - user->serial) > 0) {
    explain_missing_wait(finding, (Side){user, user->call_site}, (Side){freer, freer->call_site});
  } else {
    explain_freed_before(finding, region->freed_at, user);
  }
}

void explain_device_memory_on_host(Finding *finding, Region *region) {
  const Place *access = finding->places;
  finding_explain(finding, CAUSE_DEVICE_MEMORY_ON_HOST,
                  "the pointer is to memory that was allocated on the device%s, and the host "
                  "follows it as if it were its own",
                  at_line(region->allocated_at, access).text);
  finding->help = *access->access == 'r'
                      ? "copy the values into a variable on the host with cudaMemcpy and "
                        "cudaMemcpyDeviceToHost, and read that"
                      : "write the values into a variable on the host, and copy that with "
                        "cudaMemcpy and cudaMemcpyHostToDevice";
  if (*access->access != 'r' && !region->refused_host_write)
    region->refused_host_write = access->frames[0];
  finding->mistake = (Mistake){
      .what = region->refused_host_write ? (const void *)region->refused_host_write : region};
}

void explain_failed_writer(Finding *finding, const FailedCall *call, const CuemuSite *host_write) {
  finding->mistake = (Mistake){.what = call ? call->site : host_write};
  if (!call) return;
  Phrase line = at_line(call->site, finding->places);
  finding_explain(finding, CAUSE_FAILED_CALL, "the %s%s was given this memory, but failed: %s",
                  call->name, line.text, call->reason);
  finding_advise(finding, "correct the %s%s%s%s", call->name, line.text, call->help ? ": " : "",
                 call->help ? call->help : "");
}

/* ---- Alignment ---- */

static bool explain_misaligned_rows(Finding *finding, const Object *object, uint64_t offset,
                                    uint32_t alignment) {
  const CuemuVariable *array = object->variable;
  if (!array || array->rank < 2 || array->rank > CUEMU_MAX_RANK || !array->element_size ||
      alignment % array->element_size)
    return false;
  uint32_t length = array->extents[array->rank - 1], row = length * array->element_size;
  if (row % alignment == 0 || offset % row % alignment) return false;
  finding_explain(finding, CAUSE_MISALIGNED_ROWS,
                  "each row of '%s' has %u bytes, so row %llu starts at byte %llu, and this access "
                  "needs a multiple of %u",
                  array->name, row, (unsigned long long)(offset / row),
                  (unsigned long long)(offset - offset % row), alignment);
  finding_advise(finding, "declare the rows with %u elements, and the array with alignas(%u)",
                 (unsigned)round_up(length, alignment / array->element_size), alignment);
  return true;
}

void explain_misalignment(Finding *finding, const Object *object, const char *address,
                          uint32_t alignment) {
  uint64_t offset = address - object->base;
  finding->mistake = (Mistake){object->variable, (uintptr_t)finding->kernel};
  if (offset % alignment == 0) {
    finding_advise(finding, "declare the variable with alignas(%u)", alignment);
    return;
  }
  if (explain_misaligned_rows(finding, object, offset, alignment)) return;
  const char *name = object_name(object);
  finding_explain(finding, CAUSE_MISALIGNED_OFFSET,
                  "a type that needs a multiple of %u bytes is placed at byte %llu of %s",
                  alignment, (unsigned long long)offset,
                  name ? phrase_of("'%s'", name).text : "the memory");
  if (object->kind == OBJECT_SHARED)
    finding_advise(finding,
                   "when carving arrays from one buffer, put the widest type first; or round the "
                   "offset of each array and row up to a multiple of %u bytes, and enlarge the "
                   "buffer to match",
                   alignment);
  else
    finding_advise(finding,
                   "use the wide type only at offsets that are multiples of %u bytes: pad each row "
                   "or part to that, or access the elements before such an offset one by one",
                   alignment);
}
