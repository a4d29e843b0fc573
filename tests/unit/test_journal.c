#include "base/formats/journal.h"
#include "tests/unit/reports.h"
#include <criterion/criterion.h>
#include <stdlib.h>
#include <unistd.h>

static Journal journal;

static void create(void) { cr_assert(journal_create(&journal)); }

TestSuite(journal, .init = create);

Test(journal, has_no_report_until_a_process_adds_one) {
  cr_assert_null(journal_total(&journal).report);
}

Test(journal, a_later_report_replaces_the_same_processes_earlier_one) {
  journal_add_report(&journal, "1", report_with(race(1, 2)), true, false);
  journal_add_report(&journal, "1", report_with(race(3, 4)), true, false);
  journal_add_report(&journal, "2", report_with(race(5, 6)), true, true);
  JournalTotal total = journal_total(&journal);
  cr_assert_eq(report_count(total.report, "error"), 2);
  cr_assert_eq(json_array_size(total.unshown), 0);
  cr_assert(total.has_failed);
}

Test(journal, a_finding_survives_a_process_that_never_printed_it) {
  journal_add_report(&journal, "1", report_with(NULL), true, false);
  journal_add_finding(&journal, "1", race(1, 2));
  JournalTotal total = journal_total(&journal);
  cr_assert_eq(report_count(total.report, "error"), 1);
  cr_assert(json_equal(json_array_get(total.unshown, 0), race(1, 2)));
}

Test(journal, a_half_written_entry_costs_no_other) {
  lseek(journal.file.descriptor, 0, SEEK_END);
  cr_assert_eq(write(journal.file.descriptor, "{\"proc", 6), 6);
  journal_add_report(&journal, "2", report_with(race(1, 2)), true, false);
  cr_assert_eq(report_count(journal_total(&journal).report, "error"), 1);
}

Test(journal, is_joined_through_the_environment) {
  Journal joined;
  cr_assert(journal_join(&joined));
  journal_add_report(&joined, "child", report_with(race(1, 2)), true, false);
  cr_assert_eq(report_count(journal_total(&journal).report, "error"), 1);
  setenv(JOURNAL_VARIABLE, "[1, 2]", true);
  cr_assert_not(journal_join(&joined));
}
