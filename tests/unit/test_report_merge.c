#include "tests/unit/reports.h"
#include <criterion/criterion.h>

static json_t *merged(json_t *total, const json_t *other) {
  report_merge(total, other);
  return total;
}

Test(report_merge, a_race_is_the_same_with_its_accesses_swapped) {
  const json_t *findings = findings_in(merged(report_with(race(3, 5)), report_with(race(5, 3))));
  cr_assert_eq(json_array_size(findings), 1);
  cr_assert_eq(report_number(json_array_get(findings, 0), "count"), 2);
}

Test(report_merge, another_line_or_variable_is_another_finding) {
  json_t *on_other_variable = race(3, 5);
  json_object_set_new(on_other_variable, "variable", json_string("sums"));
  json_t *total = merged(report_with(race(3, 5)), report_with(race(3, 6)));
  cr_assert_eq(report_count(merged(total, report_with(on_other_variable)), "error"), 3);
}

Test(report_merge, one_interrupted_process_makes_the_run_incomplete) {
  json_t *total = json_pack("{sb}", "complete", true);
  report_merge(total, json_pack("{sb}", "complete", false));
  report_merge(total, json_pack("{sb}", "complete", true));
  cr_assert(report_is_interrupted(total));
}

Test(report_merge, names_stay_sorted_and_distinct) {
  json_t *total = merged(json_pack("{s[ss]}", "disabled", "leak", "trap"),
                         json_pack("{s[ss]}", "disabled", "assert", "trap"));
  cr_assert(
      json_equal(json_object_get(total, "disabled"), json_pack("[sss]", "assert", "leak", "trap")));
}

Test(report_merge, errors_sort_before_warnings_and_then_by_line) {
  json_t *warning = race(1, 1),
         *report = json_pack("{s[ooo]}", "findings", warning, race(10, 1), race(9, 1));
  json_object_set_new(warning, "severity", json_string("warning"));
  report_sort(report);
  const int lines[] = {9, 10, 1};
  for (size_t i = 0; i < 3; i++)
    cr_assert_eq(report_number(site_in(json_array_get(findings_in(report), i), 0), "line"),
                 lines[i]);
}
