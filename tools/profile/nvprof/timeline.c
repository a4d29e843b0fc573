/* nvprof's tables of times. In CSV, a second row gives each column's unit. */
#include "tools/profile/nvprof/nvprof.h"
#include <math.h>
#include <string.h>

static const char *const time_units[] = {"ns", "us", "ms", "s"};

static char *five_digits(double value, const char *unit, const char *ending) {
  int decimals = value >= 99.995 ? 2 : value >= 9.9995 ? 3 : 4;
  return g_strdup_printf("%.*f%s%s", decimals, value, unit, ending);
}

char *nvprof_size(double bytes, const char *ending) {
  static const char *const units[] = {"B", "KB", "MB", "GB"};
  size_t step = 0;
  for (; step + 1 < COUNT_OF(units) && bytes >= 1024; step++) bytes /= 1024;
  if (!step && !*ending) return g_strdup_printf("%.0fB", bytes);
  return five_digits(bytes, units[step], ending);
}

static const char *csv_time_unit(const NvprofLog *log) {
  return log->time_unit ? log->time_unit : "ms";
}

static void add_time(Table *table, const NvprofLog *log, double time) {
  const char *unit = log->is_csv ? csv_time_unit(log) : log->time_unit;
  size_t step = 0;
  for (; step + 1 < COUNT_OF(time_units) &&
         (unit ? strcmp(unit, time_units[step]) != 0 : time >= 1000);
       step++)
    time /= 1000;
  if (unit)
    table_add(table, "%f", time);
  else
    table_take(table,
               step ? five_digits(time, time_units[step], "") : g_strdup_printf("%.0fns", time));
}

/* A cell that does not apply to its row. */
static void add_nothing(Table *table, const NvprofLog *log) {
  table_add(table, "%s", log->is_csv ? "" : "-");
}

static void add_size(Table *table, const NvprofLog *log, double bytes, double csv_unit,
                     const char *ending) {
  if (!isfinite(bytes))
    add_nothing(table, log);
  else
    table_take(table,
               log->is_csv ? g_strdup_printf("%f", bytes / csv_unit) : nvprof_size(bytes, ending));
}

/* `units` has one for each column, separated by "|", with "T" for that of times. */
static Table *begin_table(const NvprofLog *log, const char *header, const char *units) {
  Table *table = table_new(header);
  if (!log->is_csv && !log->time_unit) return table;
  g_auto(GStrv) cells = g_strsplit(units, "|", -1);
  table_row(table);
  for (char **cell = cells; *cell; cell++)
    table_add(table, "%s", strcmp(*cell, "T") == 0 ? csv_time_unit(log) : log->is_csv ? *cell : "");
  return table;
}

static void end_table(Table *table, const NvprofLog *log, const char *sides, const int *widths) {
  if (log->is_csv)
    table_print_csv(table, QUOTE_TEXT, ',', log->out);
  else
    table_print(table, &(TableStyle){0, 2, sides, .least_widths = widths}, log->out);
  g_ptr_array_unref(table);
}

static char *event_name(const json_t *event) {
  const char *name = report_string(event, "name"), *kind = report_string(event, "kind");
  if (event_is(event, "kernel")) return kernel_nvprof_name(name);
  if (!event_is(event, "memory")) return g_strdup(name);
  if (strcmp(kind, "memset") == 0) return g_strdup("[CUDA memset]");
  return g_strdup_printf(
      event_is_unified(event) ? "[Unified Memory Memcpy %s]" : "[CUDA memcpy %s]", kind);
}

/* ---- Summaries ---- */

