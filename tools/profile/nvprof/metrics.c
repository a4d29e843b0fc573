/* nvprof --metrics and --events: the least, the greatest and the mean over each kernel's launches.
 */
#include "tools/profile/formulas.h"
#include "tools/profile/nvprof/nvprof.h"
#include <string.h>

typedef enum { COUNT, RATIO, PERCENT, RATE } Form;

typedef struct {
  const char *name, *description;
  Form form;
  int formula; /* its line in metrics.def */
} Metric;

static const Metric metrics[] = {
#define METRIC(name, description, form, formula) {name, description, form, __LINE__},
#include "tools/profile/nvprof/metrics.def"
#undef METRIC
};

static double evaluate(const Metric *metric, const json_t *launch) {
  switch (metric->formula) {
#define METRIC(name, description, form, formula)                                                   \
  case __LINE__: return formula;
#include "tools/profile/nvprof/metrics.def"
  }
  return NAN;
}

static Metric find(const char *name) {
  for (size_t i = 0; i < COUNT_OF(metrics); i++)
    if (strcmp(metrics[i].name, name) == 0) return metrics[i];
  return (Metric){name, "n/a", COUNT, 0};
}

GPtrArray *nvprof_metrics(const GPtrArray *items) {
  GPtrArray *names = g_ptr_array_new();
  for (guint i = 0; i < items->len; i++) {
    char *item = items->pdata[i];
    bool is_all = strcmp(item, "all") == 0;
    for (size_t at = 0; is_all && at < COUNT_OF(metrics); at++)
      g_ptr_array_add(names, (char *)metrics[at].name);
    if (!is_all) g_ptr_array_add(names, item);
    if (!is_all && !find(item).formula)
      fprintf(stderr,
              "======== Warning: cuemu cannot give the metric %s; --query-metrics lists those that "
              "it can\n",
              item);
  }
  return names;
}

static char *value_text(double value, Form form, bool is_csv) {
  if (!isfinite(value)) return g_strdup("n/a");
  if (form == RATE) return nvprof_size(value, "/s");
  if (form == PERCENT) return g_strdup_printf("%.*f%%", is_csv ? 6 : 2, value);
  return g_strdup_printf("%.*f", form == COUNT ? 0 : 6, value);
}

/* Adds the cells from "Invocations" on. */
static void add_metric(Table *table, const NvprofLog *log, Metric metric, const json_t *launches) {
  double least = NAN, greatest = NAN, sum = 0;
  EACH_JSON(launch, launches) {
    double value = evaluate(&metric, launch);
    least = fmin(least, value);
    greatest = fmax(greatest, value);
    sum += value;
  }
  table_add(table, "%zu", json_array_size(launches));
  table_add(table, "%s", metric.name);
  table_add(table, "%s", metric.description);
  table_take(table, value_text(least, metric.form, log->is_csv));
  table_take(table, value_text(greatest, metric.form, log->is_csv));
  table_take(table, value_text(sum / (double)json_array_size(launches), metric.form, log->is_csv));
}

static void print_row(const GPtrArray *row, FILE *out) {
  static const int widths[] = {11, 41, 49, 11, 11, 11};
  for (size_t i = 0; i < COUNT_OF(widths); i++)
    fprintf(out, "%s%*s", i ? " " : "", widths[i],
            (char *)row->pdata[row->len - COUNT_OF(widths) + i]);
  fputc('\n', out);
}

/* The device and the kernel, which are columns in CSV, are headings here. */
static void print_text(const Table *table, FILE *out) {
  print_row(table->pdata[0], out);
  for (guint i = 1; i < table->len; i++) {
    const GPtrArray *row = table->pdata[i], *before = table->pdata[i - 1];
    bool is_new_device = strcmp(row->pdata[0], before->pdata[0]) != 0;
    if (is_new_device) fprintf(out, "Device \"%s\"\n", (char *)row->pdata[0]);
    if (is_new_device || strcmp(row->pdata[1], before->pdata[1]) != 0)
      fprintf(out, "    Kernel: %s\n", (char *)row->pdata[1]);
    print_row(row, out);
  }
}

void nvprof_print_metrics(const NvprofLog *log, const GPtrArray *names, const json_t *launches) {
  json_t *by_kernel = json_object(), *group;
  EACH_JSON(launch, launches) {
    g_autofree char *key = g_strdup_printf("%lld %s", report_number(launch, "device"),
                                           report_string(launch, "kernel"));
    if (!json_object_get(by_kernel, key)) json_object_set_new(by_kernel, key, json_array());
    json_array_append(json_object_get(by_kernel, key), launch);
  }
  g_autoptr(GPtrArray) table =
      table_new("Device|Kernel|Invocations|Metric Name|Metric Description|Min|Max|Avg");
  const char *key;
  json_object_foreach(by_kernel, key, group) {
    for (guint i = 0; i < names->len; i++) {
      table_row(table);
      table_add(table, MODELLED_DEVICE " (%lld)",
                report_number(json_array_get(group, 0), "device"));
      table_take(table, kernel_nvprof_name(report_string(json_array_get(group, 0), "kernel")));
      add_metric(table, log, find(names->pdata[i]), group);
    }
  }
  json_decref(by_kernel);
  if (table->len == 1) {
    fputs("No events/metrics were profiled.\n", log->out);
    return;
  }
  fprintf(log->out, "%s Metric result:\n", log->prefix);
  if (log->is_csv)
    table_print_csv(table, QUOTE_TEXT, ',', log->out);
  else
    print_text(table, log->out);
}

void nvprof_list_metrics(FILE *out) {
  fputs("Available Metrics:\n", out);
  for (size_t i = 0; i < COUNT_OF(metrics); i++)
    fprintf(out, "%40s:  %s\n", metrics[i].name, metrics[i].description);
}
