#include "tools/common/witness.h"
#include <string.h>

typedef struct {
  GPtrArray *races;
  const Reruns *reruns;
  uint64_t seconds;
  bool reads_poison; /* the program reads shared memory that it has not written */
} Batch;

static json_t *site_of(const json_t *finding, size_t index) {
  return json_array_get(json_object_get(finding, "sites"), index);
}

static bool has_thread(const json_t *site) {
  return json_is_array(json_object_get(site, "thread"));
}

static void append_side(GString *text, const char *option, const json_t *site) {
  static const char *const keys[] = {"block", "thread"};
  g_string_append_printf(text, "%s=%lld", option, report_number(site, "line"));
  if (!has_thread(site)) return;
  g_string_append_printf(text, ":%s", report_string(site, "access"));
  for (size_t i = 0; i < COUNT_OF(keys); i++) {
    EACH_JSON(part, json_object_get(site, keys[i]))
    g_string_append_printf(text, "%c%lld", part_at ? ',' : ':', json_integer_value(part));
  }
}

static bool is_same_access(const json_t *a, const json_t *b) {
  return report_number(a, "line") == report_number(b, "line") &&
         strcmp(report_string(a, "access"), report_string(b, "access")) == 0;
}

/* A race names its later access first. That is all there is to go by for a copy or the host. */
static bool came_in_order(const json_t *report, const json_t *first, const json_t *second) {
  if (has_thread(first) && has_thread(second)) return json_is_true(json_object_get(report, "held"));
  EACH_JSON(finding, json_object_get(report, "findings")) {
    if (is_same_access(site_of(finding, 0), second) && is_same_access(site_of(finding, 1), first))
      return true;
  }
  return false;
}

/* The outcome of a run in which that site of the race comes first; NULL if it would not. */
static json_t *run_order(const Batch *batch, const json_t *race, size_t first, const char *base) {
  g_autoptr(GString) options = g_string_new(base);
  append_side(options, "--hold", site_of(race, !first));
  append_side(options, " --until", site_of(race, first));
  g_autofree char *schedule = g_strconcat("--schedule=warp ", options->str, NULL);
  g_auto(Rerun) run = rerun(batch->reruns, schedule, batch->seconds);
  if (run.failure || !came_in_order(run.report, site_of(race, first), site_of(race, !first)))
    return NULL;
  json_t *outcome = rerun_outcome(&run);
  json_object_update_new(outcome,
                         json_pack("{si ss}", "first", (int)first, "options", options->str));
  return outcome;
}

static json_t *run_orders(const Batch *batch, const json_t *race, const char *base) {
  json_t *orders = json_array();
  for (size_t first = 2; first-- > 0;) {
    json_t *outcome = run_order(batch, race, first, base);
    if (outcome) json_array_append_new(orders, outcome);
  }
  return orders;
}

static bool prints_the_same(const json_t *a, const json_t *b) {
  return json_equal(json_object_get(a, "stdout"), json_object_get(b, "stdout"));
}

static const char *effect_of(const Batch *batch, const json_t *race, const json_t *orders,
                             const char *base) {
  const json_t *one = json_array_get(orders, 0), *other = json_array_get(orders, 1);
  if (!other) return "unknown";
  if (prints_the_same(one, other)) return "same";
  /* A program that prints the time differs in any two runs. */
  json_t *again = run_order(batch, race, report_number(one, "first"), base);
  bool repeats = prints_the_same(one, again);
  json_decref(again);
  return repeats ? "differs" : "unsteady";
}

static json_t *witness_under(const Batch *batch, const json_t *race, const char *base) {
  json_t *orders = run_orders(batch, race, base);
  return json_pack("{ss so}", "effect", effect_of(batch, race, orders, base), "orders", orders);
}

static bool has_effect(const json_t *witness, const char *effect) {
  return strcmp(report_string(witness, "effect"), effect) == 0;
}

static json_t *better_of(json_t *witness, json_t *other) {
  bool is_better = has_effect(other, "differs") || has_effect(witness, "unknown");
  json_decref(is_better ? witness : other);
  return is_better ? other : witness;
}

static bool is_access(const json_t *site, const char *access) {
  return has_thread(site) && strcmp(report_string(site, "access"), access) == 0;
}

/* An update is lost only if the other thread's write falls between its read and its write. So to
 * put the read first, this holds back the write that follows it on its line. */
static json_t *witness_of_lost_update(const Batch *batch, const json_t *race, size_t reader) {
  json_t *of_writes = json_deep_copy(race), *orders = json_array();
  json_object_set_new(site_of(of_writes, reader), "access", json_string("write"));
  json_t *lost = run_order(batch, of_writes, !reader, "");
  json_t *kept = lost ? run_order(batch, race, !reader, "") : NULL;
  json_decref(of_writes);
  if (kept) json_array_append_new(orders, kept);
  if (lost) json_object_set_new(lost, "first", json_integer((json_int_t)reader));
  if (lost) json_array_append_new(orders, lost);
  return json_pack("{ss so}", "effect", effect_of(batch, race, orders, ""), "orders", orders);
}

/* The default schedule changes nothing but this one order. If the two accesses do not meet in it,
 * they may in the random schedule that showed them. Poison is NaN, which swallows any difference,
 * whereas a GPU's fresh shared memory often holds zeros. */
static void find_witness(uint64_t index, void *context) {
  const Batch *batch = context;
  json_t *race = batch->races->pdata[index], *witness = witness_under(batch, race, "");
  size_t reader = is_access(site_of(race, 1), "read");
  if (has_effect(witness, "same") && is_access(site_of(race, reader), "read") &&
      is_access(site_of(race, !reader), "write"))
    witness = better_of(witness, witness_of_lost_update(batch, race, reader));
  g_autofree char *seeded =
      g_strdup_printf("--schedule=random --seed=%lld ",
                      json_integer_value(json_array_get(json_object_get(race, "seeds"), 0)));
  if (has_effect(witness, "unknown"))
    witness = better_of(witness, witness_under(batch, race, seeded));
  for (int is_seeded = 0; is_seeded < 2 && batch->reads_poison; is_seeded++) {
    g_autofree char *base = g_strconcat("--shared-fill=zero ", is_seeded ? seeded : "", NULL);
    if (has_effect(witness, "same")) witness = better_of(witness, witness_under(batch, race, base));
  }
  json_object_set_new(race, "witness", witness);
}

static bool is_race(const json_t *finding) {
  return g_str_has_suffix(report_string(finding, "kind"), "-race");
}

void witnesses_find(json_t *report, const Reruns *reruns, uint64_t seconds, unsigned jobs) {
  g_autoptr(GPtrArray) races = g_ptr_array_new();
  const json_t *findings = json_object_get(report, "findings");
  Batch batch = {races, reruns, seconds, false};
  EACH_JSON(finding, findings) {
    batch.reads_poison |= strcmp(report_string(finding, "kind"), "shared-uninit") == 0;
    if (is_race(finding) && !is_race(report_cause_of(findings, finding)) &&
        report_number(site_of(finding, 0), "line") && report_number(site_of(finding, 1), "line"))
      g_ptr_array_add(races, finding);
  }
  batch.reads_poison &= !options_in_effect(reruns->options).shared_fill;
  in_parallel(races->len, jobs, find_witness, &batch);
}
