/* Reading an assignment file. A key that is not known is an error, since a misspelt one would
 * silently change everybody's grade. */
#include "base/text.h"
#include "tools/common/tool.h"
#include "tools/grade/grade.h"
#include "tools/recording/recording.h"
#include <errno.h>
#include <math.h>
#include <string.h>

#define MAIN_GROUP "assignment"
#define TEST_PREFIX "test "

typedef struct {
  const char *path, *folder;
  GKeyFile *keys;
  GChecksum *sum;
} Reader;

static const char *const main_keys[] = {"format", "sources", "flags",        "provided",
                                        "build",  "program", "nvcc_refuses", NULL};
/* In [assignment] these are the default of every test. */
static const char *const test_keys[] = {
    "arguments", "input",     "expected",           "recording",
    "points",    "seeds",     "max_bank_conflicts", "max_sectors_per_request",
    "seconds",   "memory_mb", "output_kb",          "verify_seconds",
    NULL};

/* Left empty, one of these would switch its check off, and every student would pass it. */
static const char *const checking_keys[] = {"expected",           "recording",
                                            "max_bank_conflicts", "max_sectors_per_request",
                                            "verify_seconds",     NULL};

static char *text_at(const Reader *reader, const char *group, const char *key) {
  char *text = g_key_file_get_value(reader->keys, group, key, NULL);
  if (!text) text = g_key_file_get_value(reader->keys, MAIN_GROUP, key, NULL);
  if (text && !*g_strstrip(text)) g_clear_pointer(&text, g_free);
  return text;
}

static uint64_t number_at(const Reader *reader, const char *group, const char *key, uint64_t least,
                          uint64_t otherwise) {
  g_autofree char *text = text_at(reader, group, key),
                  *where = g_strdup_printf("%s: '%s' in [%s]", reader->path, key, group);
  return text ? parse_number(where, text, least, INT32_MAX) : otherwise;
}

static char **words_at(const Reader *reader, const char *group, const char *key,
                       const char *otherwise) {
  g_autofree char *text = text_at(reader, group, key);
  char **words;
  GError *error = NULL;
  if (!text && !otherwise) return g_new0(char *, 1);
  if (!g_shell_parse_argv(text ? text : otherwise, NULL, &words, &error))
    fail("%s: '%s' in [%s]: %s", reader->path, key, group, error->message);
  return words;
}

static char *existing_file(const Reader *reader, const char *name) {
  char *path = g_canonicalize_filename(name, reader->folder);
  if (!g_file_test(path, G_FILE_TEST_EXISTS))
    fail("%s: there is no '%s' beside it", reader->path, name);
  fingerprint_add(reader->sum, path);
  return path;
}

static char *file_at(const Reader *reader, const char *group, const char *key) {
  g_autofree char *name = text_at(reader, group, key);
  char *path = name ? existing_file(reader, name) : NULL;
  if (path && g_file_test(path, G_FILE_TEST_IS_DIR))
    fail("%s: '%s' in [%s] takes a file, and '%s' is a folder", reader->path, key, group, name);
  return path;
}

static double points_at(const Reader *reader, const char *group) {
  g_autofree char *text = text_at(reader, group, "points");
  if (!text) return 1;
  char *end;
  double points = g_ascii_strtod(text, &end);
  if (*end || !isfinite(points) || points < 0)
    fail("%s: 'points' in [%s] takes a number such as 2 or 0.5, not '%s'", reader->path, group,
         text);
  return points;
}

/* A damaged recording is refused now, or it would fail every student. */
static void check_recording(const char *path) {
  FILE *file = fopen(path, "rbe");
  if (!file) fail("cannot read '%s': %s", path, g_strerror(errno));
  Recording *recording = recording_of_file(file, false);
  while (recording_next(recording)) continue;
  if (recording->problem) fail("'%s' %s", path, recording->problem);
  recording_free(recording);
}

static Test *read_test(const Reader *reader, const char *group, const char *name) {
  g_autofree char *expected = file_at(reader, group, "expected");
  Test *test = g_new(Test, 1);
  *test = (Test){.name = g_strstrip(g_strdup(name)),
                 .arguments = words_at(reader, group, "arguments", NULL),
                 .input = file_at(reader, group, "input"),
                 .recording = file_at(reader, group, "recording"),
                 .expected = expected ? text_read(expected, NULL) : NULL,
                 .points = points_at(reader, group),
                 .seeds = number_at(reader, group, "seeds", 0, 3),
                 .verify_seconds = number_at(reader, group, "verify_seconds", 0, 0),
                 .max_bank_conflicts = number_at(reader, group, "max_bank_conflicts", 0, NO_LIMIT),
                 .max_sectors_per_request =
                     number_at(reader, group, "max_sectors_per_request", 1, NO_LIMIT),
                 .limits = {.seconds = number_at(reader, group, "seconds", 1, 20),
                            .memory_bytes = number_at(reader, group, "memory_mb", 1, 2048) << 20,
                            .output_bytes = number_at(reader, group, "output_kb", 1, 1024) << 10}};
  if (expected && !test->expected) fail("cannot read '%s': %s", expected, g_strerror(errno));
  if (expected && !test->expected[strspn(test->expected, " \t\r\n")])
    fail("%s: the 'expected' file of [%s] is empty: '%s'", reader->path, group, expected);
  if (test->recording) check_recording(test->recording);
  return test;
}

static void check_keys(const Reader *reader, const char *group) {
  bool is_main = strcmp(group, MAIN_GROUP) == 0;
  if (!is_main && !g_str_has_prefix(group, TEST_PREFIX))
    fail("%s: [%s] is neither [" MAIN_GROUP "] nor [" TEST_PREFIX "NAME]", reader->path, group);
  g_auto(GStrv) keys = g_key_file_get_keys(reader->keys, group, NULL, NULL);
  for (char **key = keys; *key; key++) {
    if (!g_strv_contains(test_keys, *key) && !(is_main && g_strv_contains(main_keys, *key)))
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

static bool fails_what_nvcc_refuses(const Reader *reader) {
  g_autofree char *text = text_at(reader, MAIN_GROUP, "nvcc_refuses");
  if (text && strcmp(text, "fail") != 0 && strcmp(text, "warn") != 0)
    fail("%s: 'nvcc_refuses' takes 'warn' or 'fail', not '%s'", reader->path, text);
  return text && strcmp(text, "fail") == 0;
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
                           fails_what_nvcc_refuses(&reader)};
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
