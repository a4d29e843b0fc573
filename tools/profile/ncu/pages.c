/* The layouts of ncu: details or raw, for each launch or each kernel, as text or as CSV. */
#include "base/identity.h"
#include "tools/profile/ncu/metrics.h"
#include "tools/profile/ncu/ncu.h"
#include "tools/profile/ncu/sections.h"
#include "tools/profile/table.h"
#include "tools/stand_in/flags.h"
#include <math.h>
#include <string.h>

#define HOST_NAME "127.0.0.1"
#define PROCESS_COLUMNS "Process ID|Process Name|Host Name|Kernel Name|"
#define LAUNCH_COLUMNS "ID|" PROCESS_COLUMNS "Context|Stream|Block Size|Grid Size|Device|CC"
#define SUMMARY_COLUMNS PROCESS_COLUMNS "Block Size|Grid Size|Device|CC|Invocations"
#define RULE_COLUMNS                                                                               \
  "|Rule Name|Rule Type|Rule Description|Estimated Speedup Type|Estimated Speedup"
enum { RULE_WIDTH = 110 };

typedef struct {
  const NcuOptions *options;
  const GPtrArray *sections;
  bool is_csv, is_raw, is_summary, scales_units, has_rules;
  FILE *out;
} Layout;

/* A group is what one heading stands for: a launch, or in a summary all launches of one shape. */
typedef json_t Group;
static const json_t *first_of(const Group *group) { return json_array_get(group, 0); }

/* ---- Values ---- */

/* Returns the unit that suits `value`, and sets what to divide by. */
static char *scaled_unit(const char *unit, double value, double *divisor) {
  static const char *const times[] = {"ns", "us", "ms", "s"}, *const prefixes[] = {"", "K", "M",
                                                                                   "G", "T"};
  bool is_time = strcmp(unit, "ns") == 0;
  if (!is_time && !g_str_has_prefix(unit, "byte") && strcmp(unit, "hz") != 0) return g_strdup(unit);
  size_t step = 0, steps = is_time ? COUNT_OF(times) : COUNT_OF(prefixes);
  for (; step + 1 < steps && value >= 1000 * *divisor; step++) *divisor *= 1000;
  return is_time ? g_strdup(times[step]) : g_strconcat(prefixes[step], unit, NULL);
}

static char *value_text(const Layout *layout, double value, double divisor) {
  if (!isfinite(value)) return g_strdup(layout->is_csv ? "n/a" : "(!) n/a");
  bool is_whole = divisor == 1 && value == round(value) && !layout->is_summary &&
                  !flag_is_yes(layout->options->prints_fractions);
  return with_commas(value / divisor, is_whole ? 0 : 2);
}

/* Adds the unit, and the value or the least, the greatest and the mean. */
static void add_reading(Table *table, const Layout *layout, const char *metric,
                        const Group *group) {
  double least = NAN, greatest = NAN, sum = 0, divisor = 1;
  const char *unit = "";
  EACH_JSON(launch, group) {
    Reading reading = metric_read(metric, launch);
    least = fmin(least, reading.value);
    greatest = fmax(greatest, reading.value);
    sum += reading.value;
    unit = reading.unit;
  }
  table_take(table, scaled_unit(unit, layout->scales_units ? least : 0, &divisor));
  table_take(table, value_text(layout, least, divisor));
  if (!layout->is_summary) return;
  table_take(table, value_text(layout, greatest, divisor));
  table_take(table, value_text(layout, sum / (double)json_array_size(group), divisor));
}

static void add_row(Table *table, const Layout *layout, const SectionRow *row, const Group *group) {
  const char *naming = layout->options->metric_name;
  if (flag_is_among(naming, "label-name") && row->label != row->metric)
    table_add(table, "%s (%s)", row->label, row->metric);
  else
    table_add(table, "%s", flag_is_among(naming, "name") ? row->metric : row->label);
  add_reading(table, layout, row->metric, group);
}

static const char *value_columns(const Layout *layout) {
  return layout->is_summary ? "Metric Name|Metric Unit|Minimum|Maximum|Average"
                            : "Metric Name|Metric Unit|Metric Value";
}

static GArray *rules_of(const Layout *layout, const Section *section, const Group *group) {
  GArray *rules = g_array_new(false, false, sizeof(Rule));
  if (layout->has_rules && section->advise) section->advise(first_of(group), rules);
  return rules;
}

static char *process_name(const json_t *launch) {
  return g_path_get_basename(report_string(launch, "executable"));
}

/* ---- Text ---- */

