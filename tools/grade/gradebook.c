/* The output folder of grading. Its roster names the assignment and every student, and is the same
 * in every shard, so that a merge can tell which results are missing. */
#include "tools/common/tool.h"
#include "tools/grade/grade.h"
#include <string.h>

#define ROSTER "roster.json"

char *result_path(const char *output, const char *name) {
  return g_strdup_printf("%s/results/%s.json", output, name);
}

static void save_json_in(const char *folder, const char *name, json_t *json) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  folder_make(folder);
  file_save_json(path, json);
  json_decref(json);
}

static void save_text_in(const char *folder, const char *name, char *text) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  folder_make(folder);
  file_save(path, text);
  g_free(text);
}

/* Refuses to overwrite a roster or a table of grades that is the teacher's own. */
static void check_output(const char *output) {
  g_autofree char *roster_path = g_build_filename(output, ROSTER, NULL);
  json_t *roster = json_load_file(roster_path, 0, NULL);
  bool is_ours = json_object_get(roster, "format") && json_object_get(roster, "assignment");
  json_decref(roster);
  static const char *const names[] = {ROSTER, "grades.csv", "junit.xml", "findings.sarif"};
  for (size_t i = 0; !is_ours && i < COUNT_OF(names); i++) {
    g_autofree char *path = g_build_filename(output, names[i], NULL);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
      fail("the results would overwrite '%s'; name another folder with -o", path);
  }
}

void gradebook_begin(const char *output, const Assignment *assignment,
                     const GPtrArray *submissions) {
  check_output(output);
  json_t *names = json_array();
  for (guint i = 0; i < submissions->len; i++)
    json_array_append_new(names, json_string(((const Submission *)submissions->pdata[i])->name));
  save_json_in(output, ROSTER,
               json_pack("{si ss so}", "format", RESULT_FORMAT, "assignment",
                         assignment->fingerprint, "students", names));
}

void gradebook_add(const char *output, const json_t *result) {
  const char *name = report_string(result, "name");
  g_autofree char *feedback = g_build_filename(output, "feedback", NULL),
                  *text_name = g_strconcat(name, ".txt", NULL);
  g_autofree char *gradescope = g_build_filename(output, "gradescope", name, NULL);
  g_autofree char *results = g_build_filename(output, "results", NULL),
                  *json_name = g_strconcat(name, ".json", NULL);
  save_text_in(feedback, text_name, as_feedback(result));
  save_json_in(gradescope, "results.json", as_gradescope(result));
  save_json_in(results, json_name,
               json_incref((json_t *)result)); /* last, since it marks the student as done */
}

static json_t *load_roster(const char *folder) {
  g_autofree char *path = g_build_filename(folder, ROSTER, NULL);
  json_error_t error;
  json_t *roster = json_load_file(path, 0, &error);
  if (!roster) fail("'%s' is not a folder that 'cuemu grade' wrote: %s", folder, error.text);
  if (report_number(roster, "format") > RESULT_FORMAT)
    fail("'%s' was written by a newer cuemu", folder);
  return roster;
}

static json_t *find_result(const GPtrArray *folders, const json_t *roster, const char *name) {
  if (!name || !*name || *name == '.' || strchr(name, '/'))
    fail("the roster in '%s' is damaged", (char *)folders->pdata[0]);
  for (guint i = 0; i < folders->len; i++) {
    g_autofree char *path = result_path(folders->pdata[i], name);
    json_t *result = json_load_file(path, 0, NULL);
    if (strcmp(report_string(result, "assignment"), report_string(roster, "assignment")) == 0 &&
        strcmp(report_string(result, "name"), name) == 0)
      return result;
    json_decref(result);
  }
  fail("'%s' has not been graded yet; run the shard that is missing, and merge again", name);
}

void gradebook_merge(const GPtrArray *folders, const char *output) {
  json_t *roster = load_roster(folders->pdata[0]), *results = json_array();
  check_output(output);
  for (guint i = 1; i < folders->len; i++) {
    json_t *other = load_roster(folders->pdata[i]);
    if (!json_equal(roster, other))
      fail("'%s' and '%s' differ in their assignment or their students", (char *)folders->pdata[0],
           (char *)folders->pdata[i]);
    json_decref(other);
  }
  EACH_JSON(name, json_object_get(roster, "students"))
  json_array_append_new(results, find_result(folders, roster, json_string_value(name)));
  size_t perfect = 0;
  EACH_JSON(result, results) {
    gradebook_add(output, result);
    perfect += json_equal(json_object_get(result, "score"), json_object_get(result, "max_score"));
  }
  save_json_in(output, ROSTER, roster);
  save_text_in(output, "grades.csv", as_csv(results));
  save_text_in(output, "junit.xml", as_junit(results));
  save_json_in(output, "findings.sarif", as_class_sarif(results));
  fprintf(stderr, "cuemu: %zu of %zu submissions have full marks; see %s/grades.csv\n", perfect,
          json_array_size(results), output);
  json_decref(results);
}
