#include "tools/common/outcomes.h"
#include "base/formats/report_format.h"
#include "tools/common/tool.h"
#include <stdlib.h>
#include <string.h>

enum { SHOWN_OUTCOMES = 5, SHOWN_LINES = 3, SHOWN_SEEDS = 4, SHOWN_WIDTH = 100 };

json_t *outcomes_new(void) {
  return json_pack("{si ss sn s[] s[]}", "format", REPORT_FORMAT, "schedule", "random", "seed",
                   "findings", "outcomes");
}

static void sort_array(json_t *array, int (*compare)(const void *, const void *)) {
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  EACH_JSON(item, array) g_ptr_array_add(items, json_incref(item));
  g_ptr_array_sort(items, compare);
  json_array_clear(array);
  for (guint i = 0; i < items->len; i++) json_array_append_new(array, items->pdata[i]);
}

static int compare_integers(const void *a, const void *b) {
  return three_way(json_integer_value(*(json_t *const *)a),
                   json_integer_value(*(json_t *const *)b));
}

static json_t *seeds_of(const json_t *item) { return json_object_get(item, "seeds"); }
static json_int_t first_seed(const json_t *item) {
  return json_integer_value(json_array_get(seeds_of(item), 0));
}

static char *site_key(const json_t *site) {
  return g_strdup_printf("%s:%09lld", report_string(site, "file"), report_number(site, "line"));
}

/* A race is the same whichever of its accesses came first. */
static char *finding_key(const json_t *finding) {
  const json_t *sites = json_object_get(finding, "sites");
  const char *kind = report_string(finding, "kind");
  g_autofree char *one = site_key(json_array_get(sites, 0));
  g_autofree char *other = site_key(json_array_get(
      sites, g_str_has_suffix(kind, "-race") || strcmp(kind, "barrier-divergence") == 0));
  bool swapped = json_array_size(sites) > 1 && strcmp(one, other) > 0;
  return g_strjoin("\n", report_string(finding, "severity"), swapped ? other : one, kind,
                   swapped ? one : other, report_string(finding, "variable"), NULL);
}

static char *outcome_key(const json_t *outcome) {
  return g_strdup_printf("%lld %s", report_number(outcome, "exit"),
                         report_string(outcome, "stdout"));
}

/* When several seeds give the same item, the description from the lowest seed is kept. */
static void add_item(json_t *items, const json_t *item, char *(*key_of)(const json_t *)) {
  g_autofree char *key = key_of(item);
  EACH_JSON(known, items) {
    g_autofree char *known_key = key_of(known);
    if (strcmp(key, known_key) != 0) continue;
    if (!seeds_of(known) || !seeds_of(item)) return;
    json_t *seeds = json_copy(seeds_of(known));
    json_array_extend(seeds, seeds_of(item));
    sort_array(seeds, compare_integers);
    if (first_seed(item) < first_seed(known)) json_object_update_new(known, json_deep_copy(item));
    json_object_set_new(known, "seeds", seeds);
    return;
  }
  json_array_append_new(items, json_deep_copy(item));
}

void outcomes_join(json_t *report, const json_t *other) {
  report_merge_coverage(report, other);
  EACH_JSON(finding, json_object_get(other, "findings"))
  add_item(json_object_get(report, "findings"), finding, finding_key);
  EACH_JSON(outcome, json_object_get(other, "outcomes")) {
    /* One without seeds is a witness's, and comes with its finding. */
    if (json_array_size(seeds_of(outcome)))
      add_item(json_object_get(report, "outcomes"), outcome, outcome_key);
  }
}

static int compare_findings(const void *a, const void *b) {
  g_autofree char *one = finding_key(*(json_t *const *)a),
                  *other = finding_key(*(json_t *const *)b);
  return strcmp(one, other);
}

/* The commonest first. */
static int compare_outcomes(const void *left, const void *right) {
  const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
  int order = three_way(json_array_size(seeds_of(b)), json_array_size(seeds_of(a)));
  return order ? order : three_way(first_seed(a), first_seed(b));
}

