#include "tools/fix/trial.h"
#include "base/os.h"
#include "tools/common/files.h"
#include "tools/fix/outputs.h"
#include "tools/fix/source/compiler.h"
#include <glib/gstdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Two runs may take the same time by chance, so it takes a few to tell a timing from a result. */
enum { MAX_OUTPUT = 256 << 20, NOISE_RUNS = 3, DEFAULT_SCHEDULE = 0 };

static TrialSettings settings;
static Noise *noise;
static char *guard;

typedef struct {
  JobResult result;
  json_t *report;
} Run;

static void run_clear(Run *run) {
  job_result_clear(&run->result);
  json_decref(run->report);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

/* LD_PRELOAD cannot hold a path with a space or a colon, so such a path gets a link. */
static char *loadable_guard(void) {
  char *library = installed_path("lib/cuemu/libcuemu-trial.so");
  if (access(library, R_OK) != 0) fail("'%s' is missing; install cuemu again", library);
  if (!strpbrk(library, " :")) return library;
  char *link = g_build_filename(settings.scratch, "guard.so", NULL);
  if (strpbrk(link, " :") || symlink(library, link) != 0)
    fail("fix needs a TMPDIR whose name has no space or colon");
  return link;
}

static char **prepend_variable(char **environment, const char *name, const char *value) {
  g_autofree char *joined = g_strjoin(":", value, g_environ_getenv(environment, name), NULL);
  return g_environ_setenv(environment, name, joined, true);
}

static char **environment_for(const char *folder, uint64_t seed) {
  g_autofree char *given = options_variable(settings.request->run_options),
                  *quoted = g_shell_quote(folder);
  g_autoptr(GString) options = g_string_new(given);
  g_string_append_printf(options, " --json=%s/report.json --sarif=%s/report.sarif", quoted, quoted);
  if (seed) g_string_append_printf(options, " --schedule=random --seed=%" G_GUINT64_FORMAT, seed);
  char **environment = g_environ_setenv(g_get_environ(), "CUEMU_OPTIONS", options->str, true);
  environment = g_environ_setenv(environment, "CUEMU_TRIAL", folder, true);
  environment = g_environ_setenv(environment, "TMPDIR", folder, true);
  /* AddressSanitizer would refuse to start after another preloaded library. */
  environment = prepend_variable(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
  return prepend_variable(environment, "LD_PRELOAD", guard);
}

static Run run_once(const char *executable, uint64_t seed) {
  g_autofree char *folder = g_build_filename(settings.scratch, "run", NULL),
                  *report = g_build_filename(folder, "report.json", NULL);
  folder_make(folder);
  g_auto(GStrv) environment = environment_for(folder, seed);
  g_autoptr(GPtrArray) command = g_ptr_array_copy(settings.request->arguments, NULL, NULL);
  g_ptr_array_insert(command, 0, (char *)executable);
  Run run = {.result = job_run(&(Job){command,
                                      NULL,
                                      settings.input,
                                      environment,
                                      {.seconds = settings.seconds, .output_bytes = MAX_OUTPUT}})};
  run.report = json_load_file(report, JSON_ALLOW_NUL, NULL);
  folder_remove(folder);
  return run;
}

static char *why_cut_short(const Run *run) {
  if (run->result.ending == JOB_TOO_SLOW) return g_strdup("it ran out of time");
  if (run->result.ending == JOB_TOO_TALKATIVE)
    return g_strdup_printf("it printed more than %d MB", MAX_OUTPUT >> 20);
  if (run->report && (report_count(run->report, "error") || !report_is_interrupted(run->report)))
    return NULL;
  return g_strdup_printf("it did not run to its end (status %d)\n%s", run->result.status,
                         g_strchomp(run->result.errors->str));
}

/* Returns false if the trial ends with this run. */
static bool take_run(Trial *trial, const Run *run) {
  trial->trouble = why_cut_short(run);
  trial->is_whole = !trial->trouble;
  bool has_errors = report_count(run->report, "error");
  if (has_errors || !trial->report) trial->report = json_incref(run->report);
  if (!trial->trouble && !has_errors && run->result.status)
    trial->trouble = g_strdup_printf("it exits with status %d", run->result.status);
  return !trial->trouble && !has_errors;
}

static char *difference(const char *executable, const Run *usual, const Run *random,
                        uint64_t seed) {
  const char *one = usual->result.out->str, *other = random->result.out->str;
  char *line = outputs_difference(noise, one, other);
  for (int i = 0; line && i < 2 * NOISE_RUNS; i++) {
    g_auto(Run) again = run_once(executable, i % 2 ? seed : DEFAULT_SCHEDULE);
    noise_learn(noise, i % 2 ? other : one, again.result.out->str);
    g_free(line);
    line = outputs_difference(noise, one, other);
  }
  return line;
}

static Trial run_schedules(const Revision *revision, const char *executable) {
  Trial trial = {.revision = revision};
  g_auto(Run) usual = run_once(executable, DEFAULT_SCHEDULE);
  if (!take_run(&trial, &usual)) return trial;
  g_autofree char *line = NULL;
  for (uint64_t seed = 1; seed <= settings.seeds; seed++) {
    g_auto(Run) random = run_once(executable, seed);
    if (!take_run(&trial, &random)) return trial;
    if (!line) line = difference(executable, &usual, &random, seed);
  }
  if (line)
    trial.trouble = g_strdup_printf("its output depends on the schedule, as in '%.100s'", line);
  trial.has_noise = g_hash_table_size(noise);
  return trial;
}

/* A pipe can be read only once, so it is copied to a file. That happens only if a run shows that
 * the program reads its input: the pipe may never end, or be meant for the next command. */
static char *replayable_input(const char *executable) {
  struct stat status;
  if (fstat(STDIN_FILENO, &status) != 0 || (S_ISCHR(status.st_mode) && !isatty(STDIN_FILENO)))
    return NULL;
  char *file = S_ISREG(status.st_mode) ? os_path_behind(STDIN_FILENO) : NULL;
  if (file && access(file, R_OK) == 0 && lseek(STDIN_FILENO, 0, SEEK_CUR) == 0) return file;
  char *copy = g_build_filename(settings.scratch, "input", NULL);
  file_save(settings.input = copy, "\n");
  g_auto(Run) probe = run_once(executable, DEFAULT_SCHEDULE);
  if (!probe.result.has_read_input) return NULL;
  if (isatty(STDIN_FILENO)) {
    fputs("cuemu: note: the program reads its input, and gets none; --input=FILE gives it some\n",
          stderr);
    return NULL;
  }
  g_autoptr(GString) bytes = g_string_new("");
  char buffer[1 << 16];
  for (ssize_t count; (count = read(STDIN_FILENO, buffer, sizeof buffer)) > 0;)
    g_string_append_len(bytes, buffer, count);
  if (!g_file_set_contents(copy, bytes->str, (gssize)bytes->len, NULL))
    fail("cannot write '%s'", copy);
  return copy;
}

Trial trial_begin(TrialSettings given, const char *executable) {
  settings = given;
  noise = noise_new();
  guard = loadable_guard();
  if (!settings.input) settings.input = replayable_input(executable);
  return run_schedules(revision_new(), executable);
}

Trial trial_run(const Revision *revision) {
  g_autofree char *executable = g_build_filename(settings.scratch, "program", NULL);
  g_unlink(executable);
  JobResult build = compiler_run(revision, "-o", executable);
  bool is_built = build.ending == JOB_ENDED && build.status == 0;
  job_result_clear(&build);
  return is_built ? run_schedules(revision, executable)
                  : (Trial){revision, .trouble = "it does not build"};
}

bool trial_is_clean(const Trial *trial) {
  return !trial->trouble && !report_count(trial->report, "error");
}
