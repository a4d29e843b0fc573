/* Two ways to look at a timeline without Nsight Systems: a file for a viewer, and a chart in text.
 */
#include "base/util.h"
#include "tools/common/tool.h"
#include "tools/profile/nsys/nsys.h"
#include <math.h>
#include <string.h>

/* ---- The file ---- */

/* A viewer draws a row for each "thread", and needs the events of one row to nest. */
static char *row_name(const json_t *event) {
  if (event_is(event, "faults")) return nsys_event_name(event);
  if (event_is_unified(event))
    return g_strconcat("Unified memory ", report_string(event, "kind"), NULL);
  if (event_is(event, "kernel|memory")) return g_strdup_printf("Stream %lld", shown_stream(event));
  if (strcmp(report_string(event, "style"), "StartEnd") == 0)
    return g_strconcat("NVTX ", report_string(event, "name"), NULL);
  return g_strdup_printf("Host thread %lld", report_number(event, "thread"));
}

static json_int_t row_number(json_t *rows, json_t *slices, const json_t *event) {
  g_autofree char *name = row_name(event);
  json_int_t process = report_number(event, "process");
  g_autofree char *key = g_strdup_printf("%lld %s", process, name);
  if (json_object_get(rows, key)) return report_number(rows, key);
  json_int_t number = (json_int_t)json_object_size(rows) + 1;
  json_object_set_new(rows, key, json_integer(number));
  json_array_append_new(slices, json_pack("{ss ss sI sI s{ss}}", "ph", "M", "name", "thread_name",
                                          "pid", process, "tid", number, "args", "name", name));
  return number;
}

void nsys_save(const json_t *trace, const char *path) {
  json_t *slices = json_array(), *rows = json_object();
  json_t *file = json_pack("{so ss}", "traceEvents", slices, "displayTimeUnit", "ns");
  EACH_JSON(event, trace) {
    g_autofree char *name = nsys_event_name(event);
    json_int_t row = row_number(rows, slices, event);
    json_array_append_new(
        slices, json_pack("{ss ss sf sf sI sI sO}", "ph", "X", "name", name, "ts",
                          figure(event, "start_ns") / 1000, "dur", figure(event, "time_ns") / 1000,
                          "pid", report_number(event, "process"), "tid", row, "args", event));
  }
  profile_save(file, "nsys", path);
  json_decref(file);
  json_decref(rows);
}

json_t *nsys_load(const char *path) {
  json_t *file = profile_load("nsys", path), *trace = json_array();
  EACH_JSON(slice, json_object_get(file, "traceEvents")) {
    json_t *event = json_object_get(slice, "args");
    if (json_object_get(event, "type")) json_array_append(trace, event);
  }
  json_decref(file);
  return trace;
}

/* ---- The chart ---- */

enum { COLUMNS = 80, LANES = 4 };
static const char *const lane_names[LANES] = {"To the device", "Kernels", "To the host",
                                              "Other copies"};

typedef struct {
  double start, end; /* on an axis that leaves out the GPU's idle time */
  int lane;
} Bar;

static int lane_of(const json_t *event) {
  const char *kind = report_string(event, "kind");
  return strcmp(kind, "HtoD") == 0   ? 0
         : event_is(event, "kernel") ? 1
         : strcmp(kind, "DtoH") == 0 ? 2
                                     : 3;
}

/* Returns how long the GPU was busy. */
static double make_bars(const json_t *trace, long long process, GArray *bars) {
  double idle = 0, busy_until = 0;
  EACH_JSON(event, trace) {
    if (report_number(event, "process") != process || !event_is(event, "kernel|memory")) continue;
    double start = figure(event, "start_ns"), end = start + figure(event, "time_ns");
    idle += fmax(0, start - busy_until);
    busy_until = fmax(busy_until, end);
    g_array_append_vals(bars, &(Bar){start - idle, end - idle, lane_of(event)}, 1);
  }
  return busy_until - idle;
}

static void print_lane(const GArray *bars, int lane, double busy, FILE *out) {
  double shares[COLUMNS] = {0}, width = busy / COLUMNS;
  bool is_used = false;
  for (guint i = 0; i < bars->len; i++) {
    const Bar *bar = &g_array_index(bars, Bar, i);
    if (bar->lane != lane) continue;
    is_used = true;
    for (int column = (int)(bar->start / width); column < COLUMNS && column * width < bar->end;
         column++)
      shares[column] +=
          (fmin(bar->end, (column + 1) * width) - fmax(bar->start, column * width)) / width;
  }
  if (!is_used) return;
  fprintf(out, " %-13s |", lane_names[lane]);
  for (int column = 0; column < COLUMNS; column++)
    fputc(shares[column] >= 0.5 ? '#' : shares[column] > 0 ? '-' : ' ', out);
  fputs("|\n", out);
}

static void print_process(const json_t *trace, long long process, FILE *out) {
  g_autoptr(GArray) bars = g_array_new(false, false, sizeof(Bar));
  double busy = make_bars(trace, process, bars), sum = 0;
  if (!(busy > 0)) return;
  fprintf(
      out,
      "\nThe modelled GPU of process %lld, without its idle time ('#' busy, '-' partly busy):\n",
      process);
  for (int lane = 0; lane < LANES; lane++) print_lane(bars, lane, busy, out);
  for (guint i = 0; i < bars->len; i++)
    sum += g_array_index(bars, Bar, i).end - g_array_index(bars, Bar, i).start;
  fprintf(out, "It was busy for %.3f ms. ", busy / 1e6);
  if (sum - busy < 1)
    fputs("Nothing overlapped.\n", out);
  else
    fprintf(out, "Without overlap, the same work would take %.3f ms.\n", sum / 1e6);
}

void nsys_print_chart(const json_t *trace, FILE *out) {
  g_autoptr(GHashTable) drawn = g_hash_table_new(NULL, NULL);
  EACH_JSON(event, trace) {
    long long process = report_number(event, "process");
    if (g_hash_table_add(drawn, GINT_TO_POINTER(process))) print_process(trace, process, out);
  }
}
