/* A report as SARIF 2.1.0, which code hosts show as annotations. */
#include "emu/report/report_format.h"
#include "emu/util.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static json_t *uri_of(const char *path) {
  char *uri = emu_alloc(3 * strlen(path) + sizeof "file://"),
       *end = *path == '/' ? stpcpy(uri, "file://") : uri;
  for (const unsigned char *at = (const unsigned char *)path; *at; at++) {
    if ((*at < 0x80 && isalnum(*at)) || strchr("/-._~", *at))
      *end++ = (char)*at;
    else
      end += sprintf(end, "%%%02X", *at);
  }
  json_t *json = json_string(uri);
  free(uri);
  return json;
}

/* NULL for a site without a line. */
static json_t *location_of(const json_t *site) {
  json_int_t line = json_integer_value(json_object_get(site, "line")),
             column = json_integer_value(json_object_get(site, "column"));
  const char *file = json_string_value(json_object_get(site, "file"));
  if (!line || !file) return NULL;
  json_t *location =
      json_pack("{s{s{so} s{sI sI}}}", "physicalLocation", "artifactLocation", "uri", uri_of(file),
                "region", "startLine", line, "startColumn", column ? column : 1);
  json_t *text =
      json_object_get(site, json_is_string(json_object_get(site, "note")) ? "note" : "label");
  if (json_is_string(text))
    json_object_set_new(location, "message", json_pack("{sO}", "text", text));
  return location;
}

static json_t *result_of(const json_t *finding) {
  json_t *first = json_array(), *related = json_array(), *site;
  size_t i;
  json_array_foreach(json_object_get(finding, "sites"), i, site) {
    json_t *location = location_of(site);
    if (location && i) json_object_set_new(location, "id", json_integer((json_int_t)i));
    if (location) json_array_append_new(i ? related : first, location);
  }
  const char *message = json_string_value(json_object_get(finding, "message")),
             *help = json_string_value(json_object_get(finding, "help"));
  return json_pack(
      "{sO sO s{so} so so}", "ruleId", json_object_get(finding, "kind"), "level",
      json_object_get(finding, "severity"), "message", "text",
      json_sprintf("%s%s%s", message ? message : "", help ? "\nhelp: " : "", help ? help : ""),
      "locations", first, "relatedLocations", related);
}

json_t *report_as_sarif(const json_t *report) {
  json_t *results = json_array(), *finding;
  size_t i;
  json_array_foreach(json_object_get(report, "findings"), i, finding)
      json_array_append_new(results, result_of(finding));
  return json_pack("{ss s[{s{s{ss ss}} so}]}", "version", "2.1.0", "runs", "tool", "driver", "name",
                   "cuemu", "version", CUEMU_VERSION, "results", results);
}
