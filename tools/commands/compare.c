/* cuemu compare */
#include "base/formats/report_format.h"
#include "base/output.h"
#include "tools/compare/comparison.h"
#include "tools/diff/parameters.h"
#include "tools/record/emulation.h"
#include "tools/record/gpu.h"
#include "tools/recording/fields.h"
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum { INPUT_PATIENCE = 200 /* milliseconds */ };

static const char usage[] =
    "usage: cuemu compare [options] SOURCES [-- ARGUMENTS]\n"
    "       cuemu compare [options] --against=FILE PROGRAM [-- ARGUMENTS]\n"
    "       cuemu compare [options] FILE FILE\n\n"
    "Finds the first launch and element in which the emulator differs from this machine's GPU or\n"
    "from a recording, or in which two recordings differ. Exits with 0 if no difference is found,\n"
    "with 1 if one is, and with 3 if that is undecided.\n\n"
    "  --against=FILE        a recording from 'cuemu record'\n"
    "  --resync              loads the other side's memory after each launch, and judges them all\n"
    "  --ulp=N, --rtol=X, --atol=X\n"
    "                        floats are alike within any of these that are given\n"
    "                        (default: a relative error of 1e-5 for float, 1e-7 for double)\n"
    "  --exact               floats have to be equal\n"
    "  --ignore-lines=REGEX  leaves these lines of the output out\n"
    "  --ignore-buffers=REGEX\n"
    "                        does not judge buffers with these names, such as those of clock()\n";

typedef struct {
  char *against;
  Comparison comparison;
} Choices;

static double parse_bound(const char *name, const char *text) {
  char *end;
  double bound = g_ascii_strtod(text, &end);
  if (*end || !isfinite(bound) || bound < 0)
    fail("%s takes a number from 0 up, not '%s'", name, text);
  return bound;
}

static int take_tolerance(char **words, Tolerance *tolerance) {
  char *value;
  int taken;
  if (strcmp(*words, "--exact") == 0) return tolerance->is_exact = true;
  if ((taken = take_option(words, "--ulp", &value)))
    tolerance->ulp = parse_number("--ulp", value, 0, INT64_MAX);
  else if ((taken = take_option(words, "--rtol", &value)))
    tolerance->rtol = parse_bound("--rtol", value);
  else if ((taken = take_option(words, "--atol", &value)))
    tolerance->atol = parse_bound("--atol", value);
  tolerance->is_given |= taken > 0;
  return taken;
}

static int take_pattern(char **words, const char *name, GRegex **regex) {
  char *pattern;
  GError *error = NULL;
  int taken = take_option(words, name, &pattern);
  if (!taken) return 0;
  g_autofree char *all =
      *regex ? g_strdup_printf("(?:%s)|(?:%s)", g_regex_get_pattern(*regex), pattern) : NULL;
  if (!(*regex = g_regex_new(all ? all : pattern, G_REGEX_RAW, 0, &error)))
    fail("%s: %s", name, error->message);
  return taken;
}

static int take_choice(char **words, void *context) {
  Choices *choices = context;
  if (strcmp(*words, "--resync") == 0) return choices->comparison.resync = true;
  int taken = take_pattern(words, "--ignore-lines", &choices->comparison.ignored_lines);
  if (!taken) taken = take_pattern(words, "--ignore-buffers", &choices->comparison.ignored_buffers);
  if (!taken) taken = take_option(words, "--against", &choices->against);
  return taken ? taken : take_tolerance(words, &choices->comparison.sides.tolerance);
}

/* A recording that has been read once, so that damage is never taken for a difference. */
typedef struct {
  const char *path;
  GHashTable *kernels;
  json_t *own_kernels; /* the records of the kernels that are not from a library, by symbol */
  bool is_emulated;
  uint64_t multiprocessors; /* 0 if it does not say */
} Verified;

static Verified verify(const char *path) {
  Verified verified = {.path = path,
                       .kernels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       .own_kernels = json_object()};
  Recording *recording = recording_open(path, false);
  while (recording_next(recording)) {
    char *name = launch_bare_name(recording);
    json_t *kernel = (json_t *)first_kernel(recording);
    if (kernel && *name && !is_library_launch(recording) &&
        !flag_field(recording->launch, "graph")) {
      const char *space = strrchr(name, ' '); /* A template's name follows its return type. */
      set_field(kernel, "name", json_string_nocheck(space ? space + 1 : name));
      json_object_set_nocheck(verified.own_kernels, text_field(kernel, "symbol"), kernel);
    }
    g_hash_table_add(verified.kernels, name);
  }
  if (recording->problem) fail("'%s' %s", path, recording->problem);
  verified.multiprocessors = number_field(recording->device, "multiprocessors");
  verified.is_emulated = recording_is_emulated(recording);
  recording_free(recording);
  return verified;
}

