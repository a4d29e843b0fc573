#include "emu/check/faults/fault.h"
#include "base/util.h"
#include "emu/check/faults/pointer_fault.h"
#include "emu/report/wording.h"
#include <stdlib.h>

const char *access_name(AccessKind kind) {
  return kind == ACCESS_WRITE ? "write" : kind >= ACCESS_ATOMIC_READ ? "atomic" : "read";
}

void label_access(Finding *finding, uint64_t size, char *detail) {
  Place *place = &finding->places[0];
  place->label = emu_format("%llu-byte %s by %s, %s", (unsigned long long)size, place->access,
                            place_who(place).text, detail);
  free(detail);
}

void note_history(Finding *finding, const Region *region) {
  if (!region) return;
  finding->memory = region;
  if (region->freed && region->freed_at)
    finding_add_note(finding, place_on_host(region->freed_at, NULL, "free"), "it was freed here");
  if (region->allocated_at)
    finding_add_note(finding, place_on_host(region->allocated_at, NULL, "allocation"),
                     "it was allocated here");
}

static char *distance(const Object *object, const char *address, uint64_t size) {
  long long offset = (long long)((uintptr_t)address - (uintptr_t)object->base),
            beyond = offset - (long long)object->size;
  Phrase element = object_element(object, address, size > CUEMU_MAX_ACCESS ? 0 : size);
  if (offset < 0) return emu_format("at %s, %lld bytes before the start", element.text, -offset);
  if (beyond < 0)
    return emu_format("from %s to %lld bytes past the end", element.text, beyond + (long long)size);
  return beyond ? emu_format("at %s, %lld bytes past the end", element.text, beyond)
                : emu_format("at %s, just past the end", element.text);
}

void fault_out_of_bounds(Place place, const Object *object, const char *address, uint64_t size,
                         const WrongIndex *index) {
  FindingKind kind = object->kind == OBJECT_SHARED  ? KIND_SHARED_OOB
                     : object->kind == OBJECT_LOCAL ? KIND_LOCAL_OOB
                                                    : KIND_GLOBAL_OOB;
  /* Of a read and a write on one line, the write shows better what the array has to hold. */
  Finding *finding = finding_open_ranked(kind, SEVERITY_ERROR, place, NULL, object_name(object),
                                         index && index->site->access != ACCESS_READ);
  if (!finding) return;
  finding->message = emu_format("%s outside %s", place.access, object_description(object).text);
  label_access(finding, size, distance(object, address, size));
  note_history(finding, object->region);
  finding->help = object->kind == OBJECT_GLOBAL && !object->region->variable
                      ? "check the index, and that the allocation's size in bytes covers it"
                      : "check the index against the array's length";
  if (index) explain_index(finding, index);
  finding_close(finding);
}

static void report_freed(Place place, const Object *object, const char *address, uint64_t size) {
  Finding *finding =
      finding_open(KIND_USE_AFTER_FREE, SEVERITY_ERROR, place, NULL, object_name(object));
  if (!finding) return;
  finding->message =
      emu_format("%s of %s after it was freed", place.access, object_description(object).text);
  label_access(finding, size, emu_format("at %s", object_element(object, address, size).text));
  note_history(finding, object->region);
  explain_use_after_free(finding, object->region);
  finding_close(finding);
}

void fault_far_pointer(Place place, const Object *object, const char *pointer) {
  Finding *finding = finding_open(KIND_GLOBAL_OOB, SEVERITY_WARNING, place, NULL, NULL);
  if (!finding) return;
  finding->message = emu_format("a pointer that is stored has left %s, and points into another",
                                object_description(object).text);
  finding->places[0].label = emu_format("%s stores the address of its byte %td",
                                        place_who(&place).text, pointer - object->base);
  note_history(finding, object->region);
  finding->help = "check the offset; whoever uses this pointer will reach the other allocation";
  finding_close(finding);
}

void fault_ended_block(Place place, const Object *object, const char *address, uint64_t size) {
  Finding *finding =
      finding_open(KIND_SHARED_OOB, SEVERITY_ERROR, place, NULL, object_name(object));
  if (!finding) return;
  finding->message = emu_format("use of the shared memory of a block that may have ended");
  label_access(finding, size, emu_format("at %s", object_element(object, address, size).text));
  finding_explain(finding, CAUSE_BLOCK_ENDS_EARLY,
                  "a block's shared memory goes when it returns, and nothing keeps the block that "
                  "owns this memory from returning before the %s%s",
                  place.access, at_line(place_site(&place), &place).text);
  finding->help = "let every thread of the cluster call cluster.sync() after the last access to "
                  "another block's memory, and before it returns";
  finding->mistake = (Mistake){finding->kernel, CAUSE_BLOCK_ENDS_EARLY};
  finding_close(finding);
}

