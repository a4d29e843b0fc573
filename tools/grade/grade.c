/* cuemu grade */
#include "tools/grade/grade.h"
#include "tools/common/tool.h"
#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>

static const char usage[] =
    "usage: cuemu grade [options] ASSIGNMENT SUBMISSIONS\n\n"
    "Builds and checks each folder or .cu file in SUBMISSIONS. Run it again to resume.\n"
    "The limits keep accidents contained; this is no security sandbox.\n\n"
    "  -o FOLDER     where the results go (default: grades)\n"
    "  --jobs=N      submissions at a time (default: all cores)\n"
    "  --shard=I/N   grades every Nth submission; 'cuemu merge' joins the shards\n";

typedef struct {
  Assignment assignment;
  GPtrArray *submissions;
  Shard shard;
  char *output;
  atomic_uint ungraded; /* because the machine failed */
} Class;

static char *fingerprint_of(const Submission *submission) {
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
  g_checksum_update(sum, (const guchar *)CUEMU_VERSION, -1);
  fingerprint_add(sum, submission->path);
  return g_strdup(g_checksum_get_string(sum));
}

/* NULL if the machine failed. */
static json_t *grade_anew(Class *class, const Submission *submission, const char *fingerprint) {
  g_autofree char *obstacle = NULL;
  json_t *result = judge_submission(&class->assignment, submission, &obstacle);
  if (!result) {
    fprintf(stderr, "cuemu: error: '%s' gets no mark, because %s\n", submission->path, obstacle);
    class->ungraded++;
    return NULL;
  }
  json_t *folder = g_file_test(submission->path, G_FILE_TEST_IS_DIR)
                       ? json_sprintf("%s/", submission->name)
                       : json_string("");
  json_object_update_new(result, json_pack("{si ss ss so}", "format", RESULT_FORMAT, "assignment",
                                           class->assignment.fingerprint, "submission", fingerprint,
                                           "folder", folder));
  gradebook_add(class->output, result);
  return result;
}

static void print_score(const json_t *result, bool is_old) {
  g_autofree char *name = g_strdelimit(g_strdup(report_string(result, "name")), "\033\r\n", '?');
  bool needs_person = false;
  EACH_JSON(test, json_object_get(result, "tests"))
  needs_person |= strcmp(report_string(test, "verdict"), NOT_JUDGED) == 0;
  fprintf(stderr, "%s: %g of %g%s%s\n", name, json_number_value(json_object_get(result, "score")),
          json_number_value(json_object_get(result, "max_score")), is_old ? " (graded before)" : "",
          needs_person ? "; a test could not be judged, so read the feedback and mark it yourself"
                       : "");
}

static void grade_one(uint64_t index, void *context) {
  Class *class = context;
  const Submission *submission = class->submissions->pdata[index];
  if (!shard_has(class->shard, index) || class->ungraded) return;
  g_autofree char *path = result_path(class->output, submission->name),
                  *fingerprint = fingerprint_of(submission);
  json_t *result = json_load_file(path, 0, NULL);
  bool is_done = strcmp(report_string(result, "assignment"), class->assignment.fingerprint) == 0 &&
                 strcmp(report_string(result, "submission"), fingerprint) == 0;
  if (!is_done) {
    json_decref(result);
    g_unlink(path); /* If grading fails, a merge must not find an earlier version's grade. */
    result = grade_anew(class, submission, fingerprint);
  }
  if (result) print_score(result, is_done);
  json_decref(result);
}

/* With a handler, a write beyond 'ulimit -f' fails with a message instead of ending the process. */
static void survive(int signal) { (void)signal; }

static void check_output_is_apart(const char *output, const char *submissions) {
  g_autofree char *inner = g_canonicalize_filename(output, NULL),
                  *outer = g_canonicalize_filename(submissions, NULL);
  if (g_str_has_prefix(inner, outer) && (inner[strlen(outer)] == '/' || !inner[strlen(outer)]))
    fail("the results would land among the submissions, in '%s'; name another folder with -o",
         output);
}

COMMAND(grade, "checks a class's submissions") {
  Class class = {.shard = WHOLE, .output = "grades"};
  g_autoptr(GPtrArray) paths = g_ptr_array_new();
  unsigned jobs = 0;
  char *value;
  for (int taken; *words; words += taken ? taken : 1) {
    if (strcmp(*words, "--help") == 0) return fputs(usage, stdout) == EOF;
    if ((taken = take_option(words, "-o", &value)))
      class.output = value;
    else if ((taken = take_option(words, "--jobs", &value)))
      jobs = parse_number("--jobs", value, 1, MAX_JOBS);
    else if ((taken = take_option(words, "--shard", &value)))
      class.shard = parse_shard(value);
    else if (**words == '-')
      fail("unknown option '%s'", *words);
    else
      g_ptr_array_add(paths, *words);
  }
  if (paths->len != 2)
    fail("grade takes an assignment file and a folder of submissions; --help shows the usage");
  bool folder_first = g_file_test(paths->pdata[0], G_FILE_TEST_IS_DIR);
  class.assignment = assignment_load(paths->pdata[folder_first]);
  class.submissions = submissions_find(paths->pdata[!folder_first]);
  check_output_is_apart(class.output, paths->pdata[!folder_first]);
  sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = survive}, NULL);
  gradebook_begin(class.output, &class.assignment, class.submissions);
  in_parallel(class.submissions->len, jobs, grade_one, &class);
  if (class.ungraded)
    fail("grading has stopped; remove the cause, and run the same command again to resume");
  g_autoptr(GPtrArray) folders = g_ptr_array_new();
  g_ptr_array_add(folders, class.output);
  if (class.shard.count == 1) gradebook_merge(folders, class.output);
  return 0;
}
