#include "emu/check/faults/copy_fault.h"
#include "base/os.h"
#include "emu/check/faults/fault.h"
#include "emu/memory/arena.h"
#include "emu/report/wording.h"
#include <stdlib.h>
#include <string.h>

/* Whether a size that lacks its sizeof would be too small by this factor. */
static bool is_element_size(uint64_t factor) { return factor == 2 || factor == 4 || factor == 8; }

/* Either of the two sizes may be the wrong one, so the advice has to leave that open. */
static void explain_overrun(Finding *finding, const char *buffer, unsigned long long room,
                            unsigned long long offset, unsigned long long size) {
  const char *call = finding->places[0].task;
  if (!offset && room && size % room == 0 && is_element_size(size / room)) {
    finding_explain(finding, CAUSE_SIZE_IN_ELEMENTS,
                    "%s has %llu bytes, and %s is given %llu, which is %llu times as many, as when "
                    "one size counts elements and the other bytes",
                    buffer, room, call, size, size / room);
  } else {
    Phrase from = offset ? phrase_of(" from byte %llu on", offset) : (Phrase){""};
    finding_explain(finding, CAUSE_COPY_TOO_LONG, "%s has %llu bytes, and %s is given %llu%s",
                    buffer, room, call, size, from.text);
  }
  finding_advise(finding,
                 "if all %llu bytes are meant, give the buffer %llu bytes; otherwise pass at most "
                 "%llu here; malloc, cudaMalloc and copies all count bytes, as in n * sizeof(T)",
                 size, offset + size, room - offset);
}

static void label_overrun(Finding *finding, const Object *object, uint64_t offset, uint64_t size) {
  label_access(finding, size,
               emu_format("from byte %llu to %llu bytes past the end", (unsigned long long)offset,
                          (unsigned long long)(offset + size - object->size)));
  /* CUDA also fails the call. */
  finding->mistake = (Mistake){.what = finding->places[0].frames[0]};
}

void fault_copy_overrun(Place place, const Object *object, const char *start, uint64_t size) {
  Finding *finding =
      finding_open(KIND_GLOBAL_OOB, SEVERITY_ERROR, place, NULL, object_name(object));
  if (!finding) return;
  finding->message = emu_format("%s outside %s", place.access, object_description(object).text);
  label_overrun(finding, object, start - object->base, size);
  note_history(finding, object->region);
  Phrase buffer =
      object_name(object)
          ? phrase_of("'%s'", object_name(object))
          : phrase_of("the allocation%s", at_line(object->region->allocated_at, &place).text);
  explain_overrun(finding, buffer.text, object->size, start - object->base, size);
  finding_close(finding);
}

static bool holds_one_pointer(const Object *buffer) {
  const char *pointer;
  if (buffer->size != sizeof pointer) return false;
  memcpy((void *)&pointer, buffer->base, sizeof pointer);
  return pointer && (arena_find(pointer) || os_mapped_bytes(pointer, 1));
}

/* A std::vector starts with pointers to the two ends of its elements. */
static bool holds_range(const Object *buffer, uint64_t size) {
  const char *ends[2];
  if (buffer->size < sizeof ends) return false;
  memcpy((void *)ends, buffer->base, sizeof ends);
  return ends[0] && (uintptr_t)ends[1] - (uintptr_t)ends[0] == size && os_mapped_bytes(ends[0], 1);
}

void fault_host_buffer(Place place, const Object *buffer, const char *start, uint64_t size,
                       const CuemuSite *allocated_at) {
  Finding *finding = finding_open(KIND_GLOBAL_OOB, SEVERITY_ERROR, place, NULL, NULL);
  if (!finding) return;
  finding->message = emu_format("%s outside the %llu-byte buffer on the host", place.access,
                                (unsigned long long)buffer->size);
  label_overrun(finding, buffer, start - buffer->base, size);
  if (allocated_at)
    finding_add_note(finding, place_on_host(allocated_at, NULL, "allocation"),
                     "it was allocated here");
  const char *side = *place.access == 'w' ? "destination" : "source";
  if (holds_one_pointer(buffer)) {
    finding_explain(finding, CAUSE_ADDRESS_OF_POINTER,
                    "the %s is the address of a pointer, and not the memory that it points to",
                    side);
    finding_advise(finding, "pass the pointer itself as the %s, without '&'", side);
  } else if (holds_range(buffer, size)) {
    finding_explain(finding, CAUSE_ADDRESS_OF_POINTER,
                    "the %s is the address of a container, and not that of its elements", side);
    finding_advise(finding, "pass its data() as the %s, without '&'", side);
  } else {
    explain_overrun(finding, phrase_of("the %s on the host", side).text, buffer->size,
                    start - buffer->base, size);
  }
  finding_close(finding);
}

