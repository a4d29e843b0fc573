/* Reading an assignment file. A key that is not known is an error, since a misspelt one would
 * silently change everybody's grade. */
#include "base/text.h"
#include "tools/common/tool.h"
#include "tools/grade/keys.h"
#include "tools/recording/recording.h"
#include <errno.h>
#include <math.h>
#include <string.h>

#define TEST_PREFIX "test "

static const char *const main_keys[] = {"format", "sources", "flags",        "provided",
                                        "build",  "program", "nvcc_refuses", NULL};
/* In [assignment] these are the default of every test. */
static const char *const test_keys[] = {
    "arguments", "input",          "points",      "seeds",     "seconds",
    "memory_mb", "output_kb",      "other_lines", "tolerance", "absolute_tolerance",
    "kernels",   "partial_credit", NULL};
/* So are these. Left empty, one would switch its check off, and every student would pass it. */
static const char *const checking_keys[] = {"expected",           "pattern",
                                            "recording",          "verify_seconds",
                                            "max_bank_conflicts", "max_sectors_per_request",
                                            "max_global_sectors", "max_modelled_microseconds",
                                            "min_shared_percent", NULL};

/* A damaged recording is refused now, or it would fail every student. */
static void check_recording(const char *path) {
  FILE *file = fopen(path, "rbe");
  if (!file) fail("cannot read '%s': %s", path, g_strerror(errno));
  Recording *recording = recording_of_file(file, false);
  while (recording_next(recording)) continue;
  if (recording->problem) fail("'%s' %s", path, recording->problem);
  recording_free(recording);
}

static char *expected_text(const Reader *reader, const char *group) {
  g_autofree char *path = file_at(reader, group, "expected");
  if (!path) return NULL;
  g_autofree char *text = text_read(path, NULL);
  if (!text) fail("cannot read '%s': %s", path, g_strerror(errno));
  char *plain = plain_output(text);
  if (!*plain) fail("%s: the 'expected' file of [%s] is empty: '%s'", reader->path, group, path);
  return plain;
}

static GRegex *pattern_at(const Reader *reader, const char *group) {
  g_autofree char *text = text_at(reader, group, "pattern");
  GError *error = NULL;
  GRegex *pattern = text ? g_regex_new(text, G_REGEX_MULTILINE, 0, &error) : NULL;
  if (error) fail("%s: 'pattern' in [%s]: %s", reader->path, group, error->message);
  return pattern;
}

/* A key that would do nothing is a mistake. A default is not, since another test may use it. */
static void refuse_idle_key(const Reader *reader, const char *group, const char *key,
                            const char *needed) {
  if (g_key_file_has_key(reader->keys, group, key, NULL))
    fail("%s: '%s' in [%s] does nothing without %s", reader->path, key, group, needed);
}

static ExpectedOutput read_expected(const Reader *reader, const char *group) {
  static const char *const refinements[] = {"tolerance", "absolute_tolerance", "other_lines"};
  double relative = amount_at(reader, group, "tolerance", -1),
         absolute = amount_at(reader, group, "absolute_tolerance", -1);
  ExpectedOutput rules = {expected_text(reader, group),
                          pattern_at(reader, group),
                          MAX(0, relative),
                          MAX(0, absolute),
                          relative >= 0 || absolute >= 0,
                          choice_at(reader, group, "other_lines", "fail", "ignore")};
  for (size_t i = 0; !rules.text && i < COUNT_OF(refinements); i++)
    refuse_idle_key(reader, group, refinements[i], "'expected'");
  return rules;
}

static Budgets read_budgets(const Reader *reader, const char *group) {
  Budgets budgets = {words_at(reader, group, "kernels", NULL),
                     amount_at(reader, group, "max_bank_conflicts", INFINITY),
                     amount_at(reader, group, "max_sectors_per_request", INFINITY),
                     amount_at(reader, group, "max_global_sectors", INFINITY),
                     amount_at(reader, group, "max_modelled_microseconds", INFINITY),
                     amount_at(reader, group, "min_shared_percent", 0)};
  if (budgets.sectors_per_request < 1)
    fail("%s: 'max_sectors_per_request' in [%s] has to be at least 1", reader->path, group);
  if (budgets.least_shared_percent > 100)
    fail("%s: 'min_shared_percent' in [%s] can be at most 100", reader->path, group);
  if (!budgets_need_banks(&budgets) && !budgets_need_counters(&budgets))
    refuse_idle_key(reader, group, "kernels", "a 'max_' or 'min_' key");
  return budgets;
}

static void read_credit(const Reader *reader, const char *group, Credit *credit) {
  g_auto(GStrv) entries = words_at(reader, group, "partial_credit", NULL);
  for (char **entry = entries; *entry; entry++) {
    if (!g_regex_match_simple("^[^=]+=(100|\\d\\d?(\\.\\d+)?)%$", *entry, G_REGEX_RAW, 0))
      fail("%s: 'partial_credit' in [%s] takes entries such as shared-race=50%%, not '%s'",
           reader->path, group, *entry);
    int length = (int)strcspn(*entry, "=");
    FindingKind kind = kind_from_tag(*entry, length);
    if (kind == KIND_COUNT)
      fail("%s: 'partial_credit' in [%s]: '%.*s' is no kind of finding; 'cuemu explain' lists them",
           reader->path, group, length, *entry);
    if (credit[kind].is_named)
      fail("%s: 'partial_credit' in [%s] has '%s' twice", reader->path, group, kind_tag(kind));
    credit[kind] = (Credit){true, g_ascii_strtod(*entry + length + 1, NULL) / 100};
  }
}

