/* cuemu sanitize: what the stand-ins for compute-sanitizer and cuda-memcheck run. */
#include "emu/report/report_format.h"
#include "tools/tool.h"
#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#define PREFIX "========= "

static const char usage[] =
    "usage: compute-sanitizer [options] PROGRAM [ARGUMENTS]\n\n"
    "Runs a program from cuemu-nvcc. Every check is on, whichever --tool is named.\n\n"
    "  --tool NAME           memcheck, racecheck, initcheck or synccheck; words the summary\n"
    "  --error-exitcode N    the exit status if there are errors (default: 66)\n"
    "  --log-file FILE       takes the report in place of standard error\n\n"
    "The other options of compute-sanitizer and cuda-memcheck are accepted, and change nothing.\n";

typedef struct {
  char *tool, *log_file;
  int error_status;
} Settings;

/* Some options take a value in one version of these tools and none in another. */
static bool is_value(const char *word) {
  return word && *word != '-' &&
         g_regex_match_simple("^(yes|no|full|all|none|host|device|\\d+|hazard|analysis|info|warn|"
                              "error|fatal|context|kernel|simple|application-only|\\w+=.*)$",
                              word, G_REGEX_RAW, 0);
}

/* Returns how many words it took. */
static int take_setting(Settings *settings, char **words) {
  static const char *const tools[] = {"memcheck", "racecheck", "initcheck", "synccheck", NULL};
  char *value;
  int taken;
  if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0) {
    fputs(usage, stdout);
    exit(0);
  }
  if (strcmp(*words, "--version") == 0 || strcmp(*words, "-V") == 0) {
    puts("cuemu " CUEMU_VERSION ", standing in for compute-sanitizer");
    exit(0);
  }
  if ((taken = take_option(words, "--tool", &settings->tool))) {
    if (!g_strv_contains(tools, settings->tool))
      fail("--tool takes memcheck, racecheck, initcheck or synccheck, not '%s'", settings->tool);
  } else if ((taken = take_option(words, "--error-exitcode", &value))) {
    settings->error_status = (int)parse_number("--error-exitcode", value, 0, UINT8_MAX);
  } else if (!(taken = take_option(words, "--log-file", &settings->log_file)) &&
             !(taken = take_option(words, "--save", &value)) &&
             !(taken = take_option(words, "--prefix", &value))) {
    taken = 1 + (!strchr(*words, '=') && is_value(words[1]));
  }
  return taken;
}

static int run_reporting_to(char **command, char *report, FILE *log) {
  g_autoptr(GPtrArray) options = g_ptr_array_new();
  g_ptr_array_add(options, "--json");
  g_ptr_array_add(options, report);
  g_setenv("CUEMU_OPTIONS", options_variable(options), true);
  GError *error = NULL;
  GPid child;
  int status;
  fflush(log);
  if (!g_spawn_async_with_fds(NULL, command, NULL,
                              G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CHILD_INHERITS_STDIN, NULL, NULL,
                              &child, -1, -1, log == stderr ? -1 : fileno(log), &error))
    fail("%s", error->message);
  while (waitpid(child, &status, 0) < 0)
    if (errno != EINTR) fail("lost the program: %s", g_strerror(errno));
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* Hand-outs and grading scripts look for these lines. */
static void summarise(const Settings *settings, size_t errors, FILE *log) {
  const char *plural = errors == 1 ? "" : "s";
  if (strcmp(settings->tool, "racecheck") == 0)
    fprintf(log, PREFIX "RACECHECK SUMMARY: %zu hazard%s displayed (%zu error%s, 0 warnings)\n",
            errors, plural, errors, plural);
  else
    fprintf(log, PREFIX "ERROR SUMMARY: %zu error%s\n", errors, plural);
}

static char *find_executable(char *name) {
  char *path = g_file_test(name, G_FILE_TEST_EXISTS) ? name : g_find_program_in_path(name);
  if (!path) fail("there is no program '%s'", name);
  g_autoptr(GPtrArray) program = g_ptr_array_new();
  g_ptr_array_add(program, path);
  return program_executable(program);
}

COMMAND(sanitize, "runs a program with compute-sanitizer's command line") {
  Settings settings = {"memcheck", NULL, EXIT_FINDINGS};
  while (*words && **words == '-') words += take_setting(&settings, words);
  if (!*words) fail("name a program; --help shows the usage");
  *words = find_executable(*words);
  FILE *log = settings.log_file ? fopen(settings.log_file, "we") : stderr;
  if (!log) fail("cannot write '%s': %s", settings.log_file, g_strerror(errno));
  GError *error = NULL;
  g_autofree char *folder = g_dir_make_tmp("cuemu-XXXXXX", &error);
  if (!folder) fail("%s", error->message);
  g_autofree char *path = g_build_filename(folder, "report.json", NULL);
  int status = run_reporting_to(words, path, log);
  json_t *report = json_load_file(path, 0, NULL);
  g_unlink(path);
  g_rmdir(folder);
  if (!report)
    fail("'%s' left no report (exit status %d); did cuemu-nvcc build it?", *words, status);
  size_t errors = report_count(report, "error");
  json_decref(report);
  if (errors || status != EXIT_CUEMU_FAILURE) summarise(&settings, errors, log);
  if (fflush(log) != 0) fail("cannot write the log: %s", g_strerror(errno));
  return errors ? settings.error_status : status;
}