static void print_rule(const Rule *rule, FILE *out) {
  const char *type = rule->type;
  for (const char *rest = rule->text; *rest; type = "") {
    size_t length = strlen(rest);
    const char *space = length > RULE_WIDTH ? g_strrstr_len(rest, RULE_WIDTH, " ") : NULL;
    if (space) length = space - rest;
    fprintf(out, "    %-5s %.*s\n", type, (int)length, rest);
    rest += length + (space != NULL);
  }
}

static void print_section(const Layout *layout, const Section *section, const Group *group) {
  TableStyle style = {layout->is_raw ? 2 : 4, 1, "lr", .has_rule = true,
                      .has_frame = !layout->is_raw};
  g_autoptr(GPtrArray) table = table_new(value_columns(layout));
  for (const SectionRow *row = section->rows; row->metric; row++) {
    table_row(table);
    add_row(table, layout, row, group);
  }
  if (!layout->is_raw) fprintf(layout->out, "    Section: %s\n", section->title);
  table_print(table, &style, layout->out);
  fputc('\n', layout->out);
  g_autoptr(GArray) rules = rules_of(layout, section, group);
  for (guint i = 0; i < rules->len; i++) print_rule(&g_array_index(rules, Rule, i), layout->out);
  if (rules->len) fputc('\n', layout->out);
}

/* These stand where NVIDIA's tool puts its own warnings. They use no metric's label, since scripts
 * search for those. */
static void print_warnings(const Layout *layout, const json_t *launch) {
  g_autofree char *sample = launch_sample(launch);
  if (json_is_false(json_object_get(launch, "finished")))
    fputs("    Warning: This launch did not finish, so it has no figures.\n", layout->out);
  else if (sections_are_modelled(layout->sections))
    fputs("    Warning: " NCU_MODELLED "\n", layout->out);
  if (sample)
    fprintf(layout->out, "    Warning: Sampled: the figures are scaled up from %s.\n", sample);
}

static void print_heading(const Layout *layout, const Group *group) {
  const json_t *launch = first_of(group);
  g_autofree char *name = ncu_kernel_name(launch, layout->options->kernel_base);
  g_autofree char *grid = launch_shape(launch, "grid", ", "),
                  *block = launch_shape(launch, "block", ", ");
  fprintf(layout->out, "  %s %sx%s, ", name, grid, block);
  if (!layout->is_summary) fprintf(layout->out, "Context 1, Stream %lld, ", shown_stream(launch));
  fprintf(layout->out, "Device %lld, CC %d.%d", report_number(launch, "device"), DEVICE_MAJOR,
          DEVICE_MINOR);
  if (layout->is_summary) fprintf(layout->out, ", Invocations %zu", json_array_size(group));
  fputc('\n', layout->out);
  if (!layout->is_raw) print_warnings(layout, launch);
}

static void print_text(const Layout *layout, const json_t *groups) {
  long long process = -1;
  EACH_JSON(group, groups) {
    g_autofree char *name = process_name(first_of(group));
    if (process != report_number(first_of(group), "process"))
      fprintf(layout->out, "[%lld] %s@" HOST_NAME "\n",
              process = report_number(first_of(group), "process"), name);
    print_heading(layout, group);
    for (guint i = 0; i < layout->sections->len; i++)
      print_section(layout, layout->sections->pdata[i], group);
  }
}

/* ---- CSV ---- */

static void begin_csv_row(Table *table, const Layout *layout, const Group *group) {
  const json_t *launch = first_of(group);
  table_row(table);
  if (!layout->is_summary) table_add(table, "%lld", report_number(launch, "id"));
  table_add(table, "%lld", report_number(launch, "process"));
  table_take(table, process_name(launch));
  table_add(table, HOST_NAME);
  table_take(table, ncu_kernel_name(launch, layout->options->kernel_base));
  if (!layout->is_summary) table_add(table, "1");
  if (!layout->is_summary) table_add(table, "%lld", shown_stream(launch));
  table_take(table, launch_shape(launch, "block", ", "));
  table_take(table, launch_shape(launch, "grid", ", "));
  table_add(table, "%lld", report_number(launch, "device"));
  table_add(table, "%d.%d", DEVICE_MAJOR, DEVICE_MINOR);
  if (layout->is_summary) table_add(table, "%zu", json_array_size(group));
}