static Test *read_test(const Reader *reader, const char *group, const char *name) {
  Test *test = g_new(Test, 1);
  /* The files join the fingerprint in this order, which grades that are already stored rely on. */
  *test = (Test){.expected = read_expected(reader, group)};
  test->input = file_at(reader, group, "input");
  test->recording = file_at(reader, group, "recording");
  test->name = g_strstrip(g_strdup(name));
  test->arguments = words_at(reader, group, "arguments", NULL);
  test->budgets = read_budgets(reader, group);
  test->points = amount_at(reader, group, "points", 1);
  test->seeds = number_at(reader, group, "seeds", 0, 3);
  test->verify_seconds = number_at(reader, group, "verify_seconds", 0, 0);
  test->limits = (Limits){.seconds = number_at(reader, group, "seconds", 1, 20),
                          .memory_bytes = number_at(reader, group, "memory_mb", 1, 2048) << 20,
                          .output_bytes = number_at(reader, group, "output_kb", 1, 1024) << 10};
  read_credit(reader, group, test->credit);
  if (test->recording) check_recording(test->recording);
  return test;
}

static void check_keys(const Reader *reader, const char *group) {
  bool is_main = strcmp(group, MAIN_GROUP) == 0;
  if (!is_main && !g_str_has_prefix(group, TEST_PREFIX))
    fail("%s: [%s] is neither [" MAIN_GROUP "] nor [" TEST_PREFIX "NAME]", reader->path, group);
  g_auto(GStrv) keys = g_key_file_get_keys(reader->keys, group, NULL, NULL);
  for (char **key = keys; *key; key++) {
    if (!g_strv_contains(test_keys, *key) && !g_strv_contains(checking_keys, *key) &&
        !(is_main && g_strv_contains(main_keys, *key)))
      fail("%s: [%s] has no key called '%s'", reader->path, group, *key);
    if (g_strv_contains((const char *const *)key + 1, *key))
      fail("%s: [%s] has '%s' twice", reader->path, group, *key);
    g_autofree char *value = text_at(reader, group, *key);
    if (!value && g_strv_contains(checking_keys, *key))
      fail("%s: '%s' in [%s] is empty; give it a value, or remove the line", reader->path, *key,
           group);
  }
}

/* GKeyFile would join two sections of one name, and so lose a test. */
static void check_sections_differ(const char *path, const char *text) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  for (char **line = lines; *line; line++) {
    if (*g_strstrip(*line) != '[') continue;
    g_auto(GStrv) words = g_regex_split_simple("[][\\s]+", *line, G_REGEX_RAW, 0);
    if (!g_hash_table_add(seen, g_strjoinv(" ", words)))
      fail("%s:%d: the section %s appears twice", path, (int)(line - lines) + 1, *line);
  }
}

Assignment assignment_load(const char *path) {
  g_autofree char *text = text_read_plain(path), *parent = g_path_get_dirname(path);
  if (!text) fail("cannot read the assignment '%s': %s", path, g_strerror(errno));
  g_autoptr(GKeyFile) keys = g_key_file_new();
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
  Reader reader = {path, g_canonicalize_filename(parent, NULL), keys, sum};
  GError *error = NULL;
  if (!g_key_file_load_from_data(keys, text, strlen(text), G_KEY_FILE_NONE, &error))
    fail("%s: %s", path, error->message);
  if (!g_key_file_has_group(keys, MAIN_GROUP))
    fail("%s: there is no [" MAIN_GROUP "] section", path);
  if (number_at(&reader, MAIN_GROUP, "format", 1, 1) > ASSIGNMENT_FORMAT)
    fail("%s is for a newer cuemu", path);
  check_sections_differ(path, text);
  g_checksum_update(sum, (const guchar *)text, -1);

  Assignment assignment = {words_at(&reader, MAIN_GROUP, "sources", "*.cu"),
                           words_at(&reader, MAIN_GROUP, "flags", NULL),
                           words_at(&reader, MAIN_GROUP, "provided", NULL),
                           text_at(&reader, MAIN_GROUP, "build"),
                           text_at(&reader, MAIN_GROUP, "program"),
                           g_ptr_array_new(),
                           NULL,
                           choice_at(&reader, MAIN_GROUP, "nvcc_refuses", "warn", "fail")};
  if (assignment.build && !assignment.program)
    fail("%s: with 'build', 'program' has to name what it makes", path);
  if (!assignment.program) assignment.program = "program";
  for (char **name = assignment.provided; *name; name++) *name = existing_file(&reader, *name);
  g_auto(GStrv) groups = g_key_file_get_groups(keys, NULL);
  for (char **group = groups; *group; group++) {
    check_keys(&reader, *group);
    if (g_str_has_prefix(*group, TEST_PREFIX))
      g_ptr_array_add(assignment.tests, read_test(&reader, *group, *group + strlen(TEST_PREFIX)));
  }
  if (!assignment.tests->len)
    g_ptr_array_add(assignment.tests, read_test(&reader, MAIN_GROUP, "run"));
  assignment.fingerprint = g_strdup(g_checksum_get_string(sum));
  return assignment;
}
