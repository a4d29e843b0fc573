/* cuemu ncu: what the stand-ins for ncu and nv-nsight-cu-cli run.
 *
 * The log has only the lines that NVIDIA's tool would write there, since scripts count them to find
 * the start of the CSV. What cuemu has to add goes to standard error, behind the same "==". */
#include "tools/profile/ncu/ncu.h"
#include "tools/common/tool.h"
#include "tools/profile/ncu/metrics.h"
#include "tools/profile/ncu/sections.h"
#include "tools/profile/table.h"
#include "tools/stand_in/flags.h"
#include "tools/stand_in/target.h"
#include <string.h>

#define REPORT_ENDING ".ncu-rep"

static void list_metrics(void) {
  g_autoptr(GPtrArray) names = metric_names(), table = table_new("Metric Name|Metric Unit|Source");
  for (guint i = 0; i < names->len; i++) {
    Reading reading = metric_read(names->pdata[i], NULL);
    table_row(table);
    table_add(table, "%s", (char *)names->pdata[i]);
    table_add(table, "%s", reading.unit);
    table_add(table, "%s", reading.is_modelled ? "modelled" : "counted");
  }
  table_print(table, &(TableStyle){.gap = 1, .sides = "l", .has_rule = true}, stdout);
}

static bool asks_for_metrics(const NcuOptions *options) {
  return options->set || options->sections || options->metrics;
}

static GPtrArray *chosen_sections(const NcuOptions *options) {
  g_autoptr(GPtrArray) names = flag_items(options->sections), items = flag_items(options->metrics);
  GPtrArray *sections = sections_choose(asks_for_metrics(options) ? options->set : "basic", names);
  GPtrArray *metrics = metrics_expand(items);
  if (metrics->len) g_ptr_array_insert(sections, 0, section_of_metrics(metrics));
  for (guint i = 0; i < metrics->len; i++)
    if (!metric_read(metrics->pdata[i], NULL).is_known)
      fprintf(
          stderr,
          "==WARNING== cuemu cannot give the metric %s; --query-metrics lists those that it can\n",
          (char *)metrics->pdata[i]);
  return sections;
}

/* The layouts with a heading for each launch say this there. */
static void label_figures(const NcuOptions *options, const GPtrArray *sections,
                          const json_t *launches) {
  if (!flag_is_yes(options->csv) && !flag_is_among(options->page, "raw")) return;
  if (sections_are_modelled(sections)) fputs("==WARNING== " NCU_MODELLED "\n", stderr);
  launches_label(launches, "==WARNING==");
}

static void print_results(const NcuOptions *options, const GPtrArray *sections,
                          const json_t *launches, FILE *log) {
  fflush(log);
  label_figures(options, sections, launches);
  ncu_print(options, sections, launches, log);
}

static void print_kernels(const NcuOptions *options, const json_t *launches, FILE *log) {
  fputs("==WARNING== No kernels were profiled.\n", log);
  json_t *names = json_array();
  EACH_JSON(launch, launches) {
    g_autofree char *name = ncu_kernel_name(launch, options->kernel_name_base);
    report_add_name(names, name);
  }
  for (size_t i = 0; i < json_array_size(names); i++)
    fprintf(log, "%s%zu. %s\n", i ? "" : "Available Kernels:\n", i + 1,
            json_string_value(json_array_get(names, i)));
}

static void print_progress(const NcuOptions *options, const Supervised *run, const json_t *chosen,
                           FILE *log) {
  const json_t *timelines = json_object_get(run->report, "timelines");
  EACH_JSON(timeline, timelines) {
    fprintf(log, "==PROF== Connected to process %lld (%s)\n", report_number(timeline, "process"),
            report_string(timeline, "executable"));
  }
  EACH_JSON(launch, flag_is_yes(options->csv) ? NULL : chosen) {
    g_autofree char *name = ncu_kernel_name(launch, options->kernel_name_base);
    fprintf(log, "==PROF== Profiling \"%s\" - %lld: 0%%....50%%....100%% - 1 pass\n", name,
            report_number(launch, "id"));
  }
  EACH_JSON(timeline, timelines) {
    fprintf(log, "==PROF== Disconnected from process %lld\n", report_number(timeline, "process"));
  }
  bool is_ours =
      run->has_failed || (run->status == EXIT_FINDINGS && report_count(run->report, "error"));
  if (run->status && !is_ours && !flag_is_among(options->check_exit_code, NO))
    fprintf(log, "==ERROR== The application returned an error code (%d).\n", run->status);
}

