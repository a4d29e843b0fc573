#include "emu/check/faults/inner_fault.h"
#include <stdlib.h>
#include <string.h>

static const CuemuMember *member_of(const CuemuSubscript *subscript) {
  return subscript->member_count ? &subscript->members[subscript->member] : NULL;
}

/* "tile[2]" for the row at `offset`; NULL if the variable was not declared with such rows. */
static char *row_name(const Object *object, const CuemuSubscript *subscript, uint64_t offset) {
  const CuemuVariable *variable = object->variable;
  uint64_t row_size = subscript->length * subscript->stride, stride = object->size;
  if (!subscript->is_row || member_of(subscript) || !object_name(object) ||
      variable->size != object->size || offset >= object->size)
    return NULL;
  char *name = emu_format("%s", variable->name);
  for (uint32_t level = 0; level + 1 < variable->rank; level++) {
    stride /= variable->extents[level];
    char *longer = emu_format("%s[%llu]", name, (unsigned long long)(offset / stride));
    free(name);
    name = longer;
    offset %= stride;
    if (!offset && stride == row_size && variable->extents[level + 1] == subscript->length)
      return name;
  }
  free(name);
  return NULL;
}

/* "'degree[3]'" for the place of element `index` in the struct; NULL if no member lies there. */
static char *member_reached(const CuemuSubscript *subscript, int64_t index) {
  uint64_t offset = member_of(subscript)->offset + (uint64_t)index * subscript->stride;
  for (uint32_t i = 0; i < subscript->member_count; i++) {
    const CuemuMember *member = &subscript->members[i];
    uint64_t within = offset - member->offset;
    if (within >= member->size || !*member->name) continue;
    return member->element_size ? emu_format("'%s[%llu]'", member->name,
                                             (unsigned long long)(within / member->element_size))
                                : emu_format("'%s'", member->name);
  }
  return NULL;
}

static void explain_subscript(Finding *finding, const SubscriptFault *fault) {
  const CuemuSubscript *subscript = fault->subscript;
  const Object *object = fault->object;
  const char *element = fault->element;
  int64_t index = fault->index;
  const CuemuMember *member = subscript->is_row ? NULL : member_of(subscript);
  uint64_t start = (uint64_t)(element - object->base) - (uint64_t)index * subscript->stride;
  char *array = member ? emu_format("%s", member->name) : row_name(object, subscript, start);
  char *meant = array ? emu_format("'%s[%lld]'", array, (long long)index)
                      : emu_format("index %lld", (long long)index);
  char *reached = member ? member_reached(subscript, index) : NULL;
  Place *place = finding->places;
  place->label = emu_format("%s by %s at %s", place->access, place_who(place).text, meant);
  finding_explain(finding, CAUSE_INNER_BOUND, "the %s has %llu element%s, so %s is where %s lies",
                  subscript->is_row ? "row" : "array", (unsigned long long)subscript->length,
                  subscript->length == 1 ? "" : "s", meant,
                  reached ? reached : object_element(object, element, 1).text);
  free(array);
  free(meant);
  free(reached);
}

/* The finding names both the subscript and the access, whether or not one was inlined. */
static void note_other_line(Finding *finding, const Place *place, const SubscriptFault *fault) {
  if (fault->is_returned && place->frame_count > 1)
    finding_add_note(finding, place_on_host(place->frames[1], NULL, "use"),
                     "the element is used here");
  else if (!fault->is_returned && fault->written_at)
    finding_add_note(finding, place_on_host(fault->written_at, NULL, "subscript"),
                     "the subscript is here");
}

static void describe_axis(Finding *finding, const SubscriptFault *fault) {
  Place *place = finding->places;
  unsigned long long length = fault->subscript->length;
  finding->message = emu_format("%s outside an array's shape, within %s", place->access,
                                object_description(fault->object).text);
  place->label = emu_format("%s by %s at index %lld of axis %u", place->access,
                            place_who(place).text, (long long)fault->index, fault->axis);
  finding_explain(finding, CAUSE_INNER_BOUND,
                  "axis %u has %llu element%s, so index %lld reaches another part of that memory",
                  fault->axis, length, length == 1 ? "" : "s", (long long)fault->index);
  finding->help = "check each index against the shape of the array or slice, and their order";
}

void fault_subscript(Place place, const SubscriptFault *fault) {
  const CuemuSubscript *subscript = fault->subscript;
  const Object *object = fault->object;
  FindingKind kind = object->kind == OBJECT_SHARED  ? KIND_SHARED_OOB
                     : object->kind == OBJECT_LOCAL ? KIND_LOCAL_OOB
                                                    : KIND_GLOBAL_OOB;
  Severity severity = subscript->through_pointer ? SEVERITY_WARNING : SEVERITY_ERROR;
  /* The ranks are those of fault_out_of_bounds, since one line often leaves both row and array. */
  Finding *finding =
      finding_open_ranked(kind, severity, place, NULL, object_name(object), *place.access != 'r');
  if (!finding) return;
  if (fault->is_axis) {
    describe_axis(finding, fault);
    finding_close(finding);
    return;
  }
  const CuemuMember *member = member_of(subscript);
  Phrase whole = object_description(object);
  finding->message =
      member ? emu_format("%s outside %sthe member '%s' in %s", place.access,
                          subscript->is_row ? "a row of " : "", member->name, whole.text)
             : emu_format("%s outside %s %s", place.access,
                          subscript->is_row ? "a row of" : "an array in", whole.text);
  explain_subscript(finding, fault);
  note_other_line(finding, &place, fault);
  finding->help = subscript->through_pointer
                      ? "check this index against the length of the array that the pointer was "
                        "set to; to go on past its end on purpose, set it to the address of an "
                        "element, such as &tile[y][0]"
                  : subscript->is_row
                      ? "check this index against the row's length, and the order of the "
                        "subscripts; a tile with a halo needs room for it in each row"
                      : "check the index against the length that this array is declared with";
  finding_close(finding);
}

void fault_ended_scope(Place place, const CuemuVariable *local, const CuemuSite *declaration,
                       uint64_t size) {
  Object object = {.kind = OBJECT_LOCAL, .size = local->size, .variable = local};
  Finding *finding =
      finding_open(KIND_LOCAL_OOB, SEVERITY_ERROR, place, NULL, object_name(&object));
  if (!finding) return;
  bool is_temporary = strcmp(local->name, CUEMU_TEMPORARY_NAME) == 0;
  finding->message =
      emu_format("%s of %s after its scope ended", place.access, object_description(&object).text);
  finding->places[0].label = size ? emu_format("%llu-byte %s by %s", (unsigned long long)size,
                                               place.access, place_who(&place).text)
                                  : emu_format("%s by %s", place.access, place_who(&place).text);
  finding_add_note(finding, place_on_host(declaration, NULL, "declaration"),
                   is_temporary ? "it is made here, and ends with this statement"
                                : "it is declared here, and ends with its block or function");
  finding->help =
      is_temporary
          ? "keep the result by value, and not as a reference or a pointer"
          : "declare the variable where it outlives this use, such as in the caller, or hand "
            "on its value and not its address";
  finding_close(finding);
}
