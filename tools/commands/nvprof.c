/* cuemu nvprof: what the stand-in for nvprof runs. */
#include "tools/profile/nvprof/nvprof.h"
#include "tools/common/tool.h"
#include "tools/stand_in/flags.h"
#include "tools/stand_in/target.h"
#include <string.h>

static const char usage[] =
    "usage: nvprof [options] PROGRAM [ARGUMENTS]\n\n"
    "Runs a program from cuemu-nvcc with every check on, and prints a summary of its kernels, "
    "copies\n"
    "and calls to standard error. Memory requests are counted. Times and rates are modelled for an "
    "H100.\n\n"
    "  --print-gpu-trace         lists each kernel and copy\n"
    "  --print-api-trace         lists each call\n"
    "  --print-gpu-summary, --print-api-summary\n"
    "                            print one half of the summary\n"
    "  -m, --metrics NAME,...    prints these metrics, or all; --query-metrics lists them\n"
    "  --kernels NAME            takes the metrics only from kernels whose names hold this "
    "pattern\n"
    "  --profile-from-start off  leaves out what comes before cudaProfilerStart\n"
    "  --csv                     prints comma-separated values\n"
    "  -u, --normalized-time-unit UNIT\n"
    "                            gives all times in s, ms, us or ns\n"
    "  --log-file FILE           takes the output in place of standard error\n";

#define WARNING "======== Warning:"

typedef struct {
  const char *gpu_trace, *api_trace, *summary, *gpu_summary, *api_summary, *lists_metrics;
  const char *kernels, *profile_from_start, *unified_memory, *csv, *time_unit, *log_file;
  GPtrArray *metrics;
} NvprofOptions;

#define AT(field) (int)offsetof(NvprofOptions, field)
static const Flag flags[] = {
    {"print-gpu-trace", SWITCH, AT(gpu_trace), NULL, NULL},
    {"print-api-trace", SWITCH, AT(api_trace), NULL, NULL},
    {"print-summary", SWITCH, AT(summary), NULL, "s"},
    {"print-gpu-summary", SWITCH, AT(gpu_summary), NULL, NULL},
    {"print-api-summary", SWITCH, AT(api_summary), NULL, NULL},
    {"metrics", LIST, AT(metrics), NULL, "m"},
    {"events", LIST, AT(metrics), NULL, "e"},
    {"query-metrics", SWITCH, AT(lists_metrics), NULL, NULL},
    {"query-events", SWITCH, AT(lists_metrics), NULL, NULL},
    {"kernels", VALUE, AT(kernels), NULL, NULL},
    {"profile-from-start", VALUE, AT(profile_from_start), YES "|" NO, NULL},
    {"unified-memory-profiling", VALUE, AT(unified_memory), "per-process-device|off", NULL},
    {"csv", SWITCH, AT(csv), NULL, NULL},
    {"normalized-time-unit", VALUE, AT(time_unit), "s|ms|us|ns|col|auto", "u"},
    {"log-file", VALUE, AT(log_file), NULL, NULL},
    {"export-profile", VALUE, UNHEEDED, NULL, "o"},
    {"import-profile", VALUE, UNHEEDED, NULL, "i"},
    {"timeout", VALUE, UNHEEDED, NULL, "t"},
    {"force-overwrite", SWITCH, IGNORED, NULL, "f"},
    {"help", SWITCH, HELP, NULL, "h"},
    {"version", SWITCH, VERSION, NULL, "V"},
#define OPTION(name, form, use) {name, form, use, NULL, NULL},
#include "tools/profile/nvprof/options.def"
};

/* Either a name, or CONTEXT:STREAM:NAME:INVOCATION, of which cuemu takes only the name. */
static GRegex *kernel_regex(const char *kernels) {
  g_autoptr(GRegex) fields = g_regex_new("^([^:]*):([^:]*):(.*):([^:]*)$", 0, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(fields, kernels, 0, &match)) return profile_regex(kernels, "--kernels");
  g_auto(GStrv) parts = g_match_info_fetch_all(match);
  if (*parts[1] || *parts[2] || (parts[4] && *parts[4]))
    fail("cuemu does not support a context, a stream or an invocation in --kernels, as in '%s'",
         kernels);
  return profile_regex(parts[3], "--kernels");
}

