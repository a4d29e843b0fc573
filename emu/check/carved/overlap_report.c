#include "emu/check/carved/carving.h"
#include <stdio.h>
#include <stdlib.h>

/* "'tile[64]'". Where the pointer's type is unknown, its elements are taken to be of `size`. */
static Phrase element_at(const Carve *carve, const char *address, uint32_t size) {
  CuemuVariable array = *carve->variable;
  array.kind = VARIABLE_SHARED;
  array.rank = larger(1, array.rank);
  if (!array.element_size) array.element_size = size;
  Object object = {.base = (char *)carve->start, .variable = &array};
  return object_element(&object, address, 1);
}

Phrase overlap_phrase(const Carve *a, const Carve *b, uint32_t size) {
  const Carve *lower = a->start <= b->start ? a : b, *upper = lower == a ? b : a;
  Phrase phrase;
  snprintf(phrase.text, sizeof phrase.text, "%.70s is where %.70s starts",
           element_at(lower, upper->start, size).text, element_at(upper, upper->start, size).text);
  return phrase;
}

static Place place_of(const Carving *carving, Write write, const char *access) {
  CuemuThread thread = {.rank = write.thread, .depth = write.call != 0, .calls = {write.call}};
  return place_of_thread(carving->block.record, carving->block.rank, &thread, write.site, access);
}

static const char *advice(const Carve *lower, const Carve *upper) {
  if (lower->start != upper->start)
    return "leave the first array room for every index that it is used with, or correct the index; "
           "a barrier does not separate arrays that overlap";
  return lower->buffer != upper->buffer
             ? "all extern __shared__ arrays start at the same address; declare one, and point the "
               "second array past the end of the first"
             : "point the second array past the end of the first";
}

static void explain(Finding *finding, const Carve *lower, const Carve *upper, uint32_t size,
                    const char *address) {
  const char *first = lower->variable->name, *second = upper->variable->name;
  if (lower->start == upper->start)
    finding_explain(finding, CAUSE_CARVED_OVERLAP,
                    "'%s' and '%s' start at the same address, so they are one array", first,
                    second);
  else
    finding_explain(finding, CAUSE_CARVED_OVERLAP,
                    "'%s' has only %td bytes before '%s' starts, and the kernel writes %s", first,
                    upper->start - lower->start, second, element_at(lower, address, size).text);
}

/* Takes over `text`. */
static void add_note(Finding *finding, Place place, char *text) {
  finding_add_note(finding, place, text);
  free(text);
}

static void note_other_write(const Carving *carving, Finding *finding, const Overlap *overlap,
                             const Write *other) {
  if (!other->site) return;
  const Carve *carve = carve_of(carving, other->owner);
  Place place = place_of(carving, *other, "write");
  add_note(finding, place,
           emu_format("the same bytes are %s, which %s writes here",
                      element_at(carve, overlap->position, other->size).text,
                      place_who(&place).text));
}

static void note_read(const Carving *carving, Finding *finding, const Overlap *overlap) {
  const Clobber *clobber = &overlap->clobber;
  if (!overlap->read_site) return;
  Place place =
      place_of(carving, (Write){.site = overlap->read_site, .thread = overlap->reader}, "read");
  add_note(finding, place,
           emu_format("this read of %s gets the value that was written through '%s'",
                      element_at(carve_of(carving, clobber->victim.owner), overlap->position,
                                 clobber->victim.size)
                          .text,
                      carve_of(carving, clobber->write.owner)->variable->name));
}

static FindingKind kind_for(const CuemuVariable *buffer) {
  if (is_in_shared(buffer)) return KIND_SHARED_OOB;
  return buffer->kind == VARIABLE_LOCAL ? KIND_LOCAL_OOB : KIND_GLOBAL_OOB;
}

void overlap_report(const Carving *carving, const Overlap *overlap, Severity severity) {
  const Write *write = &overlap->clobber.write, *victim = &overlap->clobber.victim;
  bool is_writer_lower =
      carve_of(carving, write->owner)->start <= carve_of(carving, victim->owner)->start;
  const Write *overrun = is_writer_lower ? write : victim,
              *other = is_writer_lower ? victim : write;
  const Carve *lower = carve_of(carving, overrun->owner), *upper = carve_of(carving, other->owner);
  const char *name = lower->variable->name;
  Finding *finding = finding_open(kind_for(buffer_of(carving, lower)), severity,
                                  place_of(carving, *overrun, "write"), NULL, name);
  if (!finding) return;
  finding->message = emu_format("write through '%s' overlaps '%s': %s", name, upper->variable->name,
                                overlap_phrase(lower, upper, overrun->size).text);
  finding->places[0].label = emu_format("write by %s, at %s", place_who(finding->places).text,
                                        element_at(lower, overlap->position, overrun->size).text);
  note_other_write(carving, finding, overlap, other);
  note_read(carving, finding, overlap);
  if (upper->site) {
    Place place = place_on_host(carving_site(carving, upper->site), NULL, "declaration");
    add_note(finding, place, emu_format("'%s' gets its place here", upper->variable->name));
  }
  explain(finding, lower, upper, overrun->size, overlap->position);
  finding->help = advice(lower, upper);
  finding_close(finding);
}
