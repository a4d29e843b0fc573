/* cuemu sanitize: what the stand-ins for compute-sanitizer and cuda-memcheck run. Hand-outs and
 * grading scripts look for the lines that start with the prefix. */
#include "tools/commands/sanitize.h"
#include "base/formats/report_format.h"
#include "base/output.h"
#include "tools/common/files.h"
#include "tools/common/supervise.h"
#include "tools/common/tool.h"
#include <errno.h>
#include <string.h>

static bool is(const char *value, const char *word) { return strcmp(value, word) == 0; }
static const char *plural(long long count) { return count == 1 ? "" : "s"; }

static char *find_executable(char *name) {
  char *path = g_file_test(name, G_FILE_TEST_IS_REGULAR) ? name : g_find_program_in_path(name);
  if (!path) fail("there is no program '%s'", name);
  g_autoptr(GPtrArray) program = g_ptr_array_new();
  g_ptr_array_add(program, path);
  return program_executable(program);
}

static FILE *open_log(const SanitizerOptions *options, char **command) {
  if (!options->log_file) return stdout;
  g_autofree char *path = sanitizer_expand(options->log_file);
  int standard = output_descriptor(path);
  if (standard) return standard == fileno(stdout) ? stdout : stderr;
  for (; *command; command++) output_check_input(path, *command);
  output_check(path, OUTPUT_LOG);
  FILE *log = fopen(path, "we");
  if (!log) fail("cannot write '%s': %s", path, g_strerror(errno));
  return log;
}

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
  if (!errors && sanitizer_is_yes(options->quiet)) return;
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
  if (!sanitizer_is_yes(options->quiet)) fprintf(log, "%s COMPUTE-SANITIZER\n", options->prefix);
  for (guint i = 0; i < options->unheeded->len; i++)
    fprintf(log, "%s cuemu does not support --%s, and goes on without it\n", options->prefix,
            (char *)options->unheeded->pdata[i]);
}

static void print_ending(const SanitizerOptions *options, const Supervised *run, FILE *log) {
  bool is_ours = run->status == EXIT_FINDINGS && report_count(run->report, "error");
  if (run->signal)
    fprintf(log, "%s Error: process didn't terminate successfully\n", options->prefix);
  if (run->status && !is_ours && !run->has_failed && sanitizer_is_yes(options->check_exit_code))
    fprintf(log, "%s Target application returned an error\n", options->prefix);
}

COMMAND(sanitize, "runs a program with compute-sanitizer's command line") {
  SanitizerOptions options;
  words = sanitizer_parse(&options, words);
  int error_status = (int)parse_number("--error-exitcode", options.error_exitcode, 0, UINT8_MAX);
  if (!*words) fail("name a program; --help shows the usage");
  Request request = {DEFAULT_OPTIONS, g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()};
  for (char **word = words; *word; word++) g_ptr_array_add(request.arguments, *word);
  check_outputs(&request);
  FILE *log = open_log(&options, words);
  *words = find_executable(*words);
  bool is_memcheck = is(options.tool, "memcheck");
  Journal rules = {.must_check = true,
                   .leaks_are_errors = is_memcheck && is(options.leak_check, "full"),
                   .failed_calls_are_errors = is_memcheck && !is(options.report_api_errors, "no")};
  print_start(&options, log);
  Supervised run = supervise(words, request.run_options, rules, log);
  if (!run.report && sanitizer_is_yes(options.require_cuda_init))
    fail("'%s' left no report (exit status %d); did cuemu-nvcc build it?", *words, run.status);
  if (!run.report)
    fputs("cuemu: note: nothing was checked, since no program of cuemu's ran\n", log);
  bool has_errors = report_count(run.report, "error");
  print_ending(&options, &run, log);
  if (has_errors || !run.has_failed) summarise(&options, &rules, run.report, log);
  if (fflush(log) != 0) fail("cannot write the log: %s", g_strerror(errno));
  return has_errors ? error_status : run.has_failed ? EXIT_CUEMU_FAILURE : run.status;
}
