#include "tools/diff/parameters.h"
#include "base/formats/report_format.h"
#include "tools/diff/values.h"
#include "tools/recording/fields.h"

size_t parameter_count(const json_t *kernel) {
  return json_array_size(json_object_get(kernel, "parameters"));
}

static const json_t *parameter_at(const json_t *kernel, size_t at) {
  return json_array_get(json_object_get(kernel, "parameters"), at);
}

const char *parameter_name(const json_t *kernel, size_t at) {
  return text_field(parameter_at(kernel, at), "name");
}

GByteArray *parameter_bytes(const json_t *kernel, size_t at) {
  GByteArray *bytes = g_byte_array_new();
  for (const char *digits = text_field(parameter_at(kernel, at), "value"); digits[0] && digits[1];
       digits += 2) {
    guint8 byte = 16 * g_ascii_xdigit_value(digits[0]) + g_ascii_xdigit_value(digits[1]);
    g_byte_array_append(bytes, &byte, 1);
  }
  return bytes;
}

const Type *parameter_type(const Types *types, const json_t *kernel, size_t at) {
  return type_in_signature(types, text_field(kernel, "symbol"), at, parameter_count(kernel));
}

static bool may_be_addresses(const Type *type, uint64_t ours, uint64_t theirs) {
  if (type->kind == TYPE_SIGNED || type->kind == TYPE_UNSIGNED) return ours >> 32 && theirs >> 32;
  return !is_floating(type);
}

static json_t *unequal_number(const char *name, const Type *type, const GByteArray *ours,
                              const GByteArray *theirs) {
  for (uint64_t at = 0; at < ours->len; at++) {
    if (ours->data[at] == theirs->data[at]) continue;
    g_autoptr(GString) element = g_string_new(name);
    uint64_t start = at, here = 0, there = 0;
    const Type *scalar = scalar_at(type, &start, element);
    if (!scalar || start + scalar->size > ours->len) continue;
    memcpy(&here, ours->data + start, scalar->size);
    memcpy(&there, theirs->data + start, scalar->size);
    if (may_be_addresses(scalar, here, there)) continue;
    g_autofree char *our_text = format_value(scalar, here),
                    *their_text = format_value(scalar, there);
    return json_pack("{so s[ss]}", "element", json_text(element->str), "values", their_text,
                     our_text);
  }
  return NULL;
}

json_t *unequal_parameter(const Types *types, const json_t *ours, const json_t *theirs) {
  json_t *found = NULL;
  if (!parameter_count(ours) || !parameter_count(theirs)) return NULL;
  if (parameter_count(ours) != parameter_count(theirs)) return json_object();
  for (size_t at = 0; !found && at < parameter_count(ours); at++) {
    g_autoptr(GByteArray) here = parameter_bytes(ours, at);
    g_autoptr(GByteArray) there = parameter_bytes(theirs, at);
    const Type *type = parameter_type(types, ours, at);
    if (here->len != there->len) return json_object();
    if (type) found = unequal_number(parameter_name(ours, at), type, here, there);
  }
  return found;
}
