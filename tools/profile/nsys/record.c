/* nsys profile */
#include "tools/common/tool.h"
#include "tools/profile/nsys/nsys.h"
#include "tools/stand_in/flags.h"
#include "tools/stand_in/target.h"
#include <string.h>

typedef struct {
  const char *output, *overwrites, *stats, *capture_range;
  GPtrArray *traced;
} ProfileOptions;

#define AT(field) (int)offsetof(ProfileOptions, field)
static const Flag flags[] = {
    {"output", VALUE, AT(output), NULL, "o"},
    {"force-overwrite", VALUE, AT(overwrites), YES "|" NO, "f"},
    {"stats", VALUE, AT(stats), YES "|" NO, NULL},
    {"trace", LIST, AT(traced), NULL, "t"},
    {"capture-range", VALUE, AT(capture_range), "none|cudaProfilerApi|nvtx|hotkey", "c"},
    {"backtrace", VALUE, UNHEEDED, NULL, "b"},
    {"delay", VALUE, UNHEEDED, NULL, "y"},
    {"duration", VALUE, UNHEEDED, NULL, "d"},
    {"env-var", VALUE, UNHEEDED, NULL, "e"},
    {"inherit-environment", VALUE, IGNORED, YES, "n"},
    {"nvtx-capture", VALUE, UNHEEDED, NULL, "p"},
    {"sample", VALUE, UNHEEDED, NULL, "s"},
    {"show-output", VALUE, IGNORED, YES, "w"},
    {"stop-on-exit", VALUE, IGNORED, NULL, "x"},
    {"help", SWITCH, HELP, NULL, "h"},
#define OPTION(name, form, use) {name, form, use, NULL, NULL},
#include "tools/profile/nsys/options.def"
};

static char *output_path(const ProfileOptions *options) {
  const char *name = options->output ? options->output : "report%n";
  bool has_ending = g_str_has_suffix(name, ".nsys-rep") || g_str_has_suffix(name, ".qdrep");
  g_autofree char *pattern = g_strconcat(name, has_ending ? "" : ".nsys-rep", NULL);
  g_autofree char *path = flag_file_name(pattern, 'n');
  profile_check_path(path, flag_is_yes(options->overwrites), "--force-overwrite=true");
  return g_canonicalize_filename(path, NULL);
}

/* The types of the events that --trace asks for. */
static char *traced_types(const ProfileOptions *options, GPtrArray *unheeded) {
  g_autoptr(GPtrArray) items = flag_items(options->traced);
  bool has_cuda = !items->len, has_nvtx = !items->len;
  for (guint i = 0; i < items->len; i++) {
    const char *item = items->pdata[i];
    has_cuda |= flag_is_among(item, "cuda|cuda-hw");
    has_nvtx |= flag_is_among(item, "nvtx");
    if (!flag_is_among(item, "cuda|cuda-hw|nvtx|none"))
      g_ptr_array_add(unheeded, g_strconcat("trace=", item, NULL));
  }
  return g_strconcat(has_cuda ? "api|kernel|memory|faults" : "", has_nvtx ? "|range" : "", NULL);
}

static json_t *captured(const ProfileOptions *options, json_t *report, const char *types) {
  json_t *all = trace_of(report), *trace = json_array();
  bool needs_start = flag_is_among(options->capture_range, "cudaProfilerApi");
  EACH_JSON(event, all) {
    if (event_is(event, types) && (!needs_start || profile_is_on(event, false)))
      json_array_append(trace, event);
  }
  json_decref(all);
  return trace;
}

static void print_stats(const json_t *trace, const char *path) {
  g_autoptr(GPtrArray) reports = nsys_default_reports(trace);
  for (guint i = 0; i < reports->len; i++) {
    const Report *report = reports->pdata[i];
    printf("[%u/%u] Executing '%s' stats report\n\n", i + 1, reports->len, report->name);
    nsys_print_report(report, trace, "column", path, stdout);
    putchar('\n');
  }
}

int nsys_profile(char **words) {
  static const Syntax syntax = {"nsys", nsys_usage, flags, COUNT_OF(flags)};
  ProfileOptions options = {0};
  g_autoptr(GPtrArray) unheeded = g_ptr_array_new();
  words = flags_parse(&syntax, words, &options, unheeded);
  target_check(words);
  g_autofree char *path = output_path(&options), *types = traced_types(&options, unheeded);
  if (flag_is_among(options.capture_range, "nvtx|hotkey"))
    g_ptr_array_add(unheeded, g_strconcat("capture-range=", options.capture_range, NULL));
  profile_warn_unheeded(unheeded, NSYS_WARNING);
  Supervised run = profile_run(words);
  json_t *trace = captured(&options, run.report, types);
  trace_label(run.report, NSYS_WARNING);
  nsys_save(trace, path);
  if (flag_is_yes(options.stats))
    print_stats(trace, path);
  else
    nsys_print_chart(trace, stdout);
  printf("Generated:\n    %s\n", path);
  target_flush_log(stdout);
  fputs(NSYS_WARNING " Nsight Systems cannot open this report. 'nsys stats' reads it, and so do "
                     "viewers of Chrome's trace format, such as Perfetto.\n",
        stderr);
  return profile_status(&run);
}
