#include "tests/unit/files.h"
#include "tests/unit/reports.h"
#include <criterion/criterion.h>

static json_t *result_for(json_t *finding) {
  json_t *result = NULL, *sarif = report_as_sarif_in(report_with(finding), "/project");
  cr_assert_eq(json_unpack(sarif, "{s[{s[o]}]}", "runs", "results", &result), 0);
  return result;
}

/* The "artifactLocation" or the "region" of the first location in `list`. */
static json_t *place(const json_t *result, const char *list, const char *part) {
  const json_t *location = json_array_get(json_object_get(result, list), 0);
  return json_object_get(json_object_get(location, "physicalLocation"), part);
}

Test(sarif, a_race_names_both_accesses) {
  const json_t *result = result_for(race(3, 5));
  cr_assert_str_eq(report_string(result, "ruleId"), "shared-race");
  cr_assert_str_eq(report_string(result, "level"), "error");
  cr_assert_eq(report_number(place(result, "locations", "region"), "startLine"), 3);
  cr_assert_eq(report_number(place(result, "relatedLocations", "region"), "startLine"), 5);
}

Test(sarif, a_path_becomes_an_escaped_relative_uri) {
  json_t *finding = race(3, 5);
  json_object_set_new(site_in(finding, 0), "file", json_string("lab 1/\u00e9#.cu"));
  const json_t *artifact = place(result_for(finding), "locations", "artifactLocation");
  cr_assert_str_eq(report_string(artifact, "uri"), "lab%201/%C3%A9%23.cu");
  cr_assert_str_eq(report_string(artifact, "uriBaseId"), "SRCROOT");
}

Test(sarif, a_finding_without_a_line_is_placed_at_the_program) {
  json_t *finding = race(0, 0);
  json_object_set_new(finding, "program", json_string("/project-old/a.out"));
  const json_t *artifact = place(result_for(finding), "locations", "artifactLocation");
  cr_assert_str_eq(report_string(artifact, "uri"), "file:///project-old/a.out");
}

Test(sarif, a_column_counts_characters) {
  json_t *site =
      json_pack("{ss si si}", "path", FILE_WITH("\u03c0\u03c0 = x;"), "line", 1, "column", 8);
  report_forget_path(site);
  cr_assert_eq(report_number(site, "character"), 6);
}
