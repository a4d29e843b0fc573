/* malloc and free in device code. */
#include "emu/check/faults/pointer_fault.h"
#include "emu/execute/fibers/block.h"
#include "emu/execute/weak/weak_memory.h"
#include "emu/memory/heap.h"
#include "emu/report/finding.h"

void *__cuemu_malloc(size_t bytes) {
  Place place = place_of_caller("allocation");
  void *memory = heap_allocate(bytes, place_site(&place), current_block->grid->checked);
  if (memory)
    weak_forget_range(memory, bytes);
  else
    null_allocation_note((NullAllocation){"allocation", place_site(&place), bytes, true});
  return memory;
}

static void report_bad_free(Place place, const CuemuSite *freed_at) {
  Finding *finding = finding_open(freed_at ? KIND_USE_AFTER_FREE : KIND_GLOBAL_OOB, SEVERITY_ERROR,
                                  place, NULL, NULL);
  if (!finding) return;
  finding->message =
      emu_format(freed_at ? "memory is freed twice"
                          : "free of a pointer that malloc or new did not return in device code");
  finding->places[0].label = emu_format("by %s", place_who(&place).text);
  if (freed_at)
    finding_add_note(finding, place_on_host(freed_at, NULL, "free"), "it was first freed here");
  finding->help = "let exactly one thread free each allocation, by the pointer that it got";
  finding_close(finding);
}

void __cuemu_free(void *pointer) {
  if (!pointer) return;
  Place place = place_of_caller("free");
  const CuemuSite *freed_at;
  if (!heap_free(pointer, place_site(&place), &freed_at)) report_bad_free(place, freed_at);
}
