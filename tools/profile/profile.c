#include "tools/profile/profile.h"
#include "tools/common/tool.h"
#include "tools/profile/table.h"
#include "tools/stand_in/target.h"
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

Supervised profile_run(char **command) {
  g_autoptr(GPtrArray) options = g_ptr_array_new();
  g_ptr_array_add(options, "--gpu-time");
  g_ptr_array_add(options, "--timeline");
  /* This many take several seconds to check. */
  if (!options_in_effect(options).defer_after) g_ptr_array_add(options, "--defer-after=67108864");
  g_autofree char **words = g_memdup2(command, (g_strv_length(command) + 1) * sizeof *command);
  *words = target_executable(*words);
  Supervised run = supervise(words, options, (Journal){.must_check = true}, stderr);
  if (!run.report)
    fail("'%s' left no report (exit status %d); did cuemu-nvcc build it?", *command, run.status);
  return run;
}

void profile_label_events(const json_t *report, const char *prefix) {
  bool has_timed = false;
  EACH_JSON(timeline, json_object_get(report, "timelines")) {
    EACH_JSON(call, json_object_get(timeline, "calls"))
    has_timed |= strstr(report_string(call, "name"), "EventElapsedTime") != NULL;
  }
  if (has_timed)
    fprintf(stderr, "%s The program's events gave it modelled times for the device's work.\n",
            prefix);
}

int profile_status(const Supervised *run) {
  if (run->has_failed) return EXIT_CUEMU_FAILURE;
  return report_count(run->report, "error") ? EXIT_FINDINGS : run->status;
}

static char *call_key(const json_t *owner, const json_t *work) {
  return g_strdup_printf("%lld %lld", report_number(owner, "process"),
                         report_number(work, "correlation"));
}

json_t *profile_calls(const json_t *report) {
  json_t *calls = json_object();
  EACH_JSON(timeline, json_object_get(report, "timelines")) {
    EACH_JSON(call, json_object_get(timeline, "calls")) {
      g_autofree char *key = call_key(timeline, call);
      json_object_set(calls, key, call);
    }
  }
  return calls;
}

void profile_add_call(json_t *work, const json_t *calls) {
  static const char *const members[] = {"device", "profiling", "pushed", "started"};
  g_autofree char *key = call_key(work, work);
  for (size_t i = 0; i < COUNT_OF(members); i++)
    json_object_set(work, members[i], json_object_get(json_object_get(calls, key), members[i]));
}

static json_t *executable_of(const json_t *report, const json_t *launch) {
  EACH_JSON(timeline, json_object_get(report, "timelines")) {
    if (report_number(timeline, "process") == report_number(launch, "process"))
      return json_object_get(timeline, "executable");
  }
  return NULL;
}

json_t *profile_launches(const json_t *report, const char *timing) {
  json_t *launches = json_array(), *calls = profile_calls(report);
  EACH_JSON(entry, json_object_get(report, "launches")) {
    json_t *launch = json_copy(entry);
    json_object_update(launch, json_object_get(entry, "profile"));
    json_object_del(launch, "profile");
    profile_add_call(launch, calls);
    json_object_set(launch, "executable", executable_of(report, entry));
    json_object_set(launch, "model", json_object_get(report, "model"));
    json_object_set(launch, "timing", json_object_get(launch, timing));
    json_array_append_new(launches, launch);
  }
  json_decref(calls);
  return launches;
}

double figure(const json_t *object, const char *path) {
  for (size_t length; *path; path += length + (path[length] == '.')) {
    length = strcspn(path, ".");
    object = json_is_array(object) ? json_array_get(object, strtoul(path, NULL, 10))
                                   : json_object_getn(object, path, length);
  }
  return json_is_number(object) ? json_number_value(object) : NAN;
}

double launch_size(const json_t *launch, const char *key) {
  const json_t *shape = json_object_get(launch, key);
  return figure(shape, "0") * figure(shape, "1") * figure(shape, "2");
}

char *launch_shape(const json_t *launch, const char *key, const char *separator) {
  const json_t *shape = json_object_get(launch, key);
  return g_strdup_printf("(%.0f%s%.0f%s%.0f)", figure(shape, "0"), separator, figure(shape, "1"),
                         separator, figure(shape, "2"));
}

char *launch_sample(const json_t *launch) {
  if (json_object_get(launch, "counts_from"))
    return g_strdup("an earlier launch with the same arguments");
  if (!json_is_true(json_object_get(launch, "scaled"))) return NULL;
  double counted = figure(launch, "counted_blocks"), all = launch_size(launch, "grid");
  if (counted >= all) return g_strdup("the first rounds of its loops");
  g_autofree char *some = with_commas(counted, 0), *whole = with_commas(all, 0);
  return g_strdup_printf("%s of %s blocks", some, whole);
}

void launches_label(const json_t *launches, const char *prefix) {
  size_t sampled = 0, repeats = 0;
  EACH_JSON(launch, launches) {
    if (json_object_get(launch, "counts_from"))
      repeats++;
    else
      sampled += json_is_true(json_object_get(launch, "scaled"));
  }
  if (sampled)
    fprintf(stderr,
            "%s The figures of %zu of %zu launches are scaled up from a sample of their work.\n",
            prefix, sampled, json_array_size(launches));
  if (repeats)
    fprintf(stderr,
            "%s %zu of %zu launches were not counted, and have the counts of an earlier one with "
            "the same arguments. CUEMU_OPTIONS=--every-block counts each.\n",
            prefix, repeats, json_array_size(launches));
}

bool profile_is_on(const json_t *event, bool at_first) {
  const json_t *state = json_object_get(event, "profiling");
  return json_is_boolean(state) ? json_is_true(state) : at_first;
}

long long shown_stream(const json_t *work) {
  enum { DEFAULT_STREAM = 7, FIRST_OTHER_STREAM = 13 };
  long long stream = report_number(work, "stream");
  return stream <= 1 ? DEFAULT_STREAM : FIRST_OTHER_STREAM + stream - 2;
}

GRegex *profile_regex(const char *pattern, const char *option) {
  GError *error = NULL;
  GRegex *regex = g_regex_new(pattern, 0, 0, &error);
  if (!regex) fail("in %s: %s", option, error->message);
  return regex;
}

void profile_save(json_t *contents, const char *tool, const char *path) {
  json_object_set_new(contents, "cuemu", json_string(tool));
  file_save_json(path, contents);
}

json_t *profile_load(const char *tool, const char *path) {
  if (access(path, R_OK) != 0) fail("cannot read '%s': %s", path, g_strerror(errno));
  json_t *contents = json_load_file(path, 0, NULL);
  if (strcmp(report_string(contents, "cuemu"), tool) != 0)
    fail("cuemu's %s did not write '%s', and cannot read the files of NVIDIA's", tool, path);
  return contents;
}

void profile_check_path(const char *path, bool overwrites, const char *option) {
  if (output_has_contents(path) && !overwrites)
    fail("the output would overwrite '%s'; choose another name, or add %s", path, option);
  if (!report_can_be_saved(path)) fail("cannot write '%s': %s", path, g_strerror(errno));
}

void profile_warn_unheeded(const GPtrArray *unheeded, const char *prefix) {
  for (guint i = 0; i < unheeded->len; i++)
    fprintf(stderr, "%s cuemu does not support --%s, and goes on without it\n", prefix,
            (char *)unheeded->pdata[i]);
}