static char *some_kernels(GHashTable *kernels) {
  GList *names = g_list_sort(g_hash_table_get_keys(kernels), (GCompareFunc)strcmp);
  g_autofree char *first = g_strescape(names->data, NULL);
  char *text = g_strconcat(first, names->next ? " and others" : "", NULL);
  g_list_free(names);
  return text;
}

static void require_same_program(const Verified *theirs, GHashTable *our_kernels) {
  if (!g_hash_table_size(theirs->kernels) || !g_hash_table_size(our_kernels)) return;
  GHashTableIter kernels;
  g_hash_table_iter_init(&kernels, our_kernels);
  for (void *name; g_hash_table_iter_next(&kernels, &name, NULL);)
    if (g_hash_table_contains(theirs->kernels, name)) return;
  fail("'%s' is a recording of another program: it launched %s, and this one launches %s",
       theirs->path, some_kernels(theirs->kernels), some_kernels(our_kernels));
}

/* Compilers disagree on symbols, so a kernel is known by its name and how many parameters it has.
 * The kernels of a shared library are known only if we launched them. */
static bool has_kernel(const Comparison *comparison, const json_t *kernel) {
  const Types *types = comparison->sides.ours->types;
  const char *name = text_field(kernel, "name");
  if (!types_have_kernel(types, name, 0))
    return g_hash_table_contains(comparison->our_kernels, name);
  bool is_template = strchr(text_field(kernel, "kernel"), '<');
  return is_template || types_have_kernel(types, name, parameter_count(kernel));
}

/* Programs often share a name such as 'init', and a difference between them would mislead. */
static void require_their_kernels(const Comparison *comparison, const Verified *theirs) {
  if (!json_array_size(comparison->differences) || !recording_is_emulated(comparison->sides.ours))
    return;
  const char *symbol;
  const json_t *kernel;
  json_object_foreach(theirs->own_kernels, symbol, kernel) {
    if (!has_kernel(comparison, kernel))
      fail("'%s' is a recording of another program: it launched %.200s, which this one does not "
           "have",
           theirs->path, g_strescape(text_field(kernel, "kernel"), NULL));
  }
}

static void compare_files(Comparison *comparison, const Request *request) {
  if (comparison->resync) fail("--resync has to run the program; say --against=FILE PROGRAM");
  for (guint i = 0; i < request->run_options->len; i++) {
    const char *option = request->run_options->pdata[i];
    if (g_str_has_prefix(option, "--") && !g_str_has_prefix(option, "--json"))
      fprintf(stderr, "cuemu: warning: '%s' has no effect on two recordings\n", option);
  }
  Verified theirs = verify(request->program->pdata[0]), ours = verify(request->program->pdata[1]);
  if (theirs.is_emulated && !ours.is_emulated) {
    Verified emulated = theirs;
    theirs = ours;
    ours = emulated;
  }
  require_same_program(&theirs, ours.kernels);
  bool is_mixed = ours.is_emulated != theirs.is_emulated;
  comparison->our_name = is_mixed ? "the emulator" : ours.path;
  comparison->their_name = is_mixed ? "the GPU" : theirs.path;
  comparison->sides.ours = recording_open(ours.path, true);
  comparison->their_path = theirs.path;
  comparison->sides.theirs = recording_open(theirs.path, true);
  compare_launches(comparison);
  compare_endings(comparison);
  require_their_kernels(comparison, &theirs);
}

/* Emulates as many SMs as the recorded GPU had, because many programs size their grids by that
 * number. The user's own options come later, and so override this. */
static void report_as_many_multiprocessors(const Verified *theirs) {
  const char *inherited = g_getenv("CUEMU_OPTIONS");
  g_autofree char *options = g_strdup_printf("--multiprocessors=%" G_GUINT64_FORMAT " %s",
                                             theirs->multiprocessors, inherited ? inherited : "");
  if (theirs->multiprocessors) g_setenv("CUEMU_OPTIONS", options, true);
}

static void compare_program(Comparison *comparison, const Request *request, const char *executable,
                            Verified theirs) {
  comparison->our_name = theirs.is_emulated ? "this run" : "the emulator";
  comparison->their_name = theirs.is_emulated ? "the recording" : "the GPU";
  report_as_many_multiprocessors(&theirs);
  compare_with_run(comparison, executable, request, theirs.path);
  require_same_program(&theirs, comparison->our_kernels);
  require_their_kernels(comparison, &theirs);
}

