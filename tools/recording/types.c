#include "tools/recording/types.h"
#include "base/util.h"
#include "tools/recording/fields.h"

/* A damaged table may have cycles, so each search has a budget. */
enum { MOST_STEPS = 256 };
#define LARGEST_TYPE ((uint64_t)1 << 48)

typedef struct {
  json_t *json; /* owns the names */
  size_t count;
  Type *types;
} Unit;

struct Types {
  GArray *units;
};

const Type unknown_word = {.kind = TYPE_UNKNOWN, .name = "unknown", .size = 4};
static const Type unknown_byte = {.kind = TYPE_UNKNOWN, .name = "unknown", .size = 1};

static void clear_unit(void *item) {
  Unit *unit = item;
  for (size_t i = 0; i < unit->count; i++) g_free(unit->types[i].fields);
  g_free(unit->types);
  json_decref(unit->json);
}

Types *types_new(void) {
  Types *types = g_new(Types, 1);
  types->units = g_array_new(false, false, sizeof(Unit));
  g_array_set_clear_func(types->units, clear_unit);
  return types;
}

void types_free(Types *types) {
  g_array_unref(types->units);
  g_free(types);
}

static const Type *numbered(const Unit *unit, const json_t *number) {
  uint64_t at = json_integer_value(number);
  return json_is_integer(number) && at < unit->count && unit->types[at].size ? &unit->types[at]
                                                                             : NULL;
}

static TypeKind kind_of(const json_t *entry, uint64_t size) {
  enum { ANY_INTEGER = 1 << 1 | 1 << 2 | 1 << 4 | 1 << 8 };
  static const struct {
    const char *name;
    unsigned sizes; /* a bit for each that it can have; 0 for any */
  } kinds[] = {[TYPE_SIGNED] = {"signed", ANY_INTEGER},
               [TYPE_UNSIGNED] = {"unsigned", ANY_INTEGER},
               [TYPE_FLOAT] = {"float", 1 << 4 | 1 << 8},
               [TYPE_HALF] = {"half", 1 << 2},
               [TYPE_BFLOAT] = {"bfloat", 1 << 2},
               [TYPE_HANDLE] = {"handle", 1 << 8},
               [TYPE_POINTER] = {"pointer", 1 << 8},
               [TYPE_ARRAY] = {"array", 0},
               [TYPE_STRUCT] = {"struct", 0}};
  for (TypeKind kind = TYPE_SIGNED; kind <= TYPE_STRUCT; kind++)
    if (field_is(entry, "kind", kinds[kind].name))
      return !kinds[kind].sizes || (size <= 8 && kinds[kind].sizes >> size & 1) ? kind
                                                                                : TYPE_UNKNOWN;
  return TYPE_UNKNOWN;
}

static void link_type(const Unit *unit, Type *type, const json_t *entry) {
  const json_t *fields = json_object_get(entry, "fields"), *field;
  type->kind = kind_of(entry, type->size);
  type->name = type->kind == TYPE_POINTER ? "pointer" : text_field(entry, "name");
  type->of = numbered(unit, json_object_get(entry, "of"));
  type->points_to_const = flag_field(entry, "const");
  type->extents = json_object_get(entry, "extents");
  if (type->kind == TYPE_ARRAY && !type->of) type->kind = TYPE_UNKNOWN;
  type->fields = g_new(Field, json_array_size(fields));
  size_t i;
  json_array_foreach(fields, i, field) {
    Field *next = &type->fields[type->field_count];
    *next = (Field){text_field(field, "name"), number_field(field, "offset"),
                    numbered(unit, json_object_get(field, "type"))};
    type->field_count += next->type && next->offset < type->size;
  }
  /* A struct without fields that is larger than an empty one holds data of an unknown type, not
   * padding. */
  if (type->kind == TYPE_STRUCT && !type->field_count && type->size > 1) type->kind = TYPE_UNKNOWN;
}

void types_add(Types *types, json_t *json) {
  const json_t *entries = json_object_get(json, "types");
  Unit unit = {json, json_array_size(entries), g_new0(Type, json_array_size(entries))};
  for (size_t i = 0; i < unit.count; i++)
    unit.types[i].size = number_field(json_array_get(entries, i), "size") % LARGEST_TYPE;
  for (size_t i = 0; i < unit.count; i++)
    link_type(&unit, &unit.types[i], json_array_get(entries, i));
  g_array_append_val(types->units, unit);
}

