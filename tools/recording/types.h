/* types.h: the program's types, as a recording of the emulator describes them. */
#ifndef CUEMU_RECORDING_TYPES_H
#define CUEMU_RECORDING_TYPES_H
#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
  TYPE_UNKNOWN,
  TYPE_SIGNED,
  TYPE_UNSIGNED,
  TYPE_FLOAT, /* double too */
  TYPE_HALF,
  TYPE_BFLOAT,
  TYPE_HANDLE,
  TYPE_POINTER,
  TYPE_ARRAY,
  TYPE_STRUCT
} TypeKind;

typedef struct Type Type;

typedef struct {
  const char *name;
  uint64_t offset;
  const Type *type;
} Field;

/* Every type that another type refers to has a size. A type without one, such as void, is NULL. */
struct Type {
  TypeKind kind;
  const char *name;
  uint64_t size;
  const Type *of; /* what a pointer points to, or an array holds */
  bool points_to_const;
  const json_t *extents;
  size_t field_count;
  Field *fields;
};

/* The type that is assumed for memory whose type is not known. */
extern const Type unknown_word;

typedef struct Types Types;
Types *types_new(void);
void types_free(Types *types);
/* Consumes the payload of a "types" record. */
void types_add(Types *types, json_t *unit);
/* NULL if it is not known. */
const Type *type_in_signature(const Types *types, const char *kernel_symbol, size_t at,
                              size_t count);
/* Whether some kernel has this name, and with `count` parameters unless that is 0. */
bool types_have_kernel(const Types *types, const char *name, size_t count);
const Type *variable_type(const Types *types, const char *symbol);

static inline bool is_floating(const Type *type) {
  return type->kind == TYPE_FLOAT || type->kind == TYPE_HALF || type->kind == TYPE_BFLOAT;
}

/* The innermost element type of an array, or the type itself if it is no array. */
const Type *element_type(const Type *type);
/* The number or pointer, of at most 8 bytes, that holds the byte at `*offset`; NULL for padding.
 * Moves `*offset` to its start, and adds the way there, such as ".v[2]", to `path` unless NULL. */
const Type *scalar_at(const Type *type, uint64_t *offset, GString *path);
bool holds_pointers(const Type *type);

#endif
