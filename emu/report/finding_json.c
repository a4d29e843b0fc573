/* A finding in the form that the JSON report has. */
#include "base/formats/report_format.h"
#include "emu/report/finding.h"

static json_t *dim_json(CuemuDim dim) {
  return json_pack("[III]", (json_int_t)dim.x, (json_int_t)dim.y, (json_int_t)dim.z);
}

static json_t *site_json(const CuemuSite *site) {
  return json_pack("{so so si si so}", "file", json_text(site->file->name), "path",
                   json_text(site->file->path), "line", site->line, "column", site->column,
                   "function", json_text(site->function));
}

static json_t *place_json(const Place *place) {
  json_t *json = site_json(place_site(place));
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

json_t *finding_as_json(const Finding *finding) {
  json_t *sites = json_array();
  for (unsigned i = 0; i < finding->place_count; i++)
    json_array_append_new(sites, place_json(&finding->places[i]));
  return json_pack("{ss ss so so so sI so so}", "kind", kind_tag(finding->kind), "severity",
                   finding->severity == SEVERITY_ERROR ? "error" : "warning", "message",
                   json_text(finding->message), "kernel", json_text(finding->kernel), "variable",
                   json_text(finding->variable), "count", (json_int_t)finding->count, "sites",
                   sites, "help", json_text(finding->help));
}
