#include "tools/profile/trace.h"
#include "base/util.h"
#include "tools/profile/sharing.h"
#include <math.h>
#include <string.h>

static void add_event(GPtrArray *events, json_t *event, const char *type) {
  json_object_set_new(event, "type", json_string(type));
  g_ptr_array_add(events, event);
}

static json_t *kernel_event(const json_t *launch) {
  static const char *const kept[] = {"process",
                                     "start_ns",
                                     "stream",
                                     "device",
                                     "correlation",
                                     "profiling",
                                     "grid",
                                     "block",
                                     "registers",
                                     "static_shared_bytes",
                                     "dynamic_shared_bytes",
                                     "share_of_gpu"};
  json_t *event = json_pack("{sO sf}", "name", json_object_get(launch, "kernel"), "time_ns",
                            figure(launch, "timing.time_ns") + figure(launch, "fault_ns"));
  for (size_t i = 0; i < COUNT_OF(kept); i++)
    json_object_set(event, kept[i], json_object_get(launch, kept[i]));
  return event;
}

static void add_timeline(GPtrArray *events, const json_t *timeline, const json_t *calls) {
  static const char *const lists[][2] = {
      {"calls", "api"}, {"ranges", "range"}, {"faults", "faults"}, {"migrations", "memory"}};
  for (size_t i = 0; i < COUNT_OF(lists); i++) {
    EACH_JSON(event, json_object_get(timeline, lists[i][0])) {
      json_object_set(event, "process", json_object_get(timeline, "process"));
      add_event(events, event, lists[i][1]);
      if (event_is(event, "memory")) json_object_set_new(event, "unified", json_true());
      if (event_is_unified(event)) profile_add_call(event, calls);
    }
  }
}

static int compare_numbers(double a, double b) { return (a > b) - (a < b); }

static int compare_starts(const void *a, const void *b) {
  return compare_numbers(figure(*(json_t *const *)a, "start_ns"),
                         figure(*(json_t *const *)b, "start_ns"));
}

json_t *trace_of(json_t *report) {
  g_autoptr(GPtrArray) events = g_ptr_array_new();
  json_t *launches = profile_launches(report, "modelled"), *trace = json_array(),
         *calls = profile_calls(report);
  EACH_JSON(timeline, json_object_get(report, "timelines")) add_timeline(events, timeline, calls);
  EACH_JSON(transfer, json_object_get(report, "transfers")) {
    profile_add_call(transfer, calls);
    add_event(events, transfer, "memory");
  }
  EACH_JSON(launch, launches) {
    if (isfinite(figure(launch, "timing.time_ns")))
      add_event(events, kernel_event(launch), "kernel");
  }
  g_ptr_array_sort(events, compare_starts);
  sharing_apply(report, events);
  g_ptr_array_sort(events, compare_starts);
  for (guint i = 0; i < events->len; i++) json_array_append(trace, events->pdata[i]);
  json_decref(launches);
  json_decref(calls);
  return trace;
}

bool event_is(const json_t *event, const char *types) {
  const char *type = report_string(event, "type");
  return *type && strstr(types, type);
}

bool event_is_unified(const json_t *event) {
  return event_is(event, "faults") || json_is_true(json_object_get(event, "unified"));
}

json_t *trace_select(const json_t *trace, const char *types) {
  json_t *events = json_array();
  EACH_JSON(event, trace) {
    if (event_is(event, types)) json_array_append(events, event);
  }
  return events;
}

const char *event_memory(const json_t *event, bool is_source) {
  const char *kind = report_string(event, "kind");
  if (!event_is(event, "memory") || !*kind) return NULL;
  if (strcmp(kind, "memset") == 0) return is_source ? "Device" : NULL;
  if (event_is_unified(event)) return "Managed";
  if (kind[is_source ? 0 : strlen(kind) - 1] == 'D') return "Device";
  return json_is_true(json_object_get(event, "pageable")) ? "Pageable" : "Pinned";
}

void trace_label(const json_t *report, const char *prefix) {
  const json_t *launches = json_object_get(report, "launches"),
               *timelines = json_object_get(report, "timelines");
  fprintf(stderr, "%s " TRACE_MODELLED "\n", prefix);
  fprintf(stderr,
          "%s If the program reads the host's clocks, the times that it prints are the "
          "emulation's, and say nothing about a GPU.\n",
          prefix);
  profile_label_events(report, prefix);
  launches_label(launches, prefix);
  size_t unfinished = 0;
  EACH_JSON(launch, launches) unfinished += json_is_false(json_object_get(launch, "finished"));
  if (unfinished)
    fprintf(stderr, "%s Launches that did not finish are left out: %zu.\n", prefix, unfinished);
  sharing_label(report, prefix);
  EACH_JSON(timeline, timelines) {
    if (report_number(timeline, "dropped"))
      fprintf(stderr,
              "%s The last %lld calls and ranges of process %lld are left out, since there were "
              "too many.\n",
              prefix, report_number(timeline, "dropped"), report_number(timeline, "process"));
  }
}

static int compare_values(const void *a, const void *b) {
  return compare_numbers(*(const double *)a, *(const double *)b);
}

static int compare_totals(const void *a, const void *b) {
  return compare_numbers(((const Summary *)b)->total, ((const Summary *)a)->total);
}

static void finish(Summary *summary) {
  g_array_sort(summary->values, compare_values);
  const double *values = &g_array_index(summary->values, double, 0);
  guint count = summary->values->len;
  double squares = 0;
  for (guint i = 0; i < count; i++) summary->total += values[i];
  summary->count = count;
  summary->mean = summary->total / count;
  summary->median = (values[(count - 1) / 2] + values[count / 2]) / 2;
  summary->least = values[0];
  summary->greatest = values[count - 1];
  for (guint i = 0; i < count; i++) squares += pow(values[i] - summary->mean, 2);
  summary->deviation = count > 1 ? sqrt(squares / (count - 1)) : 0;
}

GArray *trace_summarise(const json_t *events, EventName *name, const char *member) {
  GArray *summaries = g_array_new(false, false, sizeof(Summary));
  g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
  EACH_JSON(event, events) {
    g_autofree char *key = name(event);
    GArray *values = g_hash_table_lookup(by_name, key);
    if (!values) {
      values = g_array_new(false, false, sizeof(double));
      Summary summary = {g_strdup(key), event, .values = values};
      g_hash_table_insert(by_name, summary.name, values);
      g_array_append_val(summaries, summary);
    }
    g_array_append_vals(values, &(double){round(figure(event, member))}, 1);
  }
  for (guint i = 0; i < summaries->len; i++) finish(&g_array_index(summaries, Summary, i));
  g_array_sort(summaries, compare_totals);
  return summaries;
}

double trace_total(const json_t *events, const char *member) {
  double total = 0;
  EACH_JSON(event, events) total += round(json_number_value(json_object_get(event, member)));
  return total;
}