static const json_t *orders_of(const json_t *finding) {
  return json_object_get(json_object_get(finding, "witness"), "orders");
}

static bool has_effect(const json_t *finding, const char *effect) {
  return strcmp(report_string(json_object_get(finding, "witness"), "effect"), effect) == 0;
}

static bool has_output_of(const json_t *outcomes, const json_t *order) {
  EACH_JSON(outcome, outcomes) {
    if (json_equal(json_object_get(outcome, "stdout"), json_object_get(order, "stdout")))
      return true;
  }
  return false;
}

/* If all seeds have printed the same, what the witnesses print is the news. */
static void add_witnessed_outcomes(json_t *report) {
  json_t *outcomes = json_object_get(report, "outcomes");
  if (json_array_size(outcomes) != 1) return;
  EACH_JSON(finding, json_object_get(report, "findings")) {
    EACH_JSON(order, orders_of(finding)) {
      if (has_output_of(outcomes, order)) continue;
      json_t *outcome = json_pack("{s[]}", "seeds");
      json_object_update(outcome, order);
      json_object_del(outcome, "first");
      json_array_append_new(outcomes, outcome);
    }
  }
}

static void print_line(unsigned number, const char *line, const char *usual, const char *where) {
  g_autofree char *shown = g_strndup(line ? line : "(no such line)", SHOWN_WIDTH),
                  *instead = g_strndup(usual ? usual : "", SHOWN_WIDTH);
  fprintf(stderr, "%5u | %s\n", number, g_strdelimit(shown, "\033\r", '?'));
  if (usual)
    fprintf(stderr, "      | %s   <- in %s\n", g_strdelimit(instead, "\033\r", '?'), where);
}

/* With no `usual`, prints the first lines. */
static void print_differences(const char *output, const char *usual, const char *where) {
  g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
  g_auto(GStrv) others = g_strsplit(usual ? usual : "", "\n", -1);
  unsigned count = g_strv_length(lines), other_count = g_strv_length(others), differing = 0;
  for (unsigned i = 0; i < MAX(count, other_count); i++) {
    const char *line = i < count ? lines[i] : NULL, *other = i < other_count ? others[i] : NULL;
    if (strcmp(line ? line : "", other ? other : "") != 0 && differing++ < SHOWN_LINES)
      print_line(i + 1, line, other, where);
  }
  if (differing > SHOWN_LINES)
    fprintf(stderr, "      | and %u more line(s)%s\n", differing - SHOWN_LINES,
            usual ? " that differ" : "");
}

static void print_replay(const json_t *report, const char *options) {
  fprintf(stderr, "  replay: cuemu run %s %s\n", options, report_string(report, "program"));
}

static void print_outcome(const json_t *report, size_t number) {
  const json_t *outcomes = json_object_get(report, "outcomes"),
               *outcome = json_array_get(outcomes, number), *seeds = seeds_of(outcome);
  fprintf(stderr, "output %zu, exit status %lld%s, from ", number + 1,
          report_number(outcome, "exit"),
          json_is_true(json_object_get(outcome, "timed_out")) ? " (out of time)" : "");
  if (json_array_size(seeds))
    fprintf(stderr, "%zu seed(s):", json_array_size(seeds));
  else
    fputs("holding an access back:", stderr);
  for (size_t i = 0; i < smaller(json_array_size(seeds), SHOWN_SEEDS); i++)
    fprintf(stderr, " %lld", json_integer_value(json_array_get(seeds, i)));
  fputs(json_array_size(seeds) > SHOWN_SEEDS ? " ...\n" : "\n", stderr);
  print_differences(report_string(outcome, "stdout"),
                    number ? report_string(json_array_get(outcomes, 0), "stdout") : NULL,
                    "output 1");
  g_autofree char *seeded = g_strdup_printf("--schedule=random --seed=%lld", first_seed(outcome));
  print_replay(report, json_array_size(seeds) ? seeded : report_string(outcome, "options"));
}

