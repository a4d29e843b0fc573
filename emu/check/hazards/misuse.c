#include "emu/check/hazards/misuse.h"
#include "abi/hazards.h"
#include "emu/check/state.h"
#include "emu/memory/arena.h"
#include <string.h>

static Finding *open_finding(FindingKind kind, const Object *object, uint32_t site,
                             const char *access) {
  return finding_open(kind, SEVERITY_ERROR, place_of_running(cuemu_now.checked, site, access), NULL,
                      object_name(object));
}

static void label(Finding *finding, const Object *object, const char *address, uint32_t size) {
  Place *place = &finding->places[0];
  place->label = emu_format("%s by %s, at %s", place->access, place_who(place).text,
                            object_element(object, address, size).text);
}

void check_atomic_on_local(const Object *object, const char *address, uint32_t size,
                           uint32_t site) {
  if (site_in(cuemu_now.checked, site)->flags & SITE_ALLOWS_LOCAL) return;
  Finding *finding = open_finding(KIND_LOCAL_OOB, object, site, "atomic");
  if (!finding) return;
  finding->message = emu_format("atomic on %s", object_description(object).text);
  label(finding, object, address, size);
  finding->help = "a GPU has atomics only for shared and global memory, and each thread has its "
                  "own copy of a local variable; to combine the threads' values, put it in "
                  "shared or global memory";
  finding_close(finding);
}

void check_write_to_read_only(const Object *object, const char *address, uint32_t site) {
  Finding *finding = open_finding(KIND_GLOBAL_OOB, object, site, "write");
  if (!finding) return;
  finding->message = emu_format("write to %s, which is read-only", object_description(object).text);
  label(finding, object, address, site_in(cuemu_now.checked, site)->alignment);
  finding_add_note(finding, place_on_host(object->region->allocated_at, NULL, "allocation"),
                   "it was registered here");
  finding->help = "register memory that kernels write without cudaHostRegisterReadOnly";
  finding_close(finding);
}

/* cudaGetSymbolAddress gives a pointer to global memory, through which a kernel can prepare the
 * constants of a later one. */
static bool is_given_to_launch(const CheckedLaunch *launch, const Region *region) {
  for (uint32_t at = 0; at + sizeof(void *) <= launch->launch->kernel->parameter_bytes;
       at += sizeof(void *)) {
    const void *pointer;
    memcpy((void *)&pointer, launch->parameters + at, sizeof pointer);
    if (region_holds(region, pointer, 1)) return true;
  }
  return false;
}

void cuemu_write_if_constant(const char *address, const char *origin, uint32_t site) {
  const CheckedBlock *block = cuemu_now.checked;
  Region *region = arena_contains(origin) ? arena_entry(origin) : NULL;
  if (!region || !region->variable || region->variable->kind != VARIABLE_CONSTANT) return;
  const CuemuSite *source = site_in(block, site);
  bool is_named = block->launch.launch->module->variables + source->variable == region->variable;
  if (!is_named && is_given_to_launch(&block->launch, region)) return;
  Object object = object_of_region(region);
  Finding *finding = open_finding(KIND_GLOBAL_OOB, &object, site,
                                  source->access == ACCESS_WRITE ? "write" : "atomic");
  if (!finding) return;
  finding->message =
      emu_format("write to %s, which is in constant memory", object_description(&object).text);
  label(finding, &object, address, source->alignment);
  finding->help = "device code can only read constant memory; declare the variable __device__ and "
                  "not const, or set it from the host with cudaMemcpyToSymbol";
  finding_close(finding);
}

/* The machine does not know where a local variable lies whose address stays in its function. */
static Object object_of_copy(const char *origin, uint32_t site) {
  CheckedBlock *block = cuemu_now.checked;
  const CuemuVariable *named =
      &block->launch.launch->module->variables[site_in(block, site)->variable];
  Object object = {
      .kind = OBJECT_LOCAL, .base = (char *)origin, .size = named->size, .variable = named};
  if (named->kind != VARIABLE_LOCAL) object_locate(block, origin, site, &object);
  return object;
}

void cuemu_copy_overlaps(const char *to, const char *origin, const char *from, uint64_t size,
                         uint32_t site) {
  Object object = object_of_copy(origin, site);
  /* A copy that leaves its object is reported for that. */
  if (!object_admits(&object, to, size, true) || !object_holds(&object, from, size)) return;
  FindingKind kind = object.kind == OBJECT_SHARED  ? KIND_SHARED_OOB
                     : object.kind == OBJECT_LOCAL ? KIND_LOCAL_OOB
                                                   : KIND_GLOBAL_OOB;
  Finding *finding = open_finding(kind, &object, site, "write");
  if (!finding) return;
  finding->message = emu_format("the source and the destination of a copy overlap in %s",
                                object_description(&object).text);
  finding->places[0].label = emu_format(
      "%s copies %llu bytes from byte %lld to byte %lld", place_who(&finding->places[0]).text,
      (unsigned long long)size, (long long)(from - object.base), (long long)(to - object.base));
  finding->help =
      "memcpy may overwrite bytes before it has read them; copy through another buffer, "
      "or with a loop that starts at the end towards which the data moves";
  finding_close(finding);
}

/* An access that leaves its array even so is reported for that. */
void __cuemu_note_unsigned_index(const void *address, const void *origin, unsigned index) {
  CheckedBlock *block = cuemu_now.checked;
  if (!block || index <= INT32_MAX) return;
  Object object;
  object_locate(block, origin, 0, &object);
  if (!object_holds(&object, address, 1)) return;
  Place place = place_of_running(block, cuemu_now.site, "access");
  Finding *finding =
      finding_open(KIND_SHARED_OOB, SEVERITY_WARNING, place, NULL, object_name(&object));
  if (!finding) return;
  finding->message =
      emu_format("an unsigned index into %s wraps below zero", object_description(&object).text);
  label(finding, &object, address, 1);
  finding_explain(finding, CAUSE_NEGATIVE_INDEX,
                  "the index %u stands for %d only in optimised code, whose shared addresses have "
                  "32 bits; built with -G, it faults on a GPU",
                  index, (int)index);
  finding->help = "make the index signed, as in (int)threadIdx.x - 1";
  finding_close(finding);
}
