#include "emu/memory/object.h"
#include "base/util.h"
#include "emu/execute/fibers/cluster.h"
#include "emu/memory/module.h"
#include <stdio.h>
#include <string.h>

enum { NULL_PAGES = 1 << 24 };

Object object_of_region(Region *region) {
  return (Object){OBJECT_GLOBAL, region->fast.base, region->size, region, NULL, region->variable};
}

static const CuemuVariable *variable_at(const Block *block, uint32_t number) {
  return number ? &block->grid->launch.module->variables[number] : NULL;
}

/* `block` owns the memory. */
static void locate_shared(Block *block, const char *origin, const CuemuVariable *variable,
                          Object *object) {
  const Launch *launch = &block->grid->launch;
  char *segment = block->segment.fast.base;
  if (!variable ||
      (variable->kind != VARIABLE_SHARED && variable->kind != VARIABLE_DYNAMIC_SHARED)) {
    /* The gap between two arrays is split between them. */
    int64_t reach = origin - segment + SHARED_GAP / 2;
    variable = NULL;
    for (const uint32_t *number = launch->kernel->shared_variables; *number; number++) {
      const CuemuVariable *next = variable_at(block, *number);
      if (variable &&
          reach < (next->kind == VARIABLE_SHARED ? next->offset : launch->kernel->dynamic_offset))
        break;
      variable = next;
    }
  }
  bool is_static = variable && variable->kind == VARIABLE_SHARED;
  *object = (Object){OBJECT_SHARED,
                     segment + (is_static ? variable->offset : launch->kernel->dynamic_offset),
                     is_static ? variable->size : launch->dynamic_shared,
                     &block->segment,
                     NULL,
                     variable};
}

static bool locate_local(Block *block, const char *origin, Object *object) {
  for (const CuemuLocal *local = cuemu_now.thread->locals; local; local = local->next) {
    const CuemuVariable *variable = variable_at(block, local->variable);
    if ((uintptr_t)origin - (uintptr_t)local->base > variable->size) continue;
    *object = (Object){OBJECT_LOCAL, local->base, variable->size, NULL, local->taints, variable};
    return true;
  }
  *object = (Object){.kind = OBJECT_DEAD_LOCAL};
  return (uintptr_t)origin - (uintptr_t)block->stacks.slab < block->stacks.slab_size;
}

static bool locate_read_only(Block *block, const char *origin, Object *object) {
  *object = (Object){.kind = OBJECT_READ_ONLY,
                     .base = block->grid->parameters,
                     .size = block->grid->launch.kernel->parameter_bytes};
  if (object_holds(object, origin, 0)) return true;
  const CuemuVariable *literal = module_find_literal(origin);
  if (literal)
    *object = (Object){.kind = OBJECT_READ_ONLY,
                       .base = (char *)literal->image,
                       .size = literal->size,
                       .variable = literal};
  return literal != NULL;
}

static const char *true_origin(const char *pointer) {
  const Thread *thread = current_thread();
  for (uint32_t i = 0; i < smaller(thread->stray_count, MAX_STRAYS); i++)
    if (thread->strays[i].pointer == pointer) return thread->strays[i].origin;
  return pointer;
}

void object_locate(Block *block, const char *origin, uint32_t site, Object *object) {
  const CuemuVariable *named = variable_at(block, block_site(block, site)->variable);
  if (!named || named->kind == VARIABLE_POINTER) origin = true_origin(origin);
  if (!arena_contains(origin)) {
    if ((uintptr_t)origin - (uintptr_t)block->segment.fast.base + SHARED_WINDOW <
        2 * (uintptr_t)SHARED_WINDOW) {
      locate_shared(block, origin, named, object);
      return;
    }
    Block *peer = cluster_block_at(block, origin);
    if (peer) {
      locate_shared(peer, origin, NULL, object);
      return;
    }
    if (locate_local(block, origin, object) || locate_read_only(block, origin, object)) return;
  }
  Region *region = arena_find(origin);
  if (region)
    *object = object_of_region(region);
  else
    *object = (Object){.kind = arena_contains(origin) ||
                                       (uintptr_t)origin + NULL_PAGES < 2 * (uintptr_t)NULL_PAGES
                                   ? OBJECT_UNALLOCATED
                                   : OBJECT_HOST};
  if (!object->variable) object->variable = named;
}

/* Remembers the array of a pointer that lies outside it, since its address no longer tells. */
void cuemu_pointer_escapes(const char *pointer, const char *origin) {
  Thread *thread = current_thread();
  Object object;
  object_locate(current_block, origin, 0, &object);
  if (object.kind > OBJECT_READ_ONLY) return;
  bool strays = !object_holds(&object, pointer, 0);
  for (uint32_t i = 0; i < smaller(thread->stray_count, MAX_STRAYS); i++) {
    if (thread->strays[i].pointer != pointer) continue;
    thread->strays[i].origin = object.base;
    return;
  }
  if (strays) thread->strays[thread->stray_count++ % MAX_STRAYS] = (Stray){pointer, object.base};
}

unsigned __cuemu_space(const void *pointer) {
  Block *block = current_block;
  if (region_holds(&block->segment, pointer, 1) || cluster_block_at(block, pointer))
    return CUEMU_SPACE_SHARED;
  if ((uintptr_t)pointer - (uintptr_t)block->stacks.slab < block->stacks.slab_size)
    return CUEMU_SPACE_LOCAL;
  const Region *region = arena_contains(pointer) ? arena_find(pointer) : NULL;
  bool is_constant = region && region->variable && region->variable->kind == VARIABLE_CONSTANT;
  return is_constant ? CUEMU_SPACE_CONSTANT : CUEMU_SPACE_GLOBAL;
}

const char *object_name(const Object *object) {
  const char *name = object->variable ? object->variable->name : "";
  return *name && strcmp(name, "this") != 0 ? name : NULL;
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
