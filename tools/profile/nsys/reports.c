/* The tables of `nsys stats`. */
#include "tools/common/tool.h"
#include "tools/profile/nsys/nsys.h"
#include <math.h>
#include <string.h>

#define TIME_COLUMNS(count)                                                                        \
  "Time (%)|Total Time (ns)|" count "|Avg (ns)|Med (ns)|Min (ns)|Max (ns)|StdDev (ns)|"
#define MEGABYTE 1e6

static const char *side_name(char letter) { return letter == 'H' ? "Host" : "Device"; }

char *nsys_event_name(const json_t *event) {
  const char *name = report_string(event, "name"), *kind = report_string(event, "kind");
  if (event_is(event, "kernel")) return kernel_nsight_name(name);
  if (event_is(event, "range")) return g_strconcat(report_string(event, "domain"), ":", name, NULL);
  if (event_is(event, "faults"))
    return g_strdup(*kind == 'g' ? "GPU page faults" : "CPU page faults");
  if (!event_is(event, "memory") || !*kind) return g_strdup(name);
  if (strcmp(kind, "memset") == 0) return g_strdup("[CUDA memset]");
  return g_strdup_printf("[CUDA memcpy %s%s-to-%s]", event_is_unified(event) ? "Unified " : "",
                         side_name(kind[0]), side_name(kind[strlen(kind) - 1]));
}

/* A cell that does not apply to its row is empty. */
static void add_number(Table *table, double number, int decimals, bool is_for_people) {
  if (!isfinite(number))
    table_take(table, g_strdup(""));
  else if (is_for_people)
    table_take(table, with_commas(number, decimals));
  else
    table_add(table, "%.*f", decimals, number);
}

static Table *time_table(const char *header, const json_t *events, bool is_for_people) {
  g_autoptr(GArray) summaries = trace_summarise(events, nsys_event_name, "time_ns");
  Table *table = table_new(header);
  double all = fmax(1, trace_total(events, "time_ns"));
  for (guint i = 0; i < summaries->len; i++) {
    const Summary *row = &g_array_index(summaries, Summary, i);
    const struct {
      double number;
      int decimals;
    } cells[] = {{100 * row->total / all, 1},
                 {row->total, 0},
                 {row->count, 0},
                 {row->mean, 1},
                 {row->median, 1},
                 {row->least, 0},
                 {row->greatest, 0},
                 {row->deviation, 1}};
    table_row(table);
    for (size_t at = 0; at < COUNT_OF(cells); at++)
      add_number(table, cells[at].number, cells[at].decimals, is_for_people);
    if (event_is(row->first, "range")) table_add(table, "%s", report_string(row->first, "style"));
    table_add(table, "%s", row->name);
  }
  return table;
}

static Table *ranges(const json_t *events, bool is_for_people) {
  return time_table(TIME_COLUMNS("Instances") "Style|Range", events, is_for_people);
}
static Table *calls(const json_t *events, bool is_for_people) {
  return time_table(TIME_COLUMNS("Num Calls") "Name", events, is_for_people);
}
static Table *kernels(const json_t *events, bool is_for_people) {
  return time_table(TIME_COLUMNS("Instances") "Name", events, is_for_people);
}
static Table *copy_times(const json_t *events, bool is_for_people) {
  return time_table(TIME_COLUMNS("Count") "Operation", events, is_for_people);
}

static Table *copy_sizes(const json_t *events, bool is_for_people) {
  g_autoptr(GArray) summaries = trace_summarise(events, nsys_event_name, "bytes");
  Table *table =
      table_new("Total (MB)|Count|Avg (MB)|Med (MB)|Min (MB)|Max (MB)|StdDev (MB)|Operation");
  for (guint i = 0; i < summaries->len; i++) {
    const Summary *row = &g_array_index(summaries, Summary, i);
    const double sizes[] = {row->mean, row->median, row->least, row->greatest, row->deviation};
    table_row(table);
    add_number(table, row->total / MEGABYTE, 3, is_for_people);
    add_number(table, row->count, 0, is_for_people);
    for (size_t at = 0; at < COUNT_OF(sizes); at++)
      add_number(table, sizes[at] / MEGABYTE, 3, is_for_people);
    table_add(table, "%s", row->name);
  }
  return table;
}

static double unified_total(const json_t *events, const char *kind, const char *member) {
  double total = 0;
  EACH_JSON(event, events) {
    if (event_is_unified(event) && strcmp(report_string(event, "kind"), kind) == 0)
      total += figure(event, member);
  }
  return total;
}

static Table *managed_memory(const json_t *events, bool is_for_people) {
  Table *table = table_new("Total HtoD Migration Size (MB)|Total DtoH Migration Size (MB)|"
                           "Total CPU Page Faults|Total GPU PageFaults");
  table_row(table);
  add_number(table, unified_total(events, "HtoD", "bytes") / MEGABYTE, 3, is_for_people);
  add_number(table, unified_total(events, "DtoH", "bytes") / MEGABYTE, 3, is_for_people);
  add_number(table, unified_total(events, "cpu", "count"), 0, is_for_people);
  add_number(table, unified_total(events, "gpu", "count"), 0, is_for_people);
  return table;
}