static void print_outcomes(const json_t *report) {
  const json_t *outcomes = json_object_get(report, "outcomes");
  size_t count = json_array_size(outcomes), runs = 0;
  EACH_JSON(outcome, outcomes) runs += larger(1, json_array_size(seeds_of(outcome)));
  fprintf(stderr, "cuemu: %zu %s in %zu schedule%s\n", count,
          count == 1 ? "output" : "different outputs", runs, runs == 1 ? "" : "s");
  for (size_t i = 0; i < smaller(count, SHOWN_OUTCOMES); i++) print_outcome(report, i);
  if (count > SHOWN_OUTCOMES)
    fprintf(stderr, "and %zu more; --json=FILE lists each with its seeds\n",
            count - SHOWN_OUTCOMES);
}

static void print_dim(const char *name, const json_t *dim) {
  fprintf(stderr, " %s ", name);
  EACH_JSON(part, dim) fprintf(stderr, "%c%lld", part_at ? ',' : '(', json_integer_value(part));
  fputc(')', stderr);
}

static void print_order(const json_t *report, const json_t *finding, const json_t *order) {
  const json_t *site =
                   json_array_get(json_object_get(finding, "sites"), report_number(order, "first")),
               *usual = json_array_get(orders_of(finding), 0);
  fprintf(stderr, "if the %s at line %lld", report_string(site, "access"),
          report_number(site, "line"));
  if (json_is_array(json_object_get(site, "thread"))) {
    print_dim("by thread", json_object_get(site, "thread"));
    print_dim("of block", json_object_get(site, "block"));
  }
  fputs(" comes first:\n", stderr);
  print_differences(report_string(order, "stdout"),
                    order != usual ? report_string(usual, "stdout") : NULL, "the other order");
  if (order != usual && has_effect(finding, "same")) fputs("      | (the same)\n", stderr);
  print_replay(report, report_string(order, "options"));
}

static const char *effect_in_words(const json_t *report, const json_t *finding) {
  if (has_effect(finding, "differs")) return "changes the output";
  if (has_effect(finding, "unsteady"))
    return "may change the output, but the output also differs between two runs of one order";
  if (!has_effect(finding, "same")) return "has an order that cuemu could not bring about";
  return json_array_size(json_object_get(report, "outcomes")) > 1
             ? "prints the same in both orders of these two accesses, though other schedules differ"
             : "changes the output in no order that was tried; other input or a GPU may show it";
}

static void print_witnesses(const json_t *report) {
  EACH_JSON(finding, json_object_get(report, "findings")) {
    if (!orders_of(finding)) continue;
    const json_t *sites = json_object_get(finding, "sites"), *later = json_array_get(sites, 0),
                 *earlier = json_array_get(sites, 1);
    fprintf(stderr, "\ncuemu: the race between %s:%lld and %s:%lld %s\n",
            report_string(earlier, "file"), report_number(earlier, "line"),
            report_string(later, "file"), report_number(later, "line"),
            effect_in_words(report, finding));
    EACH_JSON(order, orders_of(finding)) print_order(report, finding, order);
  }
}

int outcomes_conclude(json_t *report, const Options *options) {
  json_t *outcomes = json_object_get(report, "outcomes");
  sort_array(json_object_get(report, "findings"), compare_findings);
  sort_array(outcomes, compare_outcomes);
  add_witnessed_outcomes(report);
  report_print(report, stderr);
  if (json_array_size(outcomes)) print_outcomes(report);
  print_witnesses(report);
  if (options->json) file_save_json(options->json, report);
  if (options->sarif) file_save_json(options->sarif, report_as_sarif(report));
  if (report_count(report, "error") || json_array_size(outcomes) > 1) return EXIT_FINDINGS;
  return (int)report_number(json_array_get(outcomes, 0), "exit");
}
