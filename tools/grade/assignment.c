/* Reading an assignment file. A key that is not known is an error, since a misspelt one would
 * silently change everybody's grade. */
#include "emu/text.h"
#include "tools/compare/recording.h"
#include "tools/grade/grade.h"
#include "tools/tool.h"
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

static const char *const main_keys[] = {"format", "sources", "flags", "provided",
                                        "build",  "program", NULL};
/* In [assignment] these are the default of every test. */
static const char *const test_keys[] = {
    "arguments", "input",     "expected",           "recording",
    "points",    "seeds",     "max_bank_conflicts", "max_sectors_per_request",
    "seconds",   "memory_mb", "output_kb",          NULL};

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
  return name ? existing_file(reader, name) : NULL;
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

/* A damaged one would otherwise fail every student. */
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
                 .max_bank_conflicts = number_at(reader, group, "max_bank_conflicts", 0, NO_LIMIT),
                 .max_sectors_per_request =
                     number_at(reader, group, "max_sectors_per_request", 1, NO_LIMIT),
                 .limits = {number_at(reader, group, "seconds", 1, 20),
                            number_at(reader, group, "memory_mb", 1, 2048) << 20,
                            number_at(reader, group, "output_kb", 1, 1024) << 10}};
  if (expected && !test->expected) fail("cannot read '%s': %s", expected, g_strerror(errno));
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
  g_checksum_update(sum, (const guchar *)text, -1);

  Assignment assignment = {words_at(&reader, MAIN_GROUP, "sources", "*.cu"),
                           words_at(&reader, MAIN_GROUP, "flags", NULL),
                           words_at(&reader, MAIN_GROUP, "provided", NULL),
                           text_at(&reader, MAIN_GROUP, "build"),
                           text_at(&reader, MAIN_GROUP, "program"),
                           g_ptr_array_new(),
                           NULL};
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