void fault_invalid_pointer(Place place, const Object *object, const char *address, uint64_t size,
                           const PointerSource *source) {
  static const struct {
    FindingKind kind;
    const char *message, *help;
  } texts[] = {
      [OBJECT_READ_ONLY] = {KIND_GLOBAL_OOB, "write to a constant",
                            "copy it into a variable first"},
      [OBJECT_DEAD_LOCAL] =
          {KIND_LOCAL_OOB,
           "access to a local variable of another thread, or of a function that has returned",
           "a pointer to a local variable is good only in its own thread, until its function "
           "returns"},
      [OBJECT_UNALLOCATED] = {KIND_GLOBAL_OOB, "access through a pointer to no allocation",
                              "check that the pointer was set, and that its cudaMalloc succeeded"},
      [OBJECT_HOST] = {KIND_HOST_POINTER, "device code touches host memory",
                       "a kernel needs memory from cudaMalloc or cudaMallocManaged, and so does "
                       "every pointer within a struct or an array that is copied to the device"},
  };
  Finding *finding =
      finding_open(texts[object->kind].kind, SEVERITY_ERROR, place, NULL, object_name(object));
  if (!finding) return;
  const char *name = object_name(object);
  finding->message = name ? emu_format("%s: '%s'", texts[object->kind].message, name)
                          : emu_format("%s", texts[object->kind].message);
  /* Other addresses differ from run to run, and reports should not. */
  label_access(finding, size,
               object->kind == OBJECT_UNALLOCATED
                   ? emu_format("at address 0x%llx", (unsigned long long)(uintptr_t)address)
                   : emu_format("which a GPU would refuse"));
  finding->help = texts[object->kind].help;
  if (source) explain_bad_pointer(finding, object, source);
  finding_close(finding);
}

static void report_forbidden(Place place, const Object *object, const char *address,
                             uint64_t size) {
  static const struct {
    const char *state, *help;
  } texts[] = {
      [RIGHTS_UNMAPPED] = {"is not mapped",
                           "check the index, and that cuMemMap and cuMemSetAccess cover all of the "
                           "range that is used"},
      [RIGHTS_NONE] = {"is mapped, but may not be accessed",
                       "call cuMemSetAccess for the range after each cuMemMap"},
      [RIGHTS_READ] = {"may only be read",
                       "check the index; if the write is meant, give cuMemSetAccess the flag "
                       "CU_MEM_ACCESS_FLAGS_PROT_READWRITE"}};
  Rights rights = smaller(RIGHTS_READ, region_rights(object->region, address, size));
  Finding *finding =
      finding_open(KIND_GLOBAL_OOB, SEVERITY_ERROR, place, NULL, object_name(object));
  if (!finding) return;
  finding->message = emu_format("%s of a part of %s that %s", place.access,
                                object_description(object).text, texts[rights].state);
  label_access(finding, size, emu_format("at byte %lld", (long long)(address - object->base)));
  note_history(finding, object->region);
  finding->help = texts[rights].help;
  finding_close(finding);
}

static void report_parameter_write(Place place, const Object *object, const char *address,
                                   uint64_t size) {
  Finding *finding = finding_open(KIND_GLOBAL_OOB, SEVERITY_ERROR, place, NULL, NULL);
  if (!finding) return;
  finding->message = emu_format("write to a __grid_constant__ parameter");
  label_access(finding, size,
               emu_format("at byte %td of the kernel's parameters", address - object->base));
  finding->help = "all threads share this parameter, and can only read it; copy it into a local "
                  "variable, or drop __grid_constant__ so that each thread gets its own";
  finding_close(finding);
}

void fault_report(Place place, const Object *object, const char *address, uint64_t size) {
  bool has_bounds = object->kind <= OBJECT_READ_ONLY;
  if (has_bounds && object->region && object->region->freed)
    (object->kind == OBJECT_SHARED ? fault_ended_block : report_freed)(place, object, address,
                                                                       size);
  else if (has_bounds && !object_holds(object, address, size))
    fault_out_of_bounds(place, object, address, size, NULL);
  else if (object->region && object->region->rights)
    report_forbidden(place, object, address, size);
  else if (object->kind == OBJECT_READ_ONLY && !object->variable)
    report_parameter_write(place, object, address, size);
  else
    fault_invalid_pointer(place, object, address, size, NULL);
}

void fault_misaligned(Place place, const Object *object, const char *address, uint32_t size,
                      uint32_t alignment) {
  Finding *finding =
      finding_open(KIND_MISALIGNED, SEVERITY_ERROR, place, NULL, object_name(object));
  if (!finding) return;
  finding->message =
      emu_format("misaligned %s of %s", place.access, object_description(object).text);
  label_access(finding, size,
               emu_format("at byte %lld, which is not a multiple of %u",
                          (long long)(address - object->base), alignment));
  explain_misalignment(finding, object, address, alignment);
  finding_close(finding);
}

void fault_device_pointer(Place place, const Object *object, const char *address, uint64_t size) {
  Finding *finding =
      finding_open(KIND_DEVICE_POINTER, SEVERITY_ERROR, place, NULL, object_name(object));
  if (!finding) return;
  finding->message = emu_format("host code touches device memory");
  label_access(finding, size,
               emu_format("at byte %lld of %s", (long long)(address - object->base),
                          object_description(object).text));
  note_history(finding, object->region);
  explain_device_memory_on_host(finding, object->region);
  finding_close(finding);
}

void fault_wrong_release(Place place, const Object *object) {
  Finding *finding = finding_open(KIND_DEVICE_POINTER, SEVERITY_ERROR, place, NULL, NULL);
  if (!finding) return;
  finding->message = emu_format("memory from CUDA is given to free or delete");
  finding->places[0].label = emu_format("this is %s", object_description(object).text);
  note_history(finding, object->region);
  finding->help = object->region->kind == MEMORY_PINNED ? "release it with cudaFreeHost"
                                                        : "release it with cudaFree";
  finding_close(finding);
}

void fault_symbol_on_host(Place place, const char *name) {
  Finding *finding = finding_open(KIND_DEVICE_POINTER, SEVERITY_WARNING, place, NULL, name);
  if (!finding) return;
  finding->message = emu_format("host code touches the device variable '%s'", name);
  finding->places[0].label =
      emu_format("this %s reaches only a stand-in, which no kernel sees", place.access);
  finding->help = "use cudaMemcpyToSymbol and cudaMemcpyFromSymbol, or declare it __managed__";
  finding_close(finding);
}
