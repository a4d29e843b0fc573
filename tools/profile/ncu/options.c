/* The command line of ncu, up to version 2025.3, and of nv-nsight-cu-cli before it. */
#include "base/util.h"
#include "tools/profile/ncu/ncu.h"
#include "tools/stand_in/flags.h"

static const char usage[] =
    "usage: ncu [options] PROGRAM [ARGUMENTS]\n\n"
    "Runs a program from cuemu-nvcc with every check on, and prints each launch's metrics as "
    "Nsight\n"
    "Compute does. Memory requests are counted. Times and rates are modelled for an H100.\n\n"
    "  --metrics NAME,...        prints these metrics; --query-metrics lists them\n"
    "  --section NAME            prints this section; --list-sections lists them\n"
    "  --set NAME                basic (the default), detailed or full\n"
    "  --cache-control none      models L2 as earlier work left it, and not as empty\n"
    "  -k, --kernel-name NAME    takes only this kernel; regex:PATTERN takes several\n"
    "  --kernel-id ::NAME:N      takes only the Nth launch of a kernel\n"
    "  -s, --launch-skip N       leaves out the first N launches that pass the filters\n"
    "  -c, --launch-count N      takes no more than N\n"
    "  --nvtx-include RANGE/     takes only launches within this NVTX range\n"
    "  --profile-from-start no   takes only launches after cudaProfilerStart\n"
    "  --csv                     prints comma-separated values\n"
    "  --page raw                prints all metrics by their names, in one table\n"
    "  --print-units base        prints bytes and nanoseconds, without prefixes\n"
    "  --print-summary per-kernel\n"
    "                            prints the least, the greatest and the mean of each kernel\n"
    "  --log-file FILE           takes the output in place of standard output\n"
    "  -o, --export FILE         saves the results; -f replaces an earlier file\n"
    "  -i, --import FILE         prints results that this tool has saved\n";

#define NAME_BASES "function|demangled|mangled"
#define AT(field) (int)offsetof(NcuOptions, field)
static const Flag flags[] = {
    {"metrics", LIST, AT(metrics), NULL, NULL},
    {"section", LIST, AT(sections), NULL, NULL},
    {"set", VALUE, AT(set), "basic|default|detailed|full|source|roofline|nvlink|pmsampling", NULL},
    {"cache-control", VALUE, AT(cache_control), "all|none", NULL},
    {"apply-rules", VALUE, AT(apply_rules), YES "|" NO, NULL},
    {"list-sets", SWITCH, AT(list_sets), NULL, NULL},
    {"list-sections", SWITCH, AT(list_sections), NULL, NULL},
    {"list-metrics", SWITCH, AT(list_metrics), NULL, NULL},
    {"query-metrics", SWITCH, AT(list_metrics), NULL, NULL},
    {"kernel-name", VALUE, AT(kernel_name), NULL, "k"},
    {"kernel-regex", VALUE, AT(kernel_regex), NULL, NULL},
    {"kernel-name-base", VALUE, AT(kernel_name_base), NAME_BASES, NULL},
    {"kernel-regex-base", VALUE, AT(kernel_name_base), NAME_BASES, NULL},
    {"kernel-id", VALUE, AT(kernel_id), NULL, NULL},
    {"devices", VALUE, AT(devices), NULL, NULL},
    {"launch-count", VALUE, AT(launch_count), NULL, "c"},
    {"launch-skip", VALUE, AT(launch_skip), NULL, "s"},
    {"launch-skip-before-match", VALUE, AT(skip_before_match), NULL, NULL},
    {"profile-from-start", VALUE, AT(profile_from_start), YES "|" NO, NULL},
    {"disable-profiler-start-stop", SWITCH, AT(ignores_start_and_stop), NULL, NULL},
    {"nvtx-include", LIST, AT(nvtx_includes), NULL, NULL},
    {"nvtx-exclude", LIST, AT(nvtx_excludes), NULL, NULL},
    {"csv", SWITCH, AT(csv), NULL, NULL},
    {"page", VALUE, AT(page), "details|raw|source|session", NULL},
    {"print-units", VALUE, AT(units), "auto|base", NULL},
    {"units", VALUE, AT(units), "auto|base", NULL},
    {"print-metric-name", VALUE, AT(metric_name), "label|name|label-name", NULL},
    {"print-kernel-base", VALUE, AT(kernel_base), NAME_BASES, NULL},
    {"print-summary", VALUE, AT(summary), "none|per-kernel|per-gpu|per-nvtx", NULL},
    {"summary", VALUE, AT(summary), "none|per-kernel|per-gpu|per-nvtx", NULL},
    {"print-fp", SWITCH, AT(prints_fractions), NULL, NULL},
    {"fp", SWITCH, AT(prints_fractions), NULL, NULL},
    {"log-file", VALUE, AT(log_file), NULL, NULL},
    {"export", VALUE, AT(export), NULL, "o"},
    {"import", VALUE, AT(import), NULL, "i"},
    {"force-overwrite", SWITCH, AT(overwrites), NULL, "f"},
    {"quiet", SWITCH, AT(quiet), NULL, NULL},
    {"check-exit-code", VALUE, AT(check_exit_code), YES "|" NO, NULL},
    {"port", VALUE, IGNORED, NULL, "p"},
    {"help", SWITCH, HELP, NULL, "h"},
    {"version", SWITCH, VERSION, NULL, "v"},
#define OPTION(name, form, use) {name, form, use, NULL, NULL},
#include "tools/profile/ncu/options.def"
};

char **ncu_parse(NcuOptions *options, char **words) {
  static const Syntax syntax = {"ncu", usage, flags, COUNT_OF(flags)};
  *options = (NcuOptions){
      .kernel_name_base = "function", .kernel_base = "demangled", .unheeded = g_ptr_array_new()};
  words = flags_parse(&syntax, words, options, options->unheeded);
  if (flag_is_among(options->page, "source|session"))
    g_ptr_array_add(options->unheeded, g_strconcat("page ", options->page, NULL));
  if (flag_is_among(options->summary, "per-gpu|per-nvtx"))
    g_ptr_array_add(options->unheeded, g_strconcat("print-summary ", options->summary, NULL));
  return words;
}