static void add_csv_section(Table *table, const Layout *layout, const Section *section,
                            const Group *group) {
  for (const SectionRow *row = section->rows; row->metric; row++) {
    begin_csv_row(table, layout, group);
    table_add(table, "%s", section->title);
    add_row(table, layout, row, group);
  }
  g_autoptr(GArray) rules = rules_of(layout, section, group);
  for (guint i = 0; i < rules->len; i++) {
    const Rule *rule = &g_array_index(rules, Rule, i);
    const char *cells[] = {section->identifier, "",         "", "", rule->name,
                           rule->type,          rule->text, "", ""};
    begin_csv_row(table, layout, group);
    for (size_t at = 0; at < COUNT_OF(cells); at++) table_add(table, "%s", cells[at]);
  }
}

static Table *details_csv(const Layout *layout, const json_t *groups) {
  g_autofree char *header =
      g_strconcat(layout->is_summary ? SUMMARY_COLUMNS : LAUNCH_COLUMNS, "|Section Name|",
                  value_columns(layout), layout->has_rules ? RULE_COLUMNS : "", NULL);
  Table *table = table_new(header);
  EACH_JSON(group, groups) {
    for (guint i = 0; i < layout->sections->len; i++)
      add_csv_section(table, layout, layout->sections->pdata[i], group);
  }
  return table;
}

/* A column for each metric. The second row has the units, which all launches share. */
static Table *raw_csv(const Layout *layout, const json_t *groups) {
  const SectionRow *rows = ((Section *)layout->sections->pdata[0])->rows;
  Table *table = table_new(LAUNCH_COLUMNS);
  guint fixed = ((GPtrArray *)table->pdata[0])->len;
  for (const SectionRow *row = rows; row->metric; row++) table_add(table, "%s", row->metric);
  table_row(table);
  for (guint i = 0; i < fixed; i++) table_take(table, g_strdup(""));
  for (const SectionRow *row = rows; row->metric; row++)
    table_add(table, "%s", metric_read(row->metric, NULL).unit);
  EACH_JSON(group, groups) {
    begin_csv_row(table, layout, group);
    for (const SectionRow *row = rows; row->metric; row++)
      table_take(table, value_text(layout, metric_read(row->metric, first_of(group)).value, 1));
  }
  return table;
}

/* ---- Choosing the layout ---- */

static json_t *groups_of(const json_t *launches, bool is_summary) {
  json_t *groups = json_array(), *by_key = json_object();
  EACH_JSON(launch, launches) {
    g_autofree char *grid = launch_shape(launch, "grid", ","),
                    *block = launch_shape(launch, "block", ",");
    g_autofree char *key = g_strdup_printf("%lld %lld %s%s%s", report_number(launch, "process"),
                                           report_number(launch, "device"), grid, block,
                                           report_string(launch, "kernel"));
    if (!is_summary || !json_object_get(by_key, key)) {
      json_object_set_new(by_key, key, json_array());
      json_array_append(groups, json_object_get(by_key, key));
    }
    json_array_append(json_object_get(by_key, key), launch);
  }
  json_decref(by_key);
  return groups;
}

/* The raw page is one section, with the metrics of all by their names. */
static GPtrArray *as_one_section(const GPtrArray *sections) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (guint i = 0; i < sections->len; i++)
    for (const SectionRow *row = ((Section *)sections->pdata[i])->rows; row->metric; row++)
      g_ptr_array_add(names, (char *)row->metric);
  GPtrArray *one = g_ptr_array_new();
  g_ptr_array_add(one, section_of_metrics(metrics_expand(names)));
  return one;
}

void ncu_print(const NcuOptions *options, const GPtrArray *sections, const json_t *launches,
               FILE *out) {
  Layout layout = {options, sections, flag_is_yes(options->csv),
                   flag_is_among(options->page, "raw"), .out = out};
  layout.is_summary = flag_is_among(options->summary, "per-kernel") && !layout.is_raw;
  layout.scales_units = options->units ? flag_is_among(options->units, "auto") : !layout.is_csv;
  if (layout.is_raw) layout.sections = as_one_section(sections);
  for (guint i = 0; i < layout.sections->len; i++)
    layout.has_rules |= ((Section *)layout.sections->pdata[i])->advise != NULL;
  layout.has_rules &= !layout.is_summary && !flag_is_among(options->apply_rules, NO);
  json_t *groups = groups_of(launches, layout.is_summary);
  g_autoptr(GPtrArray) csv =
      layout.is_csv ? (layout.is_raw ? raw_csv : details_csv)(&layout, groups) : NULL;
  if (csv)
    table_print_csv(csv, QUOTE_ALL, ',', out);
  else
    print_text(&layout, groups);
  json_decref(groups);
}
