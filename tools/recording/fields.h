/* fields.h: reading JSON that may be wrong. What is missing or of another type reads as empty. */
#ifndef CUEMU_RECORDING_FIELDS_H
#define CUEMU_RECORDING_FIELDS_H
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline const char *text_field(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}

static inline bool field_is(const json_t *object, const char *key, const char *text) {
  return strcmp(text_field(object, key), text) == 0;
}

static inline uint64_t number_field(const json_t *object, const char *key) {
  return (uint64_t)json_integer_value(json_object_get(object, key));
}

static inline bool flag_field(const json_t *object, const char *key) {
  return json_is_true(json_object_get(object, key));
}

/* Consumes `value`. NULL is stored as null. */
static inline void set_field(json_t *object, const char *key, json_t *value) {
  json_object_set_new(object, key, value ? value : json_null());
}

static inline void copy_field(json_t *to, const json_t *from, const char *key) {
  set_field(to, key, json_incref(json_object_get(from, key)));
}

#endif
