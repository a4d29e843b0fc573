#include "base/util.h"
#include "emu/report/suppress.h"
#include "tests/unit/files.h"
#include <criterion/criterion.h>
#include <criterion/redirect.h>

static bool hides(FindingKind kind, const char *path, uint32_t line) {
  return suppressions_match(
      kind, &(CuemuSite){.file = &(CuemuFile){.name = path, .path = path}, .line = line});
}

Test(suppressions, a_rule_hides_only_its_kind_and_line) {
  suppressions_load(FILE_WITH("shared-race a.cu:12\n"));
  cr_assert(hides(KIND_SHARED_RACE, "a.cu", 12));
  cr_assert_not(hides(KIND_SHARED_RACE, "a.cu", 13));
  cr_assert_not(hides(KIND_GLOBAL_RACE, "a.cu", 12));
}

Test(suppressions, a_path_matches_from_a_slash_on) {
  suppressions_load(FILE_WITH("*-race lib/*.cuh\n"));
  cr_assert(hides(KIND_GLOBAL_RACE, "/project/lib/sum.cuh", 1));
  cr_assert_not(hides(KIND_GLOBAL_RACE, "/project/mylib/sum.cuh", 1));
  cr_assert_not(hides(KIND_GLOBAL_OOB, "/project/lib/sum.cuh", 1));
}

Test(suppressions, comments_and_windows_line_ends_are_skipped) {
  suppressions_load(FILE_WITH("\xef\xbb\xbf# trap a.cu\r\n\r\nleak c#.cu # known\r\n"));
  cr_assert(hides(KIND_LEAK, "c#.cu", 1));
  cr_assert_not(hides(KIND_TRAP, "a.cu", 1));
}

Test(suppressions, an_unknown_kind_ends_the_run, .exit_code = EXIT_CUEMU_FAILURE,
     .init = cr_redirect_stderr) {
  suppressions_load(FILE_WITH("shared-rase a.cu\n"));
}
