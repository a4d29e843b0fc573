/* Joining the reports of several processes. */
#include "base/formats/report_format.h"
#include "base/kinds.h"
#include "base/util.h"
#include <stdlib.h>
#include <string.h>

static const json_t *site_of(const json_t *finding, size_t index) {
  const json_t *sites = json_object_get(finding, "sites");
  return json_array_get(sites, smaller(index, json_array_size(sites) - 1));
}

static bool same_field(const json_t *a, const json_t *b, const char *key) {
  return json_equal(json_object_get(a, key), json_object_get(b, key));
}

static bool same_line(const json_t *a, const json_t *b) {
  return same_field(a, b, "path") && same_field(a, b, "line");
}

/* A race is the same whichever of its accesses came first. */
static bool same_finding(const json_t *a, const json_t *b) {
  if (!same_field(a, b, "kind") || !same_field(a, b, "severity") || !same_field(a, b, "variable"))
    return false;
  return (same_line(site_of(a, 0), site_of(b, 0)) && same_line(site_of(a, 1), site_of(b, 1))) ||
         (same_line(site_of(a, 0), site_of(b, 1)) && same_line(site_of(a, 1), site_of(b, 0)));
}

static void add_number(json_t *total, const json_t *other, const char *key) {
  if (json_object_get(other, key))
    json_object_set_new(total, key,
                        json_integer(report_number(total, key) + report_number(other, key)));
}

static void add_finding(json_t *findings, const json_t *finding) {
  size_t i;
  json_t *known;
  json_array_foreach(findings, i, known) {
    if (!same_finding(known, finding)) continue;
    add_number(known, finding, "count");
    return;
  }
  json_array_append_new(findings, json_deep_copy(finding));
}

void report_add_name(json_t *names, const char *name) {
  json_t *text = json_text(name);
  size_t at = 0;
  while (at < json_array_size(names) &&
         strcmp(json_string_value(json_array_get(names, at)), json_string_value(text)) < 0)
    at++;
  if (!json_equal(json_array_get(names, at), text)) json_array_insert(names, at, text);
  json_decref(text);
}

static json_t *part_of(json_t *object, const char *key, json_t *(*make)(void)) {
  if (!json_object_get(object, key)) json_object_set_new(object, key, make());
  return json_object_get(object, key);
}

static void add_names(json_t *total, const json_t *other, const char *key) {
  const json_t *names = json_object_get(other, key), *name;
  json_t *known = names ? part_of(total, key, json_array) : NULL;
  size_t i;
  json_array_foreach(names, i, name) {
    if (json_is_string(name)) report_add_name(known, json_string_value(name));
  }
}

static void keep_false(json_t *total, const json_t *other, const char *key) {
  json_t *value = json_object_get(other, key);
  if (value && !json_is_false(json_object_get(total, key))) json_object_set(total, key, value);
}

void report_merge_coverage(json_t *total, const json_t *other) {
  keep_false(total, other, "complete");
  keep_false(total, other, "checked");
  add_names(total, other, "disabled");
  const json_t *kernels = json_object_get(other, "kernels"),
               *sampled = json_object_get(other, "sampled");
  static const char *const lists[] = {"patterns", "matched", "checked", "skipped"};
  for (size_t i = 0; kernels && i < COUNT_OF(lists); i++)
    add_names(part_of(total, "kernels", json_object), kernels, lists[i]);
  const json_t *never_run = json_object_get(other, "never_run");
  if (never_run) {
    add_number(part_of(total, "never_run", json_object), never_run, "launches");
    add_number(part_of(total, "never_run", json_object), never_run, "blocks");
  }
  if (!sampled) return;
  json_t *sum = part_of(total, "sampled", json_object);
  json_object_set(sum, "blocks_per_launch", json_object_get(sampled, "blocks_per_launch"));
  add_number(sum, sampled, "checked_blocks");
  add_number(sum, sampled, "blocks");
}

static void add_schedules(json_t *total, const json_t *schedules) {
  if (!schedules) return;
  json_t *sum = part_of(total, "schedules", json_object);
  add_number(sum, schedules, "launches");
  add_number(sum, schedules, "processes");
  add_names(sum, schedules, "doubts");
}

void report_merge(json_t *total, const json_t *other) {
  size_t i;
  const json_t *finding;
  json_array_foreach(json_object_get(other, "findings"), i, finding) {
    add_finding(json_object_get(total, "findings"), finding);
  }
  add_number(total, other, "suppressed");
  add_number(total, other, "leaked_bytes");
  add_schedules(total, json_object_get(other, "schedules"));
  report_merge_coverage(total, other);
  json_t *launches = json_object_get(other, "launches");
  if (launches) json_array_extend(part_of(total, "launches", json_array), launches);
  json_t *transfers = json_object_get(other, "transfers");
  if (transfers) json_array_extend(part_of(total, "transfers", json_array), transfers);
  json_t *timelines = json_object_get(other, "timelines");
  if (timelines) json_array_extend(part_of(total, "timelines", json_array), timelines);
  json_object_update_missing(total, (json_t *)other);
}

static int compare_sites(const json_t *a, const json_t *b) {
  int order = strcmp(report_string(a, "file"), report_string(b, "file"));
  if (!order) order = three_way(report_number(a, "line"), report_number(b, "line"));
  return order ? order : three_way(report_number(a, "column"), report_number(b, "column"));
}

static FindingKind kind_of(const json_t *finding) {
  const char *tag = report_string(finding, "kind");
  return kind_from_tag(tag, strlen(tag));
}

static int compare_findings(const void *left, const void *right) {
  const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
  int order = strcmp(report_string(a, "severity"), report_string(b, "severity"));
  if (!order) order = compare_sites(site_of(a, 0), site_of(b, 0));
  if (!order) order = three_way(kind_of(a), kind_of(b));
  if (!order) order = compare_sites(site_of(a, 1), site_of(b, 1));
  return order ? order : strcmp(report_string(a, "message"), report_string(b, "message"));
}

void report_sort(json_t *report) {
  json_t *findings = json_object_get(report, "findings");
  size_t count = json_array_size(findings);
  json_t **all = (json_t **)emu_alloc(count * sizeof(json_t *));
  for (size_t i = 0; i < count; i++) all[i] = json_incref(json_array_get(findings, i));
  qsort((void *)all, count, sizeof(json_t *), compare_findings);
  for (size_t i = 0; i < count; i++) json_array_set_new(findings, i, all[i]);
  free((void *)all);
}