/* ---- Saved results ---- */

static json_t *list_as_json(const GPtrArray *list) {
  json_t *array = list ? json_array() : NULL;
  for (guint i = 0; list && i < list->len; i++)
    json_array_append_new(array, json_text(list->pdata[i]));
  return array;
}

static GPtrArray *list_from_json(const json_t *array) {
  GPtrArray *list = array ? g_ptr_array_new() : NULL;
  EACH_JSON(item, array) {
    if (json_is_string(item)) g_ptr_array_add(list, (char *)json_string_value(item));
  }
  return list;
}

static char *export_path(const NcuOptions *options) {
  const char *ending = g_str_has_suffix(options->export, REPORT_ENDING) ? "" : REPORT_ENDING;
  g_autofree char *pattern = g_strconcat(options->export, ending, NULL);
  char *path = flag_file_name(pattern, 'i');
  profile_check_path(path, flag_is_yes(options->overwrites), "-f");
  return path;
}

static void export(const NcuOptions *options, json_t *launches, const char *path, FILE *log) {
  json_t *contents = json_pack("{ss* so* so* sO}", "set", options->set, "sections",
                               list_as_json(options->sections), "metrics",
                               list_as_json(options->metrics), "launches", launches);
  profile_save(contents, "ncu", path);
  g_autofree char *whole = g_canonicalize_filename(path, NULL);
  fprintf(log, "==PROF== Report: %s\n", whole);
  fflush(log);
  fprintf(stderr,
          "==WARNING== Nsight Compute cannot open this report; 'ncu --import %s' prints it\n",
          path);
}

/* Every metric can be worked out from a saved launch, so the saved choice is only a default. */
static json_t *import(NcuOptions *options) {
  json_t *saved = profile_load("ncu", options->import);
  if (!asks_for_metrics(options)) {
    options->set = json_string_value(json_object_get(saved, "set"));
    options->sections = list_from_json(json_object_get(saved, "sections"));
    options->metrics = list_from_json(json_object_get(saved, "metrics"));
  }
  /* What cudaProfilerStop left out was never saved. */
  options->ignores_start_and_stop = "yes";
  return json_object_get(saved, "launches");
}

static FILE *open_log(const NcuOptions *options, char **inputs) {
  if (flag_is_yes(options->quiet)) return target_open_log("/dev/null", OUTPUT_PROFILE, inputs);
  if (!options->log_file || strcmp(options->log_file, "stdout") == 0) return stdout;
  if (strcmp(options->log_file, "stderr") == 0) return stderr;
  return target_open_log(options->log_file, OUTPUT_PROFILE, inputs);
}

static int profile(NcuOptions *options, char **command) {
  if (options->import && *command)
    fail("--import takes the place of a program such as '%s'", *command);
  json_t *launches = options->import ? import(options) : NULL;
  if (!options->import) target_check(command);
  Filter *filter = ncu_filter_new(options);
  g_autoptr(GPtrArray) sections = chosen_sections(options);
  g_autofree char *path = options->export ? export_path(options) : NULL;
  FILE *log = open_log(options, command);
  Supervised run = options->import ? (Supervised){0} : profile_run(command);
  if (run.report)
    launches = profile_launches(
        run.report, flag_is_among(options->cache_control, "none") ? "modelled" : "modelled_cold");
  profile_label_events(run.report, "==WARNING==");
  json_t *chosen = ncu_filter_apply(filter, launches);
  if (run.report) print_progress(options, &run, chosen, log);
  if (!json_array_size(chosen)) print_kernels(options, launches, log);
  if (json_array_size(chosen) && path) export(options, chosen, path, log);
  if (json_array_size(chosen) && (!path || options->page))
    print_results(options, sections, chosen, log);
  target_flush_log(log);
  return run.report ? profile_status(&run) : 0;
}

COMMAND(ncu, "prints the metrics of a program's kernels, as Nsight Compute would") {
  NcuOptions options;
  words = ncu_parse(&options, words);
  profile_warn_unheeded(options.unheeded, "==WARNING==");
  if (options.list_sets) sections_list_sets(stdout);
  if (options.list_sections) sections_list(stdout);
  if (options.list_metrics) list_metrics();
  if (options.list_sets || options.list_sections || options.list_metrics) return 0;
  return profile(&options, words);
}
