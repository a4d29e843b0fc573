/* Results in the forms that people and other programs read. */
#include "base/formats/report_format.h"
#include "tools/grade/grade.h"
#include <string.h>

#define REFUSAL_HEADING "NVIDIA's nvcc would not build this program"

static double real_at(const json_t *object, const char *key) {
  return json_number_value(json_object_get(object, key));
}
static json_t *tests_of(const json_t *result) { return json_object_get(result, "tests"); }
static bool passed(const json_t *test) {
  return strcmp(report_string(test, "verdict"), "passed") == 0;
}

/* XML cannot hold control characters, and a terminal would obey them. */
static char *printable(const char *text) {
  GString *clean = g_string_new("");
  for (; *text; text = g_utf8_next_char(text)) {
    gunichar character = g_utf8_get_char(text);
    bool allowed = character == '\n' || character == '\t' ||
                   (!g_unichar_iscntrl(character) && (character | 1) != 0xffff);
    g_string_append_unichar(clean, allowed ? character : '?');
  }
  return g_string_free(clean, false);
}

char *as_feedback(const json_t *result) {
  g_autoptr(GString) text = g_string_new("");
  g_string_append_printf(text, "%s: %g of %g points\n", report_string(result, "name"),
                         real_at(result, "score"), real_at(result, "max_score"));
  EACH_JSON(test, tests_of(result)) {
    g_string_append_printf(text, "\n== %s: %s (%g of %g)\n", report_string(test, "name"),
                           report_string(test, "verdict"), real_at(test, "score"),
                           real_at(test, "max_score"));
    g_string_append(text, report_string(test, "detail"));
    if (!g_str_has_suffix(text->str, "\n")) g_string_append_c(text, '\n');
  }
  if (*report_string(result, "warnings"))
    g_string_append_printf(text, "\n== %s\n%s", REFUSAL_HEADING, report_string(result, "warnings"));
  return printable(text->str);
}

json_t *as_gradescope(const json_t *result) {
  json_t *tests = json_array();
  EACH_JSON(test, tests_of(result)) {
    const char *detail = report_string(test, "detail");
    g_autofree char *output = printable(*detail ? detail : report_string(test, "verdict"));
    json_array_append_new(
        tests, json_pack("{ss ss sf sf ss ss ss}", "name", report_string(test, "name"),
                         "name_format", "text", "score", real_at(test, "score"), "max_score",
                         real_at(test, "max_score"), "status", passed(test) ? "passed" : "failed",
                         "output", output, "output_format", "text"));
  }
  json_t *all = json_pack("{sf so}", "score", real_at(result, "score"), "tests", tests);
  g_autofree char *warnings = printable(report_string(result, "warnings"));
  if (*warnings) json_object_set_new(all, "output", json_sprintf(REFUSAL_HEADING "\n%s", warnings));
  return all;
}

/* A spreadsheet takes a cell that starts with one of these for a formula, unless an apostrophe
 * leads. */
static void add_cell(GString *csv, const char *separator, const char *text) {
  g_autoptr(GString) cell = g_string_new(text);
  char first = text[strspn(text, " ")];
  if (first && strchr("=+-@\t\r\n", first)) g_string_prepend_c(cell, '\'');
  g_string_replace(cell, "\"", "\"\"", 0);
  g_string_append_printf(csv, "%s\"%s\"", separator, cell->str);
}

static void add_verdict(GString *csv, const json_t *test) {
  g_autoptr(GString) text = g_string_new(report_string(test, "verdict"));
  if (!passed(test) && real_at(test, "score") > 0)
    g_string_append_printf(text, " (%g of %g)", real_at(test, "score"), real_at(test, "max_score"));
  add_cell(csv, ",", text->str);
}

char *as_csv(const json_t *results) {
  /* Excel reads accents right only after a byte-order mark. */
  GString *csv = g_string_new("\xef\xbb\xbfstudent,score,max_score");
  EACH_JSON(test, tests_of(json_array_get(results, 0)))
  add_cell(csv, ",", report_string(test, "name"));
  EACH_JSON(result, results) {
    add_cell(csv, "\r\n", report_string(result, "name"));
    g_string_append_printf(csv, ",%g,%g", real_at(result, "score"), real_at(result, "max_score"));
    EACH_JSON(test, tests_of(result)) add_verdict(csv, test);
  }
  return g_string_free(g_string_append(csv, "\r\n"), false);
}

static char *xml_at(const json_t *object, const char *key) {
  g_autofree char *clean = printable(report_string(object, key));
  return g_markup_escape_text(clean, -1);
}

char *as_junit(const json_t *results) {
  GString *xml = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
  EACH_JSON(result, results) {
    g_autofree char *student = xml_at(result, "name");
    size_t failures = 0;
    EACH_JSON(test, tests_of(result)) failures += !passed(test);
    g_string_append_printf(xml, " <testsuite name=\"%s\" tests=\"%zu\" failures=\"%zu\">\n",
                           student, json_array_size(tests_of(result)), failures);
    EACH_JSON(test, tests_of(result)) {
      g_autofree char *name = xml_at(test, "name"), *verdict = xml_at(test, "verdict"),
                      *detail = xml_at(test, "detail");
      g_string_append_printf(xml, "  <testcase classname=\"%s\" name=\"%s\">", student, name);
      if (!passed(test))
        g_string_append_printf(xml, "<failure message=\"%s\">%s</failure>", verdict, detail);
      g_string_append(xml, "</testcase>\n");
    }
    g_string_append(xml, " </testsuite>\n");
  }
  return g_string_free(g_string_append(xml, "</testsuites>\n"), false);
}

/* Files are named from the folder of submissions. */
json_t *as_class_sarif(const json_t *results) {
  json_t *all = json_array();
  EACH_JSON(result, results) {
    json_t *findings = json_deep_copy(json_object_get(result, "findings"));
    const char *folder = report_string(result, "folder");
    EACH_JSON(finding, findings) {
      json_object_set_new(finding, "program",
                          *folder ? json_string(folder)
                                  : json_sprintf("%s.cu", report_string(result, "name")));
      EACH_JSON(site, json_object_get(finding, "sites")) {
        const char *file = report_string(site, "file");
        if (*file != '/') json_object_set_new(site, "file", json_sprintf("%s%s", folder, file));
      }
    }
    json_array_extend(all, findings);
    json_decref(findings);
  }
  json_t *report = json_pack("{so}", "findings", all), *sarif = report_as_sarif_in(report, NULL);
  json_decref(report);
  return sarif;
}