/* Linking gives a file's own symbols a suffix that starts with a dot. */
static const json_t *find(const Types *types, const char *table, const char *symbol,
                          const Unit **unit) {
  g_autofree char *plain = g_strndup(symbol, strcspn(symbol, "."));
  for (guint i = 0; i < types->units->len; i++) {
    *unit = &g_array_index(types->units, Unit, i);
    const json_t *found = json_object_get(json_object_get((*unit)->json, table), plain);
    if (found) return found;
  }
  return NULL;
}

const Type *type_in_signature(const Types *types, const char *kernel_symbol, size_t at,
                              size_t count) {
  const Unit *unit;
  const json_t *list = find(types, "kernels", kernel_symbol, &unit);
  return list && json_array_size(list) == count ? numbered(unit, json_array_get(list, at)) : NULL;
}

bool types_have_kernel(const Types *types, const char *name, size_t count) {
  g_autofree char *mangled = g_strdup_printf("%zu%s", strlen(name), name);
  for (guint i = 0; i < types->units->len; i++) {
    const char *symbol;
    const json_t *list;
    json_object_foreach(json_object_get(g_array_index(types->units, Unit, i).json, "kernels"),
                        symbol, list) {
      if ((strstr(symbol, mangled) || strcmp(symbol, name) == 0) &&
          (!count || json_array_size(list) == count))
        return true;
    }
  }
  return false;
}

const Type *variable_type(const Types *types, const char *symbol) {
  const Unit *unit;
  const json_t *number = find(types, "variables", symbol, &unit);
  return number ? numbered(unit, number) : NULL;
}

const Type *element_type(const Type *type) {
  for (int steps = 0; type->kind == TYPE_ARRAY && steps < MOST_STEPS; steps++) type = type->of;
  return type;
}

static void append_indices(GString *path, const Type *array, uint64_t index) {
  gssize end = (gssize)path->len;
  for (size_t at = json_array_size(array->extents); at-- > 1;) {
    uint64_t extent = larger(1, json_integer_value(json_array_get(array->extents, at)));
    g_autofree char *text = g_strdup_printf("[%" G_GUINT64_FORMAT "]", index % extent);
    g_string_insert(path, end, text);
    index /= extent;
  }
  g_autofree char *text = g_strdup_printf("[%" G_GUINT64_FORMAT "]", index);
  g_string_insert(path, end, text);
}

static const Type *search(const Type *type, uint64_t *offset, GString *path, int *steps);

static const Type *search_part(const Type *part, uint64_t start, uint64_t *offset, GString *path,
                               int *steps) {
  uint64_t within = *offset - start;
  const Type *scalar = search(part, &within, path, steps);
  if (scalar) *offset = start + within;
  return scalar;
}

/* Of a union's members, the first that covers the byte counts. */
static const Type *search_fields(const Type *type, uint64_t *offset, GString *path, int *steps) {
  size_t length = path ? path->len : 0;
  for (const Field *field = type->fields; field < type->fields + type->field_count; field++) {
    if (*offset - field->offset >= field->type->size) continue;
    if (path && *field->name) g_string_append_printf(path, ".%s", field->name);
    const Type *scalar = search_part(field->type, field->offset, offset, path, steps);
    if (scalar) return scalar;
    if (path) g_string_truncate(path, length);
  }
  return NULL;
}

static const Type *search(const Type *type, uint64_t *offset, GString *path, int *steps) {
  if (++*steps > MOST_STEPS) return &unknown_byte;
  if (type->kind == TYPE_STRUCT) return search_fields(type, offset, path, steps);
  if (type->kind == TYPE_ARRAY) {
    uint64_t index = *offset / type->of->size;
    if (path) append_indices(path, type, index);
    return search_part(type->of, index * type->of->size, offset, path, steps);
  }
  if (type->kind == TYPE_UNKNOWN && type != &unknown_word) return &unknown_byte;
  *offset = 0;
  return type;
}

const Type *scalar_at(const Type *type, uint64_t *offset, GString *path) {
  return search(type, offset, path, &(int){0});
}

static bool find_pointer(const Type *type, int *steps) {
  if (++*steps > MOST_STEPS) return false;
  if (type->kind == TYPE_ARRAY) return find_pointer(type->of, steps);
  for (size_t i = 0; i < type->field_count; i++)
    if (find_pointer(type->fields[i].type, steps)) return true;
  return type->kind == TYPE_POINTER;
}

bool holds_pointers(const Type *type) { return find_pointer(type, &(int){0}); }