/* Both sides have to read the same input, so what is waiting in a pipe is saved. Returns where it
 * starts, or -1. */
static off_t make_input_repeatable(void) {
  struct pollfd input = {STDIN_FILENO, POLLIN, 0};
  off_t start = lseek(STDIN_FILENO, 0, SEEK_CUR);
  if (start >= 0 || isatty(STDIN_FILENO) || poll(&input, 1, INPUT_PATIENCE) <= 0) return start;
  int saved = temporary_file();
  char bytes[BUFSIZ];
  for (ssize_t count; (count = read(STDIN_FILENO, bytes, sizeof bytes)) > 0;)
    if (write(saved, bytes, count) != count) fail("cannot save the input: %s", g_strerror(errno));
  dup2(saved, STDIN_FILENO);
  close(saved);
  return lseek(STDIN_FILENO, 0, SEEK_SET);
}

static char *scratch_folder, *scratch_recording;

static void remove_scratch(void) {
  g_unlink(scratch_recording);
  g_rmdir(scratch_folder);
}

/* Only the emulator's output is shown. */
static Verified record_gpu_here(const Request *request) {
  GError *error = NULL;
  require_sources(request, "both sides have to be built; or say --against=FILE");
  if (!(scratch_folder = g_dir_make_tmp("cuemu-XXXXXX", &error))) fail("%s", error->message);
  scratch_recording = g_build_filename(scratch_folder, "gpu.rec", NULL);
  atexit(remove_scratch);
  off_t start = make_input_repeatable();
  int shown = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), hidden = temporary_file();
  dup2(hidden, STDOUT_FILENO);
  record_on_gpu(request, scratch_recording);
  dup2(shown, STDOUT_FILENO);
  close(shown);
  close(hidden);
  if (start >= 0) lseek(STDIN_FILENO, start, SEEK_SET);
  return verify(scratch_recording);
}

static bool may_be_recording(const char *word) {
  return !g_regex_match_simple("^-|\\.(cu|c|cc|cpp|cxx|o|a|so)$", word, G_REGEX_RAW, 0);
}

static void run_comparison(Choices *choices, const Request *request) {
  const GPtrArray *program = request->program;
  if (choices->against) {
    if (program->len == 1 && g_str_has_suffix(program->pdata[0], ".rec"))
      fail("--against takes a program; for two recordings, say 'cuemu compare %s %s'",
           choices->against, (char *)program->pdata[0]);
    Verified theirs = verify(choices->against);
    compare_program(&choices->comparison, request, program_executable(program), theirs);
  } else if (program->len == 2 && may_be_recording(program->pdata[0]) &&
             may_be_recording(program->pdata[1])) {
    compare_files(&choices->comparison, request);
  } else {
    for (guint i = 0; i < program->len; i++)
      if (g_str_has_suffix(program->pdata[i], ".rec"))
        fail("say --against=%s PROGRAM, or name two recordings", (char *)program->pdata[i]);
    Verified theirs = record_gpu_here(request);
    compare_program(&choices->comparison, request, program_executable(program), theirs);
  }
}

static void check_report_path(const char *path, const Choices *choices, const Request *request) {
  if (choices->against) output_check_input(path, choices->against);
  for (guint i = 0; i < request->program->len; i++)
    output_check_input(path, request->program->pdata[i]);
  if (!report_can_be_saved(path))
    fail("cannot write the report to '%s': %s", path, g_strerror(errno));
}

COMMAND(compare, "finds the first launch and element that differ from a GPU") {
  Choices choices = {0};
  Request request = parse_request(words, usage, take_choice, &choices);
  Comparison *comparison = &choices.comparison;
  Tolerance *tolerance = &comparison->sides.tolerance;
  const char *json = request.options.json;
  if (tolerance->is_exact && tolerance->is_given)
    fail("--exact cannot go with --ulp, --rtol or --atol");
  tolerance->is_given |= tolerance->is_exact;
  if (json) check_report_path(json, &choices, &request);
  run_comparison(&choices, &request);
  if (comparison->sides.theirs->problem || comparison->sides.ours->problem)
    fail("a recording changed while it was being read");
  json_t *verdict = verdict_json(comparison);
  verdict_print(verdict, stderr);
  if (json && !report_save(verdict, json))
    fail("cannot write the report to '%s': %s", json, g_strerror(errno));
  return verdict_status(verdict);
}