static void add_gpu_event(Table *table, const json_t *event, bool is_for_people) {
  static const char *const whole[] = {"start_ns", "time_ns", "correlation", "grid.0",  "grid.1",
                                      "grid.2",   "block.0", "block.1",     "block.2", "registers"};
  static const char *const sizes[] = {"static_shared_bytes", "dynamic_shared_bytes", "bytes"};
  table_row(table);
  for (size_t i = 0; i < COUNT_OF(whole); i++)
    add_number(table, figure(event, whole[i]), 0, is_for_people);
  for (size_t i = 0; i < COUNT_OF(sizes); i++)
    add_number(table, figure(event, sizes[i]) / MEGABYTE, 3, is_for_people);
  add_number(table, figure(event, "bytes") / MEGABYTE / (figure(event, "time_ns") / 1e9), 3,
             is_for_people);
  for (int is_source = 1; is_source >= 0; is_source--)
    table_add(table, "%s", event_memory(event, is_source) ? event_memory(event, is_source) : "");
  table_add(table, MODELLED_DEVICE " (%lld)", report_number(event, "device"));
  table_add(table, "1");
  table_take(table, g_strdup(""));
  table_add(table, "%lld", shown_stream(event));
  table_take(table, nsys_event_name(event));
}

static Table *gpu_trace(const json_t *events, bool is_for_people) {
  Table *table = table_new(
      "Start (ns)|Duration (ns)|CorrId|GrdX|GrdY|GrdZ|BlkX|BlkY|BlkZ|Reg/Trd|StcSMem (MB)|"
      "DymSMem (MB)|Bytes (MB)|Throughput (MB/s)|SrcMemKd|DstMemKd|Device|Ctx|GreenCtx|Strm|Name");
  EACH_JSON(event, events) add_gpu_event(table, event, is_for_people);
  return table;
}

static Table *call_trace(const json_t *events, bool is_for_people) {
  Table *table = table_new("Start (ns)|Duration (ns)|Name|CorrID|Pid|Tid");
  EACH_JSON(event, events) {
    table_row(table);
    add_number(table, figure(event, "start_ns"), 0, is_for_people);
    add_number(table, figure(event, "time_ns"), 0, is_for_people);
    table_take(table, nsys_event_name(event));
    add_number(table, figure(event, "correlation"), 0, is_for_people);
    add_number(table, figure(event, "process"), 0, is_for_people);
    add_number(table, figure(event, "thread"), 0, is_for_people);
  }
  return table;
}

enum { USUAL_REPORTS = 5 }; /* the first ones; that on managed memory follows them */
static const Report reports[] = {
    {"nvtx_sum", "nvtxsum", "NVTX Range Summary", "range", "NV Tools Extension (NVTX)", "rrrrrrrrl",
     ranges},
    {"cuda_api_sum", "cudaapisum", "CUDA API Summary", "api", "CUDA trace", "rrrrrrrrl", calls},
    {"cuda_gpu_kern_sum", "gpukernsum", "CUDA GPU Kernel Summary", "kernel", "CUDA kernel",
     "rrrrrrrrl", kernels},
    {"cuda_gpu_mem_time_sum", "gpumemtimesum", "CUDA GPU MemOps Summary (by Time)", "memory",
     "GPU memory", "rrrrrrrrl", copy_times},
    {"cuda_gpu_mem_size_sum", "gpumemsizesum", "CUDA GPU MemOps Summary (by Size)", "memory",
     "GPU memory", "rrrrrrrl", copy_sizes},
    {"um_total_sum", "unifiedmemorytotals", "Unified Memory Totals Summary", "memory|faults",
     "unified memory", "r", managed_memory},
    {"cuda_gpu_trace", "gputrace", "CUDA GPU Trace", "kernel|memory", "GPU trace",
     "rrrrrrrrrrrrrrlllrrrl", gpu_trace},
    {"cuda_api_trace", "cudaapitrace", "CUDA API Trace", "api", "CUDA trace", "rrlr", call_trace},
};

const Report *nsys_report(const char *name) {
  g_autoptr(GString) all = g_string_new("");
  for (const Report *report = reports; report < reports + COUNT_OF(reports); report++) {
    if (strcmp(name, report->name) == 0 || strcmp(name, report->old_name) == 0) return report;
    g_string_append_printf(all, "%s%s", all->len ? ", " : "", report->name);
  }
  fail("cuemu does not support the report '%s'; it has %s", name, all->str);
}

GPtrArray *nsys_default_reports(const json_t *trace) {
  bool has_unified = false;
  EACH_JSON(event, trace) has_unified |= event_is_unified(event);
  GPtrArray *chosen = g_ptr_array_new();
  for (int i = 0; i < USUAL_REPORTS + has_unified; i++)
    g_ptr_array_add(chosen, (void *)&reports[i]);
  return chosen;
}

void nsys_print_report(const Report *report, const json_t *trace, const char *format,
                       const char *path, FILE *out) {
  json_t *events = trace_select(trace, report->types);
  bool is_for_people = strcmp(format, "column") == 0;
  g_autoptr(GPtrArray) table = report->make(events, is_for_people);
  if (!json_array_size(events))
    fprintf(is_for_people ? out : stderr, "SKIPPED: %s does not contain %s data.\n", path,
            report->data);
  else if (is_for_people)
    table_print(table, &(TableStyle){1, 2, report->sides, .centres_header = true, .has_rule = true},
                out);
  else
    table_print_csv(table, QUOTE_IF_NEEDED, strcmp(format, "csv") == 0 ? ',' : '\t', out);
  json_decref(events);
}
