/* cuemu merge */
#include "base/formats/report_format.h"
#include "base/output.h"
#include "tools/common/outcomes.h"
#include "tools/common/tool.h"
#include "tools/grade/grade.h"
#include <string.h>

static const char usage[] =
    "usage: cuemu merge [--json=FILE] [--sarif=FILE] REPORT.json...\n"
    "       cuemu merge -o FOLDER FOLDER...\n\n"
    "Joins the reports of 'cuemu explore --shard' or of any runs, or the folders of\n"
    "'cuemu grade --shard'. For reports, -o FILE is the same as --json=FILE.\n";

static json_t *load_report(const char *path) {
  json_error_t error;
  json_t *report = json_load_file(path, JSON_ALLOW_NUL, &error);
  if (!report) fail("cannot read the report '%s': %s", path, error.text);
  if (report_number(report, "format") > REPORT_FORMAT)
    fail("'%s' was written by a newer cuemu", path);
  if (!json_is_array(json_object_get(report, "findings")))
    fail("'%s' is not a report of cuemu", path);
  return report;
}

static json_int_t shard_part(const json_t *report, size_t part) {
  return json_integer_value(json_array_get(json_object_get(report, "shard"), part));
}

static void check_same_exploration(json_t *whole, const json_t *report, const char *path) {
  static const char *const keys[] = {"program", "first_seed", "seed_count"};
  for (size_t i = 0; i < COUNT_OF(keys); i++) {
    json_t *value = json_object_get(report, keys[i]);
    if (!json_object_get(whole, keys[i])) json_object_set(whole, keys[i], value);
    if (!json_equal(json_object_get(whole, keys[i]), value))
      fail("'%s' is from another exploration: its %s differs", path, keys[i]);
  }
}

static void check_output(const GPtrArray *paths, const char *output) {
  if (!output) return;
  for (guint i = 0; i < paths->len; i++) output_check_input(output, paths->pdata[i]);
  report_check_path(output);
}

static int merge_reports(const GPtrArray *paths, const Options *options) {
  check_output(paths, options->json);
  check_output(paths, options->sarif);
  json_t *whole = outcomes_new();
  g_autoptr(GHashTable) shards = g_hash_table_new(NULL, NULL);
  json_int_t shard_count = 0;
  for (guint i = 0; i < paths->len; i++) {
    const char *path = paths->pdata[i];
    json_t *report = load_report(path);
    if (shard_part(report, 1)) {
      check_same_exploration(whole, report, path);
      if (shard_count && shard_count != shard_part(report, 1))
        fail("'%s' is one of %lld shards, and the others of %lld", path, shard_part(report, 1),
             shard_count);
      shard_count = shard_part(report, 1);
      if (!g_hash_table_add(shards, GSIZE_TO_POINTER(shard_part(report, 0))))
        fail("'%s' is a shard that was given already", path);
    }
    outcomes_join(whole, report);
    json_decref(report);
  }
  for (json_int_t shard = 1; shard <= shard_count; shard++)
    if (!g_hash_table_contains(shards, GSIZE_TO_POINTER(shard % shard_count)))
      fail("shard %lld/%lld is missing", shard, shard_count);
  if (shard_count) json_object_set_new(whole, "shard", json_pack("[ii]", 0, 1));
  return outcomes_conclude(whole, options);
}

COMMAND(merge, "joins the results of shards") {
  g_autoptr(GPtrArray) paths = g_ptr_array_new();
  Options options = DEFAULT_OPTIONS;
  char *output = NULL;
  for (int taken; *words; words += taken ? taken : 1) {
    if (strcmp(*words, "--help") == 0) return fputs(usage, stdout) == EOF;
    taken = take_option(words, "-o", &output) + take_option(words, "--json", &options.json) +
            take_option(words, "--sarif", &options.sarif);
    if (!taken && **words == '-') fail("unknown option '%s'", *words);
    if (!taken) g_ptr_array_add(paths, *words);
  }
  if (!paths->len) fail("name the shards to join; --help shows the usage");
  if (!g_file_test(paths->pdata[0], G_FILE_TEST_IS_DIR)) {
    if (output) options.json = output;
    return merge_reports(paths, &options);
  }
  if (!output && paths->len > 1) fail("name a folder for the joined grades with -o");
  gradebook_merge(paths, output ? output : paths->pdata[0]);
  return 0;
}
