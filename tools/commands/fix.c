/* cuemu fix */
#include "base/output.h"
#include "tools/common/files.h"
#include "tools/fix/patch.h"
#include "tools/fix/search.h"
#include "tools/fix/source/compiler.h"
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: cuemu fix [options] PROGRAM [-- ARGUMENTS]\n\n"
    "Prints a diff that repairs the program's errors, after building it and running it under\n"
    "several schedules. It offers none where it would have to guess what the program means.\n"
    "It needs the program's sources, not an executable.\n"
    "The exit status is 0 if no error is left with the diff applied, and otherwise 66.\n\n"
    "  --write         changes the sources too\n"
    "  --seeds=N       how many random schedules a repair must pass (default: 4)\n"
    "  --input=FILE    standard input for every run\n"
    "  --timeout=N     seconds of processor time for one run\n";

typedef struct {
  TrialSettings trials;
  bool writes;
} Settings;

static int own_option(char **words, void *context) {
  Settings *settings = context;
  char *value;
  int taken;
  if ((taken = strcmp(*words, "--write") == 0))
    settings->writes = true;
  else if ((taken = take_option(words, "--seeds", &value)))
    settings->trials.seeds = parse_number("--seeds", value, 1, 1000);
  else if ((taken = take_option(words, "--timeout", &value)))
    settings->trials.seconds = parse_number("--timeout", value, 1, INT32_MAX);
  else if ((taken = take_option(words, "--input", &value)))
    settings->trials.input = value;
  return taken;
}

static void check_options(const Options *options, const char *input) {
  if (options->fast) fail("fix needs the checks, which --fast turns off");
  if (options->trace) fail("fix runs the program many times; use --trace with 'cuemu run'");
  if (input && !g_file_test(input, G_FILE_TEST_IS_REGULAR))
    fail("--input takes a file that each run can read again, and '%s' is none", input);
  if (input && options->json) output_check_input(options->json, input);
  if (input && options->sarif) output_check_input(options->sarif, input);
}

static char *scratch;
static void remove_scratch(void) { folder_remove(scratch); }

/* The edits were checked only together, so each finding that they remove gets them all. */
static void attach_fix(const Trial *original, const Trial *last, const Revision *revision) {
  json_t *fix = json_pack("{so}", "files", patch_as_json(revision));
  EACH_JSON(finding, json_object_get(original->report, "findings")) {
    if (is_root(finding) && !trial_has_finding(last, finding, original->revision))
      json_object_set(finding, "fix", fix);
  }
  json_decref(fix);
}

static void explain_fix(const Trial *last, uint64_t seeds) {
  fprintf(stderr,
          "cuemu: with this fix, the default schedule and %llu random one%s give no error and the "
          "same output%s\n",
          (unsigned long long)seeds, seeds == 1 ? "" : "s",
          last->has_noise ? ", apart from numbers that vary in any case, such as timings" : "");
}

static void explain_refusal(const Trial *last, bool has_repairs) {
  const char *when = has_repairs ? "after the repairs that fit, " : "";
  if (last->trouble) {
    fprintf(stderr, "cuemu: no fix: %s%s\n", when, last->trouble);
    return;
  }
  fprintf(stderr, "cuemu: no fix: %sany repair of the following would be a guess\n", when);
  EACH_JSON(finding, json_object_get(last->report, "findings")) {
    if (!is_error(finding) || !is_root(finding)) continue;
    const json_t *site = json_array_get(json_object_get(finding, "sites"), 0);
    const Source *source = revision_source(last->revision, report_string(site, "path"));
    g_autofree char *place =
        source ? g_strdup_printf("%s:%d: ", report_string(site, "file"),
                                 patch_original_line(source, (int)report_number(site, "line")))
               : g_strdup("");
    fprintf(stderr, "  %s%s [%s]\n", place, report_string(finding, "message"),
            report_string(finding, "kind"));
  }
}

static void save_reports(const json_t *report, const Options *options) {
  if (options->json) file_save_json(options->json, report);
  if (options->sarif) file_save_json(options->sarif, report_as_sarif(report));
}

static int conclude(const Trial *original, const Settings *settings, const Options *options) {
  Trial last = search_repairs(*original);
  const Revision *revision = revision_without_marks(last.revision);
  bool has_fix = trial_is_clean(&last) && g_tree_nnodes((Revision *)revision);
  if (has_fix) attach_fix(original, &last, revision);
  save_reports(original->report, options);
  if (!has_fix && !report_count(original->report, "error")) {
    fprintf(stderr, "cuemu: no error was found, so there is nothing to fix%s%s\n",
            original->trouble ? "; but " : "", original->trouble ? original->trouble : "");
    return 0;
  }
  if (!has_fix) {
    explain_refusal(&last, g_tree_nnodes((Revision *)revision));
    return EXIT_FINDINGS;
  }
  explain_fix(&last, settings->trials.seeds);
  patch_print(revision, stdout);
  if (fflush(stdout) != 0) fail("cannot print the diff; no file was changed");
  if (settings->writes) patch_write(revision);
  fputs(settings->writes ? "cuemu: the fix is written\n"
                         : "cuemu: no file was changed; --write applies the fix\n",
        stderr);
  return 0;
}

COMMAND(fix, "repairs races and other errors, and prints a diff that it has checked") {
  Settings settings = {.trials.seeds = 4};
  Request request = parse_request(words, usage, own_option, &settings);
  request_results(&request);
  Options options = options_in_effect(request.run_options);
  check_options(&options, settings.trials.input);
  scratch = folder_make_temporary();
  atexit(remove_scratch);
  compiler_prepare(request.program, scratch);
  /* This reads the sources now, so that --write can notice a later change. */
  g_autoptr(GPtrArray) sources = compiler_sources(revision_new());
  g_autofree char *executable = program_executable(request.program);
  if (!sources->len ||
      (request.program->len == 1 && is_same_file(executable, request.program->pdata[0])))
    fail("fix changes source files; name them in place of '%s'", (char *)request.program->pdata[0]);
  settings.trials.request = &request;
  settings.trials.scratch = scratch;
  Trial original = trial_begin(settings.trials, executable);
  if (!original.is_whole) fail("cannot check the program: %s", original.trouble);
  report_print(original.report, stderr);
  return conclude(&original, &settings, &options);
}
