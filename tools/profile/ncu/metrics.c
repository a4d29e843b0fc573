#include "tools/profile/ncu/metrics.h"
#include "tools/common/tool.h"
#include "tools/profile/formulas.h"
#include <string.h>

enum { COUNTED, MODELLED };

typedef struct {
  const char *names, *unit;
  int source;
  bool is_counter;
  int formula; /* its line in metrics.def */
} Metric;

static const Metric metrics[] = {
#define COUNTER(names, unit, source, formula) {names, unit, source, true, __LINE__},
#define METRIC(names, unit, source, formula) {names, unit, source, false, __LINE__},
#include "tools/profile/ncu/metrics.def"
#undef COUNTER
#undef METRIC
};

static double evaluate(const Metric *metric, const json_t *launch) {
  switch (metric->formula) {
#define METRIC(names, unit, source, formula)                                                       \
  case __LINE__: return formula;
#define COUNTER METRIC
#include "tools/profile/ncu/metrics.def"
  }
  return NAN;
}

/* From each name to its Metric. */
static GHashTable *by_name(void) {
  static GHashTable *table;
  if (table) return table;
  table = g_hash_table_new(g_str_hash, g_str_equal);
  for (const Metric *metric = metrics; metric < metrics + COUNT_OF(metrics); metric++) {
    for (char **name = g_strsplit(metric->names, "|", -1); *name; name++) {
      g_hash_table_insert(table, *name, (void *)metric);
      if (metric->is_counter && g_str_has_prefix(*name, "smsp__"))
        g_hash_table_insert(table, g_strconcat("sm", *name + strlen("smsp"), NULL), (void *)metric);
    }
  }
  return table;
}

/* The model spreads work evenly over the SMs, and does not divide L2 or DRAM. */
static Reading roll_up(Reading total, const char *name, const char *ending, const json_t *launch) {
  if (strcmp(ending, ".sum") == 0) return total;
  double instances = SMS * (g_str_has_prefix(name, "smsp__") ? SCHEDULERS_PER_SM : 1);
  if (strcmp(ending, ".avg") == 0 && g_regex_match_simple("^(sm|smsp|l1tex)__", name, 0, 0))
    return (Reading){total.value / instances, total.unit, true, true};
  if (strcmp(ending, ".sum.per_second") != 0) return (Reading){NAN, "", false, false};
  g_autofree char *unit = g_strconcat(*total.unit ? total.unit : "1", "/s", NULL);
  return (Reading){total.value / SECONDS, g_intern_string(unit), true, true};
}

Reading metric_read(const char *name, const json_t *launch) {
  g_autofree char *base = g_strndup(name, strcspn(name, "."));
  const Metric *metric = g_hash_table_lookup(by_name(), name);
  if (!metric) metric = g_hash_table_lookup(by_name(), base);
  if (!metric) return (Reading){NAN, "", false, false};
  Reading reading = {evaluate(metric, launch), metric->unit, true, metric->source == MODELLED};
  const char *ending = name + strlen(base);
  if (metric->is_counter) return roll_up(reading, name, ending, launch);
  return g_hash_table_contains(by_name(), name) ? reading : (Reading){NAN, "", false, false};
}

static int compare_names(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *metric_names(void) {
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  GHashTableIter each;
  g_hash_table_iter_init(&each, by_name());
  for (void *name, *metric; g_hash_table_iter_next(&each, &name, &metric);)
    g_ptr_array_add(names, g_strconcat(name, ((Metric *)metric)->is_counter ? ".sum" : "", NULL));
  g_ptr_array_sort(names, compare_names);
  return names;
}

static void add_once(GPtrArray *names, const char *name) {
  if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
    g_ptr_array_add(names, g_strdup(name));
}

/* An item that stands for nothing stays as it is, to be shown as n/a. */
static void expand(GPtrArray *names, const char *item, const GPtrArray *all) {
  g_autoptr(GRegex) regex = NULL;
  if (g_str_has_prefix(item, "regex:")) regex = profile_regex(strchr(item, ':') + 1, "--metrics");
  g_autofree char *base = g_strconcat(item, ".", NULL);
  bool has_found = false;
  for (guint i = 0; i < all->len; i++) {
    const char *name = all->pdata[i];
    bool fits = regex ? g_regex_match(regex, name, 0, NULL)
                      : !strchr(item, '.') && g_str_has_prefix(name, base);
    if (fits) add_once(names, name);
    has_found |= fits;
  }
  if (!has_found) add_once(names, item);
}

GPtrArray *metrics_expand(const GPtrArray *items) {
  g_autoptr(GPtrArray) all = metric_names();
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < items->len; i++) expand(names, items->pdata[i], all);
  g_ptr_array_sort(names, compare_names);
  return names;
}
