#include "tools/fix/outputs.h"
#include <criterion/criterion.h>

static bool agree(const char *one, const char *other) {
  g_autoptr(GHashTable) noise = noise_new();
  g_autofree char *line = outputs_difference(noise, one, other);
  return !line;
}

Test(fix_outputs, the_order_of_lines_does_not_count) {
  cr_assert(agree("thread 10: 1\nthread 9: 2\n", "thread 9: 2\nthread 10: 1\n"));
  cr_assert_not(agree("thread 10: 1\nthread 9: 2\n", "thread 9: 1\nthread 10: 2\n"));
  cr_assert_not(agree("a\n", "a\na\n"));
}

Test(fix_outputs, only_fractions_may_be_rounded) {
  cr_assert(agree("sum 1234.5677\n", "sum 1234.5701\n"));
  cr_assert_not(agree("sum 1234.5677\n", "sum 1236.5677\n"));
  cr_assert_not(agree("sum 12345677\n", "sum 12345678\n"));
  cr_assert_not(agree("sum 0.5\n", "sum 0.6\n"));
  cr_assert_not(agree("PASSED\n", "FAILED\n"));
}

Test(fix_outputs, a_timing_hides_no_result_on_its_line) {
  g_autoptr(GHashTable) noise = noise_new();
  noise_learn(noise, "took  9.5 ms, sum 7\n", "took 12.0 ms, sum 7\n");
  cr_assert_null(outputs_difference(noise, "took  9.5 ms, sum 7\n", "took 80.1 ms, sum 7\n"));
  g_autofree char *line = outputs_difference(noise, "took 9.5 ms, sum 7\n", "took 9.5 ms, sum 8\n");
  cr_assert_str_eq(line, "took 9.5 ms, sum 8");
}