void fault_beyond_vector(Place place, uint64_t filled, uint64_t offset, uint64_t size) {
  Finding *finding = finding_open(KIND_GLOBAL_OOB, SEVERITY_ERROR, place, NULL, NULL);
  if (!finding) return;
  finding->message = emu_format("%s outside the elements of a std::vector", place.access);
  label_overrun(finding, &(Object){.size = filled}, offset, size);
  finding_explain(
      finding, CAUSE_COPY_TOO_LONG,
      "the vector's size() covers %llu bytes, and the copy needs %llu; the rest is only "
      "spare capacity, as reserve() gives",
      (unsigned long long)filled, (unsigned long long)offset + size);
  finding->help = "if all the bytes are meant, resize() the vector before it is filled; otherwise "
                  "copy only size() * sizeof(T) bytes";
  finding_close(finding);
}

void fault_nested_vectors(Place place, uint64_t filled, uint64_t offset, uint64_t size) {
  Finding *finding = finding_open(KIND_GLOBAL_OOB, SEVERITY_ERROR, place, NULL, NULL);
  if (!finding) return;
  finding->message = emu_format("%s outside the elements of a std::vector", place.access);
  label_overrun(finding, &(Object){.size = filled}, offset, size);
  finding_explain(finding, CAUSE_COPY_TOO_LONG,
                  "the copy is as long as several vectors together, but each has its own memory, "
                  "and the first has %llu bytes",
                  (unsigned long long)filled);
  finding->help = "copy each vector by itself, or keep all the elements in one vector";
  finding_close(finding);
}

void fault_freed_on_host(Place place, uint64_t size, const CuemuSite *allocated_at,
                         bool is_vector) {
  Finding *finding = finding_open(KIND_USE_AFTER_FREE, SEVERITY_ERROR, place, NULL, NULL);
  if (!finding) return;
  finding->message = emu_format("%s of a buffer on the host that has been freed", place.access);
  label_access(finding, size,
               emu_format(is_vector ? "in a std::vector's former storage" : "on the host's heap"));
  if (allocated_at)
    finding_add_note(finding, place_on_host(allocated_at, NULL, "allocation"),
                     "it was allocated here");
  finding->help = is_vector ? "a vector frees its storage when it outgrows it or is destroyed; "
                              "call data() where you copy"
                            : "free the buffer only after the copy; after realloc, use the pointer "
                              "that it returns";
  finding_close(finding);
}

void fault_unmapped_on_host(Place place, uint64_t size, uint64_t mapped) {
  Finding *finding = finding_open(KIND_GLOBAL_OOB, SEVERITY_ERROR, place, NULL, NULL);
  if (!finding) return;
  finding->message = emu_format("%s outside the host's memory", place.access);
  label_access(finding, size,
               emu_format(mapped ? "whose end lies where the process has no memory"
                                 : "at an address where the process has no memory"));
  finding->help =
      "check that the pointer was set and not freed, and that its buffer is as large as the copy";
  finding_close(finding);
}

void fault_overlapping_copy(Place place, int64_t distance, uint64_t size) {
  Finding *finding = finding_open(KIND_GLOBAL_RACE, SEVERITY_ERROR, place, NULL, NULL);
  if (!finding) return;
  finding->message = emu_format("the source and the destination of a copy overlap");
  label_access(finding, size,
               emu_format("which starts %lld bytes %s the source", llabs(distance),
                          distance < 0 ? "before" : "after"));
  finding->help = "a GPU moves the bytes in no fixed order, so some may be overwritten before they "
                  "are read; copy through a second buffer";
  finding_close(finding);
}
