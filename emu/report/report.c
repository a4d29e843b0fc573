/* The report is built as JSON, and the text is printed from that. `cuemu explore` and `cuemu merge`
 * print saved reports the same way. */
#include "emu/report/report.h"
#include "emu/observer.h"
#include "emu/report/finding.h"
#include "emu/report/report_format.h"
#include "emu/run.h"
#include "emu/util.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static json_t *finding_json(const Finding *finding) {
  json_t *sites = json_array();
  for (unsigned i = 0; i < finding->place_count; i++)
    json_array_append_new(sites, place_json(&finding->places[i]));
  return json_pack("{ss ss so so so sI so so}", "kind", kind_tag(finding->kind), "severity",
                   finding->severity == SEVERITY_ERROR ? "error" : "warning", "message",
                   json_text(finding->message), "kernel", json_text(finding->kernel), "variable",
                   json_text(finding->variable), "count", (json_int_t)finding->count, "sites",
                   sites, "help", json_text(finding->help));
}

static json_t *report_json(void) {
  size_t count, suppressed;
  Finding **findings = findings_finish(&count, &suppressed);
  json_t *list = json_array();
  for (size_t i = 0; i < count; i++) json_array_append_new(list, finding_json(findings[i]));
  free((void *)findings);
  json_t *seed =
      emu_options.seed == NO_SEED ? json_null() : json_integer((json_int_t)emu_options.seed);
  return json_pack("{si ss so sb so sI}", "format", REPORT_FORMAT, "schedule",
                   schedule_name(emu_options.schedule), "seed", seed, "checked", !emu_options.fast,
                   "findings", list, "suppressed", (json_int_t)suppressed);
}

static void prepare(char **option) {
  char *path = *option;
  if (!path) return;
  *option = NULL;
  if (!report_can_be_saved(path))
    emu_fail("cannot write the report to '%s': %s", path, strerror(errno));
  /* The program may change its directory. */
  char *directory = *path == '/' ? NULL : realpath(".", NULL);
  *option = directory ? emu_format("%s/%s", directory, path) : emu_format("%s", path);
  free(directory);
  free(path);
}

void report_prepare(void) {
  prepare(&emu_options.json);
  prepare(&emu_options.sarif);
}

/* Takes `json` over. */
static bool save(json_t *json, const char *path) {
  bool saved = report_save(json, path);
  if (!saved)
    fprintf(stderr, "cuemu: error: cannot write the report to '%s': %s\n", path, strerror(errno));
  json_decref(json);
  return saved;
}

int report_write(void) {
  json_t *report = report_json();
  NOTIFY(reports, report);
  report_print(report, stderr);
  int status = report_count(report, "error") ? EXIT_FINDINGS : 0;
  if (observer_failed) status = EXIT_CUEMU_FAILURE;
  if (emu_options.json && !save(json_incref(report), emu_options.json)) status = EXIT_CUEMU_FAILURE;
  if (emu_options.sarif && !save(report_as_sarif(report), emu_options.sarif))
    status = EXIT_CUEMU_FAILURE;
  json_decref(report);
  return status;
}