static void add_summaries(Table *table, const NvprofLog *log, const json_t *trace,
                          const char *types, const char *heading) {
  json_t *events = json_array();
  EACH_JSON(event, trace) {
    if (event_is(event, types) && !event_is_unified(event)) json_array_append(events, event);
  }
  g_autoptr(GArray) summaries = trace_summarise(events, event_name, "time_ns");
  double all = fmax(1, trace_total(events, "time_ns"));
  for (guint i = 0; i < summaries->len; i++) {
    const Summary *row = &g_array_index(summaries, Summary, i);
    table_row(table);
    table_add(table, "%s%s", log->is_csv || !i ? heading : "", log->is_csv || i ? "" : ":");
    table_add(table, log->is_csv ? "%f" : "%.2f%%", 100 * row->total / all);
    add_time(table, log, row->total);
    table_add(table, "%.0f", row->count);
    add_time(table, log, row->mean);
    add_time(table, log, row->least);
    add_time(table, log, row->greatest);
    table_add(table, "%s", row->name);
  }
  json_decref(events);
}

static Table *begin_summary(const NvprofLog *log) {
  return begin_table(log, "Type|Time(%)|Time|Calls|Avg|Min|Max|Name", "|%|T||T|T|T|");
}

static void end_summary(Table *table, const NvprofLog *log) {
  end_table(table, log, "rrrrrrrl", (const int[]){16, 7, 8, 8, 8, 8, 8, 0});
}

static bool has_any(const json_t *trace, const char *types) {
  EACH_JSON(event, trace) {
    if (event_is(event, types)) return true;
  }
  return false;
}

void nvprof_print_summary(const NvprofLog *log, const json_t *trace, bool has_gpu, bool has_api) {
  if (has_gpu && !has_any(trace, "kernel")) fputs("No kernels were profiled.\n", log->out);
  Table *table = begin_summary(log);
  if (has_gpu) add_summaries(table, log, trace, "kernel|memory", "GPU activities");
  if (has_api) add_summaries(table, log, trace, "api", "API calls");
  end_summary(table, log);
}

void nvprof_print_ranges(const NvprofLog *log, const json_t *trace) {
  if (!has_any(trace, "range")) return;
  fprintf(log->out, "\n%s NVTX result:\n", log->prefix);
  Table *table = begin_summary(log);
  add_summaries(table, log, trace, "range", "Range");
  end_summary(table, log);
}

/* ---- Traces ---- */

static void add_shape(Table *table, const NvprofLog *log, const json_t *event, const char *key) {
  const json_t *shape = json_object_get(event, key);
  for (size_t i = 0; i < (log->is_csv ? 3 : 1); i++) {
    if (!shape)
      add_nothing(table, log);
    else if (log->is_csv)
      table_add(table, "%.0f", json_number_value(json_array_get(shape, i)));
    else
      table_take(table, launch_shape(event, key, " "));
  }
}

static void add_text(Table *table, const NvprofLog *log, const char *text) {
  if (text)
    table_add(table, "%s", text);
  else
    add_nothing(table, log);
}

static void add_gpu_event(Table *table, const NvprofLog *log, const json_t *event) {
  bool is_kernel = event_is(event, "kernel");
  g_autofree char *name = event_name(event),
                  *registers = with_commas(figure(event, "registers"), 0);
  table_row(table);
  add_time(table, log, figure(event, "start_ns"));
  add_time(table, log, figure(event, "time_ns"));
  add_shape(table, log, event, "grid");
  add_shape(table, log, event, "block");
  add_text(table, log, is_kernel ? registers : NULL);
  add_size(table, log, figure(event, "static_shared_bytes"), 1 << 10, "");
  add_size(table, log, figure(event, "dynamic_shared_bytes"), 1 << 10, "");
  add_size(table, log, figure(event, "bytes"), 1 << 20, "");
  add_size(table, log, figure(event, "bytes") / figure(event, "time_ns") * 1e9, 1 << 30, "/s");
  add_text(table, log, event_memory(event, true));
  add_text(table, log, event_memory(event, false));
  table_add(table, MODELLED_DEVICE " (%lld)", report_number(event, "device"));
  table_add(table, "1");
  table_add(table, "%lld", shown_stream(event));
  if (is_kernel && !log->is_csv)
    table_add(table, "%s [%lld]", name, report_number(event, "correlation"));
  else
    table_add(table, "%s", name);
  if (log->is_csv) table_add(table, "%lld", report_number(event, "correlation"));
}

