/* nsys stats */
#include "tools/common/tool.h"
#include "tools/profile/nsys/nsys.h"
#include "tools/stand_in/flags.h"
#include "tools/stand_in/target.h"
#include <errno.h>
#include <string.h>

typedef struct {
  GPtrArray *reports;
  const char *format, *output, *overwrites, *quiet;
} StatsOptions;

#define AT(field) (int)offsetof(StatsOptions, field)
static const Flag flags[] = {
    {"report", LIST, AT(reports), NULL, "r"},
    {"format", VALUE, AT(format), NULL, "f"},
    {"output", VALUE, AT(output), NULL, "o"},
    {"force-overwrite", SWITCH, AT(overwrites), NULL, NULL},
    {"quiet", SWITCH, AT(quiet), NULL, "q"},
    {"force-export", SWITCH, IGNORED, NULL, NULL},
    {"filter-nvtx", VALUE, UNHEEDED, NULL, NULL},
    {"filter-time", VALUE, UNHEEDED, NULL, NULL},
    {"report-dir", VALUE, UNHEEDED, NULL, NULL},
    {"sqlite", VALUE, UNHEEDED, NULL, NULL},
    {"timeunit", VALUE, UNHEEDED, NULL, NULL},
    {"help", SWITCH, HELP, NULL, "h"},
};

static char *without_ending(const char *path) {
  const char *dot = strrchr(path, '.');
  return dot && !strchr(dot, '/') ? g_strndup(path, dot - path) : g_strdup(path);
}

/* Hand-outs also name the database that NVIDIA's tool makes from a report. */
static char *report_path(const char *name) {
  if (!g_str_has_suffix(name, ".sqlite") || g_file_test(name, G_FILE_TEST_EXISTS))
    return g_strdup(name);
  g_autofree char *stem = without_ending(name);
  return g_strconcat(stem, ".nsys-rep", NULL);
}

static GPtrArray *chosen_reports(const StatsOptions *options, const json_t *trace) {
  g_autoptr(GPtrArray) names = flag_items(options->reports);
  GPtrArray *reports = names->len ? g_ptr_array_new() : nsys_default_reports(trace);
  for (guint i = 0; i < names->len; i++)
    g_ptr_array_add(reports, (void *)nsys_report(names->pdata[i]));
  return reports;
}

/* The output "." stands for the name of the trace's file. */
static void save(const StatsOptions *options, const Report *report, const json_t *trace,
                 const char *path) {
  g_autofree char *stem =
      strcmp(options->output, ".") == 0 ? without_ending(path) : g_strdup(options->output);
  const char *ending = strcmp(options->format, "column") == 0 ? "txt" : options->format;
  g_autofree char *name = g_strdup_printf("%s_%s.%s", stem, report->name, ending);
  profile_check_path(name, flag_is_yes(options->overwrites), "--force-overwrite=true");
  FILE *out = fopen(name, "we");
  if (!out) fail("cannot write '%s': %s", name, g_strerror(errno));
  nsys_print_report(report, trace, options->format, path, out);
  target_flush_log(out);
  fclose(out);
  if (!flag_is_yes(options->quiet))
    printf("Processing [%s] with [%s] to [%s]... PROCESSED\n", path, report->name, name);
}

static void print(const StatsOptions *options, const Report *report, const json_t *trace,
                  const char *path) {
  if (!flag_is_yes(options->quiet)) printf("Processing [%s] with [%s]...\n", path, report->name);
  if (strcmp(options->format, "column") == 0)
    printf("\n ** %s (%s):\n\n", report->title, report->name);
  nsys_print_report(report, trace, options->format, path, stdout);
  putchar('\n');
}

int nsys_stats(char **words) {
  static const Syntax syntax = {"nsys", nsys_usage, flags, COUNT_OF(flags)};
  StatsOptions options = {0};
  g_autoptr(GPtrArray) unheeded = g_ptr_array_new();
  words = flags_parse(&syntax, words, &options, unheeded);
  if (!*words) fail("name a report that 'nsys profile' wrote; --help shows the usage");
  g_autofree char *path = report_path(*words);
  words = flags_parse(&syntax, words + 1, &options, unheeded);
  if (*words) fail("unexpected argument '%s'; 'nsys stats' takes one report", *words);
  bool is_to_file = options.output && strcmp(options.output, "-") != 0;
  if (!options.format) options.format = is_to_file ? "csv" : "column";
  if (!flag_is_among(options.format, "column|csv|tsv"))
    fail("cuemu does not support the format '%s'; it has column, csv and tsv", options.format);
  if (is_to_file && (*options.output == '@' || strchr(options.output, ',')))
    fail("cuemu does not support commands or lists in --output, as in '%s'", options.output);
  profile_warn_unheeded(unheeded, NSYS_WARNING);
  const json_t *trace = nsys_load(path);
  g_autoptr(GPtrArray) reports = chosen_reports(&options, trace);
  fputs(NSYS_WARNING " " TRACE_MODELLED "\n", stderr);
  for (guint i = 0; i < reports->len; i++)
    (is_to_file ? save : print)(&options, reports->pdata[i], trace, path);
  target_flush_log(stdout);
  return 0;
}
