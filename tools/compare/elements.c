/* Describing the elements that differ, for the verdict. */
#include "abi/abi.h"
#include "base/formats/report_format.h"
#include "base/util.h"
#include "tools/compare/tally.h"
#include "tools/diff/parameters.h"
#include "tools/recording/fields.h"
#include <math.h>

static json_t *owned_text(char *text) {
  json_t *json = json_text(text);
  g_free(text);
  return json;
}

/* Addresses differ between the two sides, so a pointer is shown as a position in a buffer. */
static json_t *value_json(const Recording *recording, const Type *type, uint64_t bits) {
  const Buffer *target = type->kind == TYPE_POINTER ? buffer_at(recording, bits) : NULL;
  if (!target) return owned_text(format_value(type, bits));
  uint64_t offset = bits - target->address;
  const char *name =
      buffer_name(target->views || !target->partner ? target : target->partner, offset);
  return owned_text(g_strdup_printf("the address of byte %" G_GUINT64_FORMAT " of %s", offset,
                                    *name ? name : "an allocation"));
}

json_t *describe_element(const Sides *sides, const Buffer *buffer, const Difference *difference) {
  const Scalar *scalar = &difference->scalar;
  GString *element = g_string_new("");
  scalar_in(buffer, scalar->offset, element);
  json_t *json = json_pack(
      "{so so sI sI so s[oo]}", "buffer", json_text(buffer_name(buffer, scalar->offset)), "element",
      owned_text(g_string_free(element, false)), "index", (json_int_t)scalar->element, "offset",
      (json_int_t)scalar->offset, "type", json_text(scalar->type->name), "values",
      value_json(sides->theirs, scalar->type, difference->theirs),
      value_json(sides->ours, scalar->type, difference->ours));
  const Distance *distance = &difference->distance;
  if (!distance->ulp || !isfinite(distance->absolute)) return json;
  set_field(json, "ulp", json_integer((json_int_t)smaller(distance->ulp, INT64_MAX)));
  set_field(json, "absolute", json_real(distance->absolute));
  set_field(json, "relative", json_real(distance->relative));
  return json;
}

static CuemuDim dim_field(const json_t *object, const char *key) {
  uint32_t extents[3];
  for (size_t i = 0; i < COUNT_OF(extents); i++)
    extents[i] =
        larger(1, (uint32_t)json_integer_value(json_array_get(json_object_get(object, key), i)));
  return (CuemuDim){extents[0], extents[1], extents[2]};
}

static json_t *dim_json(CuemuDim dim) {
  return json_pack("[III]", (json_int_t)dim.x, (json_int_t)dim.y, (json_int_t)dim.z);
}

static json_t *describe_writer(const Recording *recording, uint64_t writer) {
  const json_t *site = writer_site(recording, writer);
  if (!json_is_object(site)) return NULL;
  uint64_t thread = writer % ((uint64_t)1 << WRITER_SITE_SHIFT);
  CuemuDim block = dim_field(site, "block");
  uint64_t threads = larger(1, dim_volume(block));
  json_t *json = json_deep_copy(site);
  json_object_del(json, "grid");
  json_object_del(json, "float");
  set_field(json, "block", dim_json(dim_unrank(dim_field(site, "grid"), thread / threads)));
  set_field(json, "thread", dim_json(dim_unrank(block, thread % threads)));
  return json;
}

static bool keep_first_unequal(const Difference *difference, void *first) {
  if (difference->how == UNEQUAL) *(Difference *)first = *difference;
  return difference->how != UNEQUAL;
}

json_t *find_unequal_input(const Sides *sides) {
  for (GTreeNode *node = g_tree_node_first(sides->ours->buffers); node;
       node = g_tree_node_next(node)) {
    const Buffer *buffer = g_tree_node_value(node);
    Difference first = {0};
    if (buffer->partner && buffer->viewed_in == sides->ours->launch_count)
      walk_differences(sides, buffer, WALK_INPUTS, keep_first_unequal, &first);
    if (first.scalar.type) return describe_element(sides, buffer, &first);
  }
  return NULL;
}

void report_elements(Comparison *comparison, const Tally *tally) {
  const Sides *sides = tally->sides;
  json_t *first = describe_element(sides, tally->buffer, &tally->first);
  const json_t *values = json_object_get(first, "values");
  json_t *difference = add_difference(
      comparison, "memory",
      g_strdup_printf("%s is %s for %s and %s for %s", text_field(first, "element"),
                      json_string_value(json_array_get(values, 0)), comparison->their_name,
                      json_string_value(json_array_get(values, 1)), comparison->our_name));
  json_object_update(difference, first);
  json_decref(first);
  set_field(difference, "count", json_integer((json_int_t)tally->elements));
  set_field(difference, "buffer_bytes", json_integer((json_int_t)tally->buffer->size));
  set_field(difference, "allocated_at",
            json_incref(json_object_get(tally->buffer->record, "site")));
  set_field(difference, "uses_atomics", json_boolean(tally->bag));
  set_field(difference, "reads_clock", json_boolean(may_follow_clock(sides->ours)));
  set_field(difference, "may_vary", json_boolean(tally->bag || may_follow_clock(sides->ours)));
  set_field(difference, "written", json_boolean(tally->first.we_changed_it));
  set_field(difference, "writer", describe_writer(sides->ours, tally->first.writer));
  if (tally->worst.scalar.type)
    set_field(difference, "worst", describe_element(sides, tally->buffer, &tally->worst));
  set_field(difference, "input", find_unequal_input(sides));
  json_auto_t *parameter =
      unequal_parameter(sides->ours->types, first_kernel(sides->ours), first_kernel(sides->theirs));
  set_field(difference, "parameter", json_object_size(parameter) ? json_incref(parameter) : NULL);
}

void report_sizes(Comparison *comparison, const Buffer *buffer) {
  json_t *difference = add_difference(
      comparison, "size",
      g_strdup_printf("'%s' has %" G_GUINT64_FORMAT " bytes for %s and %" G_GUINT64_FORMAT
                      " for %s, and the launch changed those that only one side has",
                      buffer_name(buffer, 0), buffer->partner->size, comparison->their_name,
                      buffer->size, comparison->our_name));
  uint64_t end = smaller(buffer->size, buffer->partner->size);
  set_field(difference, "index", json_integer((json_int_t)scalar_in(buffer, end, NULL).element));
  set_field(difference, "buffer", json_text(buffer_name(buffer, 0)));
  set_field(difference, "allocated_at", json_incref(json_object_get(buffer->record, "site")));
}