#define COPY_COLUMNS "|Size|Throughput|SrcMemType|DstMemType|Device|Context|Stream|Name"

void nvprof_print_gpu_trace(const NvprofLog *log, const json_t *trace) {
  Table *table =
      log->is_csv
          ? begin_table(
                log,
                "Start|Duration|Grid X|Grid Y|Grid Z|Block X|Block Y|Block Z|Registers Per Thread|"
                "Static SMem|Dynamic SMem" COPY_COLUMNS "|Correlation_ID",
                "T|T||||||||KB|KB|MB|GB/s|||||||")
          : begin_table(log, "Start|Duration|Grid Size|Block Size|Regs*|SSMem*|DSMem*" COPY_COLUMNS,
                        "T|T");
  EACH_JSON(event, trace) {
    if (event_is(event, "kernel|memory")) add_gpu_event(table, log, event);
  }
  end_table(table, log, "rrrrrrrrrrrrrrl",
            (const int[]){8, 8, 19, 14, 8, 8, 8, 8, 10, 10, 10, 15, 8, 8, 0});
  if (!log->is_csv)
    fputs("\nRegs: registers per thread, which may be an estimate.\n"
          "SSMem, DSMem: static and dynamic shared memory per block.\n",
          log->out);
}

void nvprof_print_api_trace(const NvprofLog *log, const json_t *trace) {
  Table *table = begin_table(log, "Start|Duration|Name", "T|T|");
  EACH_JSON(event, trace) {
    if (!event_is(event, "api")) continue;
    table_row(table);
    add_time(table, log, figure(event, "start_ns"));
    add_time(table, log, figure(event, "time_ns"));
    table_take(table, event_name(event));
  }
  end_table(table, log, "rrl", (const int[]){8, 8, 0});
}

/* ---- Managed memory ---- */

static json_t *unified_events(const json_t *trace, const char *kind) {
  json_t *events = json_array();
  EACH_JSON(event, trace) {
    if (event_is_unified(event) && strcmp(report_string(event, "kind"), kind) == 0)
      json_array_append(events, event);
  }
  return events;
}

static void add_unified_row(Table *table, const NvprofLog *log, const json_t *trace,
                            const char *kind, const char *name) {
  json_t *events = unified_events(trace, kind);
  g_autoptr(GArray) summaries = trace_summarise(events, event_name, "bytes");
  if (summaries->len) {
    const Summary *row = &g_array_index(summaries, Summary, 0);
    const double sizes[] = {row->mean, row->least, row->greatest, row->total};
    table_row(table);
    table_add(table, "%.0f",
              event_is(row->first, "faults") ? trace_total(events, "count") : row->count);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) add_size(table, log, sizes[i], 1 << 10, "");
    add_time(table, log, trace_total(events, "time_ns"));
    table_add(table, "%s", name);
  }
  json_decref(events);
}

void nvprof_print_unified_memory(const NvprofLog *log, const json_t *trace) {
  bool has_unified = false;
  EACH_JSON(event, trace) has_unified |= event_is_unified(event);
  if (!has_unified) return;
  fprintf(log->out, "\n%s Unified Memory profiling result:\n", log->prefix);
  if (!log->is_csv) fputs("Device \"" MODELLED_DEVICE " (0)\"\n", log->out);
  Table *table = begin_table(log, "Count|Avg Size|Min Size|Max Size|Total Size|Total Time|Name",
                             "|KB|KB|KB|KB|T|");
  add_unified_row(table, log, trace, "HtoD", "Host To Device");
  add_unified_row(table, log, trace, "DtoH", "Device To Host");
  add_unified_row(table, log, trace, "gpu", "Gpu page fault groups");
  end_table(table, log, "rrrrrrl", (const int[]){8, 8, 8, 8, 10, 10, 0});
  json_t *faults = unified_events(trace, "cpu");
  if (json_array_size(faults))
    fprintf(log->out, "Total CPU Page faults: %.0f\n", trace_total(faults, "count"));
  json_decref(faults);
}
