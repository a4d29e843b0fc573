#include "base/options.h"
#include "base/kinds.h"
#include <criterion/criterion.h>

static Options parsed(const char *text) {
  Options options = DEFAULT_OPTIONS;
  const char *error = options_parse(&options, text);
  cr_assert_null(error, "%s", error);
  return options;
}

static const char *complaint(const char *text) {
  const char *error = options_parse(&DEFAULT_OPTIONS, text);
  return error ? error : "";
}

Test(options, a_value_follows_an_equals_sign_or_a_space) {
  Options options = parsed("--seed=7 --jobs 3 --schedule random --fast");
  cr_assert_eq(options.seed, 7);
  cr_assert_eq(options.jobs, 3);
  cr_assert_eq(options.schedule, SCHEDULE_RANDOM);
  cr_assert(options.fast);
}

Test(options, the_last_value_wins_but_kinds_add_up) {
  Options options = parsed("--json=a --json=b --disable=leak --disable=trap,assert");
  cr_assert_str_eq(options.json, "b");
  cr_assert_eq(options.disabled, 1U << KIND_LEAK | 1U << KIND_TRAP | 1U << KIND_ASSERT);
}

Test(options, quoting_is_a_shells_without_expansion) {
  Options options = parsed("--json='a b' --sarif=\"it's $HOME\" --kernels=a\\ *");
  cr_assert_str_eq(options.json, "a b");
  cr_assert_str_eq(options.sarif, "it's $HOME");
  cr_assert_str_eq(options.kernels, "a *");
}

Test(options, a_number_must_be_whole_and_in_range) {
  static const char *const wrong[] = {"--devices=0", "--devices=17", "--devices=2x", "--seed=-1",
                                      "--seed=99999999999999999999"};
  for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
    cr_assert_str_not_empty(complaint(wrong[i]), "%s", wrong[i]);
  cr_assert_eq(parsed("--devices=16").devices, 16);
}

Test(options, a_mistake_is_named) {
  cr_assert_str_eq(complaint("--fas"), "unknown option '--fas'");
  cr_assert_str_eq(complaint("--fast=no"), "--fast takes no value");
  cr_assert_str_eq(complaint("--json"), "--json needs a value: FILE");
  cr_assert_str_eq(complaint("--json='a"), "a quote is not closed");
  cr_assert_str_eq(complaint("--shared-fill=zer"),
                   "--shared-fill takes poison|zero|random, not 'zer'");
}

Test(options, a_compilers_flag_is_left_alone) {
  char *error = NULL;
  cr_assert_eq(options_take(&DEFAULT_OPTIONS, (char *[]){"--use_fast_math", NULL}, &error), 0);
  cr_assert_null(error);
}
