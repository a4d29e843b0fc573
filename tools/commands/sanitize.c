/* cuemu sanitize: what the stand-ins for compute-sanitizer and cuda-memcheck run. Hand-outs and
 * grading scripts look for the lines that start with the prefix. */
#include "tools/commands/sanitize.h"
#include "base/formats/report_format.h"
#include "tools/common/files.h"
#include "tools/common/supervise.h"
#include "tools/common/tool.h"
#include "tools/stand_in/flags.h"
#include "tools/stand_in/target.h"
#include <string.h>

static bool is(const char *value, const char *word) { return strcmp(value, word) == 0; }
static const char *plural(long long count) { return count == 1 ? "" : "s"; }

/* Counts the occurrences of the errors of one kind, and takes those errors off `findings`, which
 * includes no consequences. */
static long long occurrences(const json_t *report, const char *kind, long long *findings) {
  const json_t *all = json_object_get(report, "findings");
  long long count = 0;
  EACH_JSON(finding, all) {
    if (!is(report_string(finding, "kind"), kind) ||
        !is(report_string(finding, "severity"), "error"))
      continue;
    count += report_number(finding, "count");
    *findings -= !report_cause_of(all, finding);
  }
  return count;
}

/* Each leak and each failed call counts, as in NVIDIA's tool. A kernel's fault counts once, however
 * many threads made it. */
static void summarise(const SanitizerOptions *options, const Journal *rules, const json_t *report,
                      FILE *log) {
  long long errors = (long long)report_count(report, "error");
  long long leaks = occurrences(report, "leak", &errors);
  long long calls = occurrences(report, "api-error", &errors);
  errors += leaks + calls;
  if (!errors && flag_is_yes(options->quiet)) return;
  if (rules->leaks_are_errors)
    fprintf(log, "%s LEAK SUMMARY: %lld bytes leaked in %lld allocations\n", options->prefix,
            report_number(report, "leaked_bytes"), leaks);
  long long warnings = 0;
  EACH_JSON(finding, json_object_get(report, "findings")) {
    warnings += is(report_string(finding, "severity"), "warning") &&
                g_str_has_suffix(report_string(finding, "kind"), "-race") &&
                !report_cause_of(json_object_get(report, "findings"), finding);
  }
  if (is(options->tool, "racecheck"))
    fprintf(log, "%s RACECHECK SUMMARY: %lld hazard%s displayed (%lld error%s, %lld warning%s)\n",
            options->prefix, errors + warnings, plural(errors + warnings), errors, plural(errors),
            warnings, plural(warnings));
  else
    fprintf(log, "%s ERROR SUMMARY: %lld error%s\n", options->prefix, errors, plural(errors));
}

static void print_start(const SanitizerOptions *options, FILE *log) {
  if (!flag_is_yes(options->quiet)) fprintf(log, "%s COMPUTE-SANITIZER\n", options->prefix);
  for (guint i = 0; i < options->unheeded->len; i++)
    fprintf(log, "%s cuemu does not support --%s, and goes on without it\n", options->prefix,
            (char *)options->unheeded->pdata[i]);
}

static void print_ending(const SanitizerOptions *options, const Supervised *run, FILE *log) {
  bool is_ours = run->status == EXIT_FINDINGS && report_count(run->report, "error");
  if (run->signal)
    fprintf(log, "%s Error: process didn't terminate successfully\n", options->prefix);
  if (run->status && !is_ours && !run->has_failed && flag_is_yes(options->check_exit_code))
    fprintf(log, "%s Target application returned an error\n", options->prefix);
}

COMMAND(sanitize, "runs a program with compute-sanitizer's command line") {
  SanitizerOptions options;
  words = sanitizer_parse(&options, words);
  int error_status = (int)parse_number("--error-exitcode", options.error_exitcode, 0, UINT8_MAX);
  target_check(words);
  FILE *log = options.log_file ? target_open_log(options.log_file, OUTPUT_LOG, words) : stdout;
  *words = target_executable(*words);
  bool is_memcheck = is(options.tool, "memcheck");
  Journal rules = {.must_check = true,
                   .leaks_are_errors = is_memcheck && is(options.leak_check, "full"),
                   .failed_calls_are_errors = is_memcheck && !is(options.report_api_errors, "no")};
  print_start(&options, log);
  Supervised run = supervise(words, g_ptr_array_new(), rules, log);
  if (!run.report && flag_is_yes(options.require_cuda_init))
    fail("'%s' left no report (exit status %d); did cuemu-nvcc build it?", *words, run.status);
  if (!run.report)
    fputs("cuemu: note: nothing was checked, since no program of cuemu's ran\n", log);
  bool has_errors = report_count(run.report, "error");
  print_ending(&options, &run, log);
  if (has_errors || !run.has_failed) summarise(&options, &rules, run.report, log);
  target_flush_log(log);
  return has_errors ? error_status : run.has_failed ? EXIT_CUEMU_FAILURE : run.status;
}
