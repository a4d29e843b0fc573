/* A report as SARIF 2.1.0, which code hosts show as annotations. */
#include "base/formats/report_format.h"
#include "base/output.h"
#include "base/text.h"
#include "base/util.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define BASE_ID "SRCROOT"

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

/* `base` ends with a slash. If it is not known, it is empty, and paths may be relative to it. */
static json_t *artifact_of(const char *path, const char *base) {
  bool is_inside = *base ? strncmp(path, base, strlen(base)) == 0 : *path != '/';
  if (!is_inside) return json_pack("{so}", "uri", uri_of(path));
  return json_pack("{so ss}", "uri", uri_of(path + strlen(base)), "uriBaseId", BASE_ID);
}

/* A site's `file` is relative to the folder in which it was compiled, which need not be the base.
 * So the absolute `path` decides, unless it does not exist here, as in a report from another
 * machine. */
static char *path_of(const json_t *site, const char *base) {
  const char *file = report_string(site, "file");
  char *named = emu_format("%s%s", *file == '/' ? "" : base, file);
  char *path = realpath(report_string(site, "path"), NULL);
  bool keeps_name = !path || (is_same_file(named, path) && !strstr(named, "./"));
  free(keeps_name ? path : named);
  return keeps_name ? named : path;
}

/* Converts the compiler's column, which counts bytes, to one that counts characters. */
static json_int_t column_of(const json_t *site, const char *path) {
  if (report_number(site, "character")) return report_number(site, "character");
  json_int_t column = (json_int_t)larger(report_number(site, "column"), 1);
  char *line = text_read_line(path, report_number(site, "line"));
  if (line && (size_t)column <= strlen(line)) {
    line[column - 1] = '\0';
    char *before = text_as_utf8(line);
    column = 1;
    for (const char *at = before; *at; at++) column += (*at & 0xc0) != 0x80;
    free(before);
  }
  free(line);
  return column;
}

void report_forget_path(json_t *site) {
  json_object_set_new(site, "character",
                      json_integer(column_of(site, report_string(site, "path"))));
  json_object_del(site, "path");
}

/* NULL for a site without a line. */
static json_t *location_of(const json_t *site, const char *base) {
  json_int_t line = report_number(site, "line");
  if (!line || !*report_string(site, "file")) return NULL;
  char *path = path_of(site, base);
  json_t *location =
      json_pack("{s{so s{sI sI}}}", "physicalLocation", "artifactLocation", artifact_of(path, base),
                "region", "startLine", line, "startColumn", column_of(site, path));
  free(path);
  json_t *text =
      json_object_get(site, json_is_string(json_object_get(site, "note")) ? "note" : "label");
  if (json_is_string(text))
    json_object_set_new(location, "message", json_pack("{sO}", "text", text));
  return location;
}

/* Code hosts refuse a whole file for one result without a location. Code that another compiler
 * built has no lines, so its findings go to the executable. */
static json_t *location_of_program(const json_t *finding, const json_t *report, const char *base) {
  const char *executable = report_string(finding, "program");
  if (!*executable) executable = report_string(report, "executable");
  char *path = *executable ? emu_format("%s", executable) : emu_format("%s.", base);
  json_t *location =
      json_pack("{s{so}}", "physicalLocation", "artifactLocation", artifact_of(path, base));
  free(path);
  return location;
}

/* A replacement covers whole lines. The last line of a file may have no end to include. */
static json_t *replacement_of(const json_t *replacement) {
  json_int_t line = report_number(replacement, "line"),
             end = line + report_number(replacement, "removed_lines");
  json_t *region = json_pack("{sI si}", "startLine", line, "startColumn", 1);
  json_object_update_new(region, json_is_true(json_object_get(replacement, "no_last_line_end"))
                                     ? json_pack("{sI}", "endLine", end - 1)
                                     : json_pack("{sI si}", "endLine", end, "endColumn", 1));
  return json_pack("{so s{sO}}", "deletedRegion", region, "insertedContent", "text",
                   json_object_get(replacement, "text"));
}

/* NULL unless `cuemu fix` has given the finding one. */
static json_t *fixes_of(const json_t *finding, const char *base) {
  json_t *fix = json_object_get(finding, "fix"), *file, *replacement;
  if (!fix) return NULL;
  json_t *changes = json_array();
  size_t i, j;
  json_array_foreach(json_object_get(fix, "files"), i, file) {
    json_t *replacements = json_array();
    json_array_foreach(json_object_get(file, "replacements"), j, replacement)
        json_array_append_new(replacements, replacement_of(replacement));
    json_array_append_new(changes, json_pack("{so so}", "artifactLocation",
                                             artifact_of(report_string(file, "path"), base),
                                             "replacements", replacements));
  }
  return json_pack("[{s{ss} so}]", "description", "text",
                   "The repair that cuemu fix built and ran, for all the results that carry it.",
                   "artifactChanges", changes);
}

static json_t *result_of(const json_t *finding, const json_t *report, const char *base) {
  json_t *first = NULL, *related = json_array(), *site;
  size_t i;
  json_array_foreach(json_object_get(finding, "sites"), i, site) {
    json_t *location = location_of(site, base);
    if (!first) {
      first = location;
    } else if (location) {
      json_object_set_new(location, "id", json_integer((json_int_t)i));
      json_array_append_new(related, location);
    }
  }
  const char *cause = report_string(finding, "explanation"), *help = report_string(finding, "help");
  bool follows = report_cause_of(json_object_get(report, "findings"), finding);
  json_t *text =
      follows
          ? json_sprintf("%s, which follows from another result", report_string(finding, "message"))
          : json_sprintf("%s%s%s%s%s", report_string(finding, "message"), *cause ? "\ncause: " : "",
                         cause, *help ? "\nhelp: " : "", help);
  return json_pack("{sO ss s{so} s[o] so so*}", "ruleId", json_object_get(finding, "kind"), "level",
                   follows ? "note" : report_string(finding, "severity"), "message", "text", text,
                   "locations", first ? first : location_of_program(finding, report, base),
                   "relatedLocations", related, "fixes", fixes_of(finding, base));
}

static json_t *base_of(const char *base) {
  if (*base) return json_pack("{so}", "uri", uri_of(base));
  return json_pack("{s{ss}}", "description", "text", "The folder that holds the sources.");
}

json_t *report_as_sarif_in(const json_t *report, const char *directory) {
  char *base = emu_format("%s%s", directory ? directory : "",
                          directory && strcmp(directory, "/") != 0 ? "/" : "");
  json_t *results = json_array(), *finding;
  size_t i;
  json_array_foreach(json_object_get(report, "findings"), i, finding)
      json_array_append_new(results, result_of(finding, report, base));
  json_t *run = json_pack("{s{s{ss ss}} s[{sb}] s{so} ss so}", "tool", "driver", "name", "cuemu",
                          "version", CUEMU_VERSION, "invocations", "executionSuccessful",
                          !report_is_interrupted(report), "originalUriBaseIds", BASE_ID,
                          base_of(base), "columnKind", "unicodeCodePoints", "results", results);
  free(base);
  return json_pack("{ss s[o]}", "version", "2.1.0", "runs", run);
}

json_t *report_as_sarif(const json_t *report) {
  char *directory = realpath(".", NULL);
  json_t *sarif = report_as_sarif_in(report, directory);
  free(directory);
  return sarif;
}