/* The events or launches of one process, while profiling was on. */
static json_t *of_process(const NvprofOptions *options, const json_t *all, const json_t *timeline,
                          const GRegex *kernel) {
  json_t *own = json_array();
  EACH_JSON(item, all) {
    if (report_number(item, "process") == report_number(timeline, "process") &&
        profile_is_on(item, !flag_is_among(options->profile_from_start, NO)) &&
        (!kernel || g_regex_match(kernel, report_string(item, "kernel"), 0, NULL)))
      json_array_append(own, item);
  }
  return own;
}

static void print_times(const NvprofOptions *options, const NvprofLog *log, const json_t *trace) {
  bool is_whole = options->summary || !(options->gpu_trace || options->api_trace ||
                                        options->gpu_summary || options->api_summary);
  if (is_whole || options->gpu_summary || options->api_summary)
    nvprof_print_summary(log, trace, is_whole || options->gpu_summary,
                         is_whole || options->api_summary);
  if (options->gpu_trace) nvprof_print_gpu_trace(log, trace);
  if (options->api_trace) nvprof_print_api_trace(log, trace);
  if (is_whole) nvprof_print_ranges(log, trace);
  if (is_whole && !flag_is_among(options->unified_memory, NO))
    nvprof_print_unified_memory(log, trace);
}

static FILE *open_log(const char *name, char **command) {
  if (!name || strcmp(name, "%2") == 0) return stderr;
  return strcmp(name, "%1") == 0 ? stdout : target_open_log(name, OUTPUT_PROFILE, command);
}

static int profile(const NvprofOptions *options, char **command) {
  target_check(command);
  g_autoptr(GPtrArray) items = flag_items(options->metrics), metrics = nvprof_metrics(items);
  g_autoptr(GRegex) kernel = options->kernels ? kernel_regex(options->kernels) : NULL;
  NvprofLog log = {open_log(options->log_file, command), NULL, flag_is_yes(options->csv),
                   flag_is_among(options->time_unit, "col|auto") ? NULL : options->time_unit};
  Supervised run = profile_run(command);
  const json_t *all =
      metrics->len ? profile_launches(run.report, "modelled") : trace_of(run.report);
  g_autofree char *line = g_strjoinv(" ", command);
  EACH_JSON(timeline, json_object_get(run.report, "timelines")) {
    long long process = report_number(timeline, "process");
    g_autofree char *prefix = g_strdup_printf("==%lld==", process);
    log.prefix = prefix;
    fprintf(log.out,
            "%s NVPROF is profiling process %lld, command: %s\n%s Profiling application: %s\n%s "
            "Profiling result:\n",
            prefix, process, line, prefix, line, prefix);
    if (metrics->len)
      nvprof_print_metrics(&log, metrics, of_process(options, all, timeline, kernel));
    else
      print_times(options, &log, of_process(options, all, timeline, NULL));
  }
  if (!log.prefix) fputs(WARNING " No profile data collected.\n", log.out);
  target_flush_log(log.out);
  trace_label(run.report, WARNING);
  return profile_status(&run);
}

COMMAND(nvprof, "prints a program's times or metrics, as nvprof would") {
  static const Syntax syntax = {"nvprof", usage, flags, COUNT_OF(flags)};
  NvprofOptions options = {0};
  g_autoptr(GPtrArray) unheeded = g_ptr_array_new();
  words = flags_parse(&syntax, words, &options, unheeded);
  if (options.metrics && options.gpu_trace)
    g_ptr_array_add(unheeded, "print-gpu-trace with --metrics");
  profile_warn_unheeded(unheeded, WARNING);
  if (!options.lists_metrics) return profile(&options, words);
  nvprof_list_metrics(stdout);
  return 0;
}
