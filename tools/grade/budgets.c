/* Holding what a program's kernels did against a test's limits on their accesses and their time. */
#include "base/formats/report_format.h"
#include "tools/grade/grade.h"
#include <fnmatch.h>
#include <math.h>
#include <string.h>

/* Over all the launches that count. */
typedef struct {
  unsigned launches;
  double conflicts, sectors, shared_reads, global_reads, microseconds;
  double sectors_per_request; /* the worst of any launch's loads or stores */
} Totals;

static double count_at(const json_t *object, const char *group, const char *key) {
  return json_number_value(json_object_get(json_object_get(object, group), key));
}

static double sectors_per_request(const json_t *launch, const char *group) {
  return count_at(launch, group, "sectors") / MAX(1, count_at(launch, group, "requests"));
}

static double of_global_atomics(const json_t *profile, const char *key) {
  return count_at(profile, "global_atomics", key) + count_at(profile, "global_reductions", key);
}

static void add_launch(Totals *totals, const json_t *launch) {
  const json_t *profile = json_object_get(launch, "profile");
  totals->launches++;
  totals->conflicts += count_at(launch, "shared_loads", "conflicts") +
                       count_at(launch, "shared_stores", "conflicts");
  totals->sectors += count_at(launch, "global_loads", "sectors") +
                     count_at(launch, "global_stores", "sectors") +
                     of_global_atomics(profile, "sectors");
  totals->shared_reads += count_at(launch, "shared_loads", "requests") +
                          count_at(profile, "shared_atomics", "requests");
  totals->global_reads +=
      count_at(launch, "global_loads", "requests") + of_global_atomics(profile, "requests");
  totals->microseconds += count_at(profile, "modelled", "time_ns") / 1000;
  double worst = MAX(sectors_per_request(launch, "global_loads"),
                     sectors_per_request(launch, "global_stores"));
  totals->sectors_per_request = MAX(totals->sectors_per_request, worst);
}

/* A pattern may name a kernel with or without its parameters. */
static bool is_counted(const Budgets *budgets, const json_t *launch) {
  const char *name = report_string(launch, "kernel");
  g_autofree char *bare = g_strndup(name, strcspn(name, "<("));
  bool is_named = !*budgets->kernels;
  for (char **pattern = budgets->kernels; *pattern; pattern++)
    is_named |= !fnmatch(*pattern, name, FNM_NOESCAPE) || !fnmatch(*pattern, bare, FNM_NOESCAPE);
  return is_named && json_is_true(json_object_get(launch, "finished"));
}

bool budgets_need_banks(const Budgets *budgets) {
  return isfinite(budgets->bank_conflicts) || isfinite(budgets->sectors_per_request) ||
         isfinite(budgets->global_sectors) || budgets->least_shared_percent > 0;
}

bool budgets_need_counters(const Budgets *budgets) {
  return isfinite(budgets->global_sectors) || isfinite(budgets->microseconds) ||
         budgets->least_shared_percent > 0;
}

#define MISSED(verdict, ...) (*reason = g_strdup_printf(__VA_ARGS__), verdict)

const char *budget_missed(const Budgets *budgets, const json_t *report, char **reason) {
  Totals totals = {0};
  EACH_JSON(launch, json_object_get(report, "launches")) {
    if (is_counted(budgets, launch)) add_launch(&totals, launch);
  }
  g_autofree char *named = g_strjoinv("' or '", budgets->kernels);
  double percent = 100 * totals.shared_reads / MAX(1, totals.shared_reads + totals.global_reads);
  if (!totals.launches && *named)
    return MISSED("no launch", "The test is about a kernel called '%s', but none ran.", named);
  if (!totals.launches)
    return MISSED("no launch", "The test limits a kernel's accesses, but no kernel ran.");
  if (percent < budgets->least_shared_percent)
    return MISSED("too little shared memory",
                  "%.0f of the kernels' %.0f reads (%.3g%%) are from shared memory, and at least "
                  "%g%% have to be.",
                  totals.shared_reads, totals.shared_reads + totals.global_reads, percent,
                  budgets->least_shared_percent);
  if (totals.conflicts > budgets->bank_conflicts)
    return MISSED("bank conflicts", "There are %.0f bank conflicts, and the limit is %.15g.",
                  totals.conflicts, budgets->bank_conflicts);
  if (totals.sectors_per_request > budgets->sectors_per_request)
    return MISSED(
        "uncoalesced",
        "A launch touches %.1f sectors of global memory per request, and the limit is %g.",
        totals.sectors_per_request, budgets->sectors_per_request);
  if (totals.sectors > budgets->global_sectors)
    return MISSED("too many sectors",
                  "The kernels touch %.0f sectors of global memory, and the limit is %.15g.",
                  totals.sectors, budgets->global_sectors);
  if (totals.microseconds > budgets->microseconds)
    return MISSED(
        "too slow",
        "In cuemu's model of an H100 the kernels take %.2f microseconds, and the limit is %.15g.",
        totals.microseconds, budgets->microseconds);
  return NULL;
}
