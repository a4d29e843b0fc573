/* A finding in the form that the JSON report has. */
#include "base/formats/report_format.h"
#include "emu/report/numba_words.h"
#include <stdlib.h>
#include <string.h>

static json_t *dim_json(CuemuDim dim) {
  return json_pack("[III]", (json_int_t)dim.x, (json_int_t)dim.y, (json_int_t)dim.z);
}

static json_t *site_json(const CuemuSite *site) {
  return json_pack("{so so si si so}", "file", json_text(site->file->name), "path",
                   json_text(site->file->path), "line", site->line, "column", site->column,
                   "function", json_text(site->function));
}

static json_t *place_json(const Place *place) {
  const CuemuSite *site = place_site(place);
  json_t *json = site_json(site);
  char *source = site->file->text ? source_line(site->file, site->line) : NULL;
  if (source) json_object_set_new(json, "source", json_text(source));
  free(source);
  json_object_set_new(json, "access", json_text(place->access));
  json_object_set_new(json, "block", place->has_thread ? dim_json(place->block) : json_null());
  json_object_set_new(json, "thread", place->has_thread ? dim_json(place->thread) : json_null());
  json_object_set_new(json, "label", json_text(place->label));
  json_object_set_new(json, "note", json_text(place->note));
  json_t *callers = json_array();
  for (uint32_t i = 1; i < place->frame_count; i++)
    json_array_append_new(callers, site_json(place->frames[i]));
  json_object_set_new(json, "callers", callers);
  return json;
}

/* It is made of what tells findings apart, so it is the same in every run and every process. */
static json_t *id_json(const Finding *finding) {
  const CuemuSite *one = place_site(finding->places),
                  *other = place_site(finding->places + finding->key_places - 1);
  int order = strcmp(one->file->name, other->file->name);
  const CuemuSite *first = (order ? order < 0 : one->line <= other->line) ? one : other,
                  *last = first == one ? other : one;
  char *id =
      emu_format("%s %s:%u %s:%u %s", kind_tag(finding->kind), first->file->name, first->line,
                 last->file->name, last->line, finding->variable ? finding->variable : "-");
  json_t *json = json_text(id);
  free(id);
  return json;
}

uint64_t finding_shown_count(const Finding *finding, uint64_t count) {
  bool is_limited = finding->kind == KIND_GLOBAL_UNINIT && finding->severity == SEVERITY_ERROR;
  return is_limited ? smaller(count, MOST_COUNTED_UNWRITTEN) : count;
}

json_t *finding_as_json(const Finding *finding) {
#define AS_TAG(cause, tag) [CAUSE_##cause] = (tag),
  static const char *const causes[] = {CAUSES(AS_TAG)};
  json_t *sites = json_array();
  for (unsigned i = 0; i < finding->place_count; i++)
    json_array_append_new(sites, place_json(&finding->places[i]));
  return json_pack("{so ss ss so ss? so sO? so so so sI so so}", "id", id_json(finding), "kind",
                   kind_tag(finding->kind), "severity",
                   finding->severity == SEVERITY_ERROR ? "error" : "warning", "message",
                   in_kernels_language(finding, finding->message), "cause", causes[finding->cause],
                   "explanation", in_kernels_language(finding, finding->explanation), "evidence",
                   finding->evidence, "follows",
                   finding->follows ? id_json(finding->follows) : json_null(), "kernel",
                   json_text(finding->kernel), "variable", json_text(finding->variable), "count",
                   (json_int_t)finding_shown_count(finding, finding->count), "sites", sites, "help",
                   in_kernels_language(finding, finding->help));
}
