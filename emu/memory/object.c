#include "emu/memory/object.h"
#include "base/util.h"
#include <stdio.h>
#include <string.h>

Object object_of_region(Region *region) {
  return (Object){OBJECT_GLOBAL, region->fast.base, region->size, region, NULL, region->variable};
}

const char *object_name(const Object *object) {
  const char *name = object->variable ? object->variable->name : "";
  return *name && strcmp(name, "this") != 0 ? name : NULL;
}

Phrase phrase_of(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Phrase phrase;
  vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
  va_end(arguments);
  return phrase;
}

static int64_t floor_divide(int64_t a, int64_t b) { return a / b - (a % b < 0); }

/* Appends "[2][3]". The first index takes whatever lies outside the array. */
static void append_indices(Phrase *phrase, const CuemuVariable *variable, int64_t element) {
  for (uint32_t level = 0; level < variable->rank; level++) {
    int64_t stride = 1;
    for (uint32_t inner = level + 1; inner < variable->rank; inner++)
      stride *= (int64_t)larger(1, variable->extents[inner]);
    int64_t index = floor_divide(element, stride);
    size_t used = strlen(phrase->text);
    snprintf(phrase->text + used, sizeof phrase->text - used, "[%lld]", (long long)index);
    element -= index * stride;
  }
}

Phrase object_element(const Object *object, const char *address, uint32_t size) {
  const CuemuVariable *variable = object->variable;
  const char *name = object_name(object);
  long long offset = (long long)((uintptr_t)address - (uintptr_t)object->base);
  Phrase phrase;
  bool has_shape =
      name && variable->kind != VARIABLE_POINTER && variable->element_size >= size && size;
  if (has_shape && (variable->rank || object_holds(object, address, size))) {
    int64_t element = floor_divide(offset, variable->element_size);
    snprintf(phrase.text, sizeof phrase.text, "'%.60s", name);
    append_indices(&phrase, variable, element);
    size_t used = strlen(phrase.text);
    long long within = offset - element * variable->element_size;
    if (within)
      snprintf(phrase.text + used, sizeof phrase.text - used, "' at byte %lld", within);
    else
      snprintf(phrase.text + used, sizeof phrase.text - used, "'");
  } else if (name && variable->kind == VARIABLE_POINTER && variable->element_size > size) {
    long long element = floor_divide(offset, variable->element_size);
    phrase = phrase_of("byte %lld of element %lld of '%.60s'",
                       offset - element * variable->element_size, element, name);
  } else {
    bool whole = size > 1 && offset % size == 0;
    snprintf(phrase.text, sizeof phrase.text, "%s %lld of %s%.60s%s", whole ? "element" : "byte",
             whole ? offset / size : offset, name ? "'" : "", name ? name : "the memory",
             name ? "'" : "");
  }
  return phrase;
}

static const char *noun(const Object *object) {
  static const char *const allocations[] = {"allocation", "managed allocation", "pinned allocation",
                                            "registered range", "device-heap allocation"};
  const CuemuVariable *variable = object->variable;
  bool array = variable && variable->rank;
  if (object->kind == OBJECT_LOCAL) return array ? "local array" : "local variable";
  if (object->kind == OBJECT_READ_ONLY) return variable ? "constant" : "block of kernel parameters";
  if (object->kind == OBJECT_SHARED && (!variable || variable->kind != VARIABLE_SHARED))
    return "dynamic shared memory";
  if (object->kind == OBJECT_SHARED) return array ? "shared array" : "shared variable";
  if (object->region->variable) return array ? "array" : "variable";
  if (object->region->rights) return "reservation";
  return allocations[object->region->kind];
}

Phrase object_description(const Object *object) {
  const char *name = object_name(object);
  const char *link = !name ? "" : object->variable->kind == VARIABLE_POINTER ? " behind '" : " '";
  Phrase phrase;
  snprintf(phrase.text, sizeof phrase.text, "the %llu-byte %s%s%.60s%s",
           (unsigned long long)object->size, noun(object), link, name ? name : "", name ? "'" : "");
  return phrase;
}
