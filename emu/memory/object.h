/* object.h: the array, variable or allocation that a pointer belongs to. */
#ifndef CUEMU_OBJECT_H
#define CUEMU_OBJECT_H
#include "base/util.h"
#include "emu/memory/region.h"

typedef enum {
  OBJECT_GLOBAL,
  OBJECT_SHARED,
  OBJECT_LOCAL,
  OBJECT_READ_ONLY, /* literals and kernel parameters, which have no shadow */
  OBJECT_DEAD_LOCAL,
  OBJECT_UNALLOCATED,
  OBJECT_HOST
} ObjectKind;

typedef struct {
  ObjectKind kind;
  char *base; /* where there is no object, the pointer that the address came from */
  uint64_t size;
  Region *region;                /* global and shared */
  Taint *taints;                 /* local */
  const CuemuVariable *variable; /* NULL if it has no name */
} Object;

Object object_of_region(Region *region);

static inline bool object_holds(const Object *object, const char *address, uint64_t size) {
  uint64_t offset = (uintptr_t)address - (uintptr_t)object->base;
  return offset <= object->size && size <= object->size - offset;
}

static inline bool object_admits(const Object *object, const char *address, uint64_t size,
                                 bool writes) {
  if (object->kind > OBJECT_READ_ONLY || !object_holds(object, address, size)) return false;
  const Region *region = object->region;
  if (!region) return !(writes && object->kind == OBJECT_READ_ONLY);
  return !region->freed && (!region->rights || region_rights(region, address, size) >=
                                                   (writes ? RIGHTS_READ_WRITE : RIGHTS_READ));
}

typedef struct {
  char text[160];
} Phrase;

/* A longer text is cut short. */
Phrase phrase_of(const char *format, ...) PRINTF_LIKE(1);
/* What the user would call the `size` bytes at `address`: "'tile[2][3]'" or "byte 40". */
Phrase object_element(const Object *object, const char *address, uint32_t size);
/* "the 256-byte shared array 'tile'", and so on. */
Phrase object_description(const Object *object);
const char *object_name(const Object *object);

#endif
