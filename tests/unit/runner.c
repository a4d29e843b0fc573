/* Criterion starts a process for each test. The runtime would take them all for one run, and give
 * the runner the exit status of any finding or failure that a test provokes on purpose. */
#include "base/formats/journal.h"
#include <criterion/criterion.h>
#include <criterion/hooks.h>

ReportHook(PRE_ALL)(struct criterion_test_set *tests) {
  (void)tests;
  journal_leave();
}
