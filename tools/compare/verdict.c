#include "base/formats/report_format.h"
#include "base/text.h"
#include "tools/compare/comparison.h"
#include "tools/recording/fields.h"
#include <stdlib.h>

enum { SHOWN_ENTRIES = 10, LONGEST_NAME = 120 };

static bool is_at_line(const json_t *finding, const json_t *brief) {
  size_t i;
  const json_t *site;
  if (!field_is(finding, "kind", text_field(brief, "kind"))) return false;
  json_array_foreach(json_object_get(finding, "sites"), i, site) {
    if (number_field(site, "line") == number_field(brief, "line")) return true;
  }
  return false;
}

/* A launch's record has only the kinds and lines of its findings, so the full findings are looked
 * up in the report. */
static json_t *findings_of(const json_t *difference, const json_t *report) {
  json_t *found = json_array(), *finding;
  size_t i;
  json_array_foreach(json_object_get(report, "findings"), i, finding) {
    const json_t *briefs = json_object_get(difference, "findings");
    /* A difference outside any launch could have been caused by any error in the report. */
    bool belongs = !json_is_array(briefs) && field_is(finding, "severity", "error");
    for (size_t at = 0; at < json_array_size(briefs); at++)
      belongs |= is_at_line(finding, json_array_get(briefs, at));
    if (belongs) json_array_append(found, finding);
  }
  return found;
}

static json_t *side_json(const Recording *recording, const char *label) {
  json_t *side = json_pack("{so}", "label", json_text(label));
  copy_field(side, recording->device, "name");
  copy_field(side, recording->device, "software");
  g_autofree char *arguments = recording->arguments ? shell_line(recording->arguments) : NULL;
  set_field(side, "arguments", arguments ? json_text(arguments) : NULL);
  return side;
}

static bool has_excuse(const json_t *excused, const char *kind) {
  size_t i;
  const json_t *excuse;
  json_array_foreach(excused, i, excuse) {
    if (field_is(excuse, "kind", kind)) return true;
  }
  return false;
}

static const char *conclusion_of(const Comparison *comparison, const json_t *excused) {
  size_t i;
  const json_t *excuse;
  if (json_array_size(comparison->differences)) return "different";
  if (has_excuse(excused, UNDECIDED)) return UNDECIDED;
  if (comparison->sides.ours->launch_count && !comparison->compared) return UNDECIDED;
  json_array_foreach(excused, i, excuse) {
    if (!flag_field(excuse, "judged")) return "partial";
  }
  return "alike";
}

int verdict_status(const json_t *verdict) {
  if (field_is(verdict, "conclusion", "different")) return EXIT_DIFFERENT;
  return field_is(verdict, "conclusion", UNDECIDED) ? EXIT_UNDECIDED : 0;
}

json_t *verdict_json(const Comparison *comparison) {
  const Sides *sides = &comparison->sides;
  json_t *verdict = json_deep_copy(sides->ours->report), *excused = json_array(), *entry;
  if (!verdict) verdict = json_pack("{si s[]}", "format", REPORT_FORMAT, "findings");
  size_t i;
  const char *key;
  json_array_foreach(comparison->differences, i, entry) {
    set_field(entry, "findings", findings_of(entry, verdict));
  }
  /* Only the first few entries are printed, so the undecided ones go first. */
  size_t undecided = 0;
  json_object_foreach(comparison->excused, key, entry) {
    json_array_insert(excused,
                      field_is(entry, "kind", UNDECIDED) ? undecided++ : json_array_size(excused),
                      entry);
  }
  g_autofree char *tolerance = format_tolerance(&sides->tolerance);
  set_field(verdict, "first_difference", json_incref(json_array_get(comparison->differences, 0)));
  set_field(verdict, "differences", json_incref(comparison->differences));
  set_field(verdict, "excused", excused);
  set_field(verdict, "conclusion", json_string(conclusion_of(comparison, excused)));
  set_field(verdict, "launches_compared", json_integer((json_int_t)comparison->compared));
  set_field(verdict, "resync", json_boolean(comparison->resync));
  set_field(verdict, "tolerance", json_string(tolerance));
  set_field(verdict, "worst_tolerated", json_incref(comparison->worst));
  set_field(verdict, "sides",
            json_pack("[oo]", side_json(sides->theirs, comparison->their_name),
                      side_json(sides->ours, comparison->our_name)));
  return verdict;
}

/* A recording comes from someone else, and its control characters must not reach the terminal. */
G_GNUC_PRINTF(2, 3) static void say(FILE *out, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *line = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  for (const char *at = line; *at; at++)
    fputc(*at != '\t' && g_ascii_iscntrl(*at) ? '?' : *at, out);
  fputc('\n', out);
}

static unsigned long long number(const json_t *object, const char *key) {
  return number_field(object, key);
}

static const char *plural(unsigned long long count, const char *ending) {
  return count == 1 ? "" : ending;
}

static const char *value_at(const json_t *entry, size_t side) {
  const char *text = json_string_value(json_array_get(json_object_get(entry, "values"), side));
  return text ? text : "(no further line)";
}

static const char *label_of(const json_t *verdict, size_t side) {
  return text_field(json_array_get(json_object_get(verdict, "sides"), side), "label");
}

static char *dim_text(const json_t *object, const char *key) {
  const json_t *dim = json_object_get(object, key);
  return g_strdup_printf("(%lld,%lld,%lld)", json_integer_value(json_array_get(dim, 0)),
                         json_integer_value(json_array_get(dim, 1)),
                         json_integer_value(json_array_get(dim, 2)));
}

static char *launch_text(const json_t *entry) {
  const char *kernel = text_field(entry, "kernel");
  return g_strdup_printf("launch %llu, %.*s%s", number(entry, "launch"), LONGEST_NAME, kernel,
                         strlen(kernel) > LONGEST_NAME ? "..." : "");
}

static void print_source(FILE *out, const json_t *site) {
  const char *path = text_field(site, "path");
  char *text = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? text_read(path, NULL) : NULL;
  g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
  uint64_t line = number_field(site, "line");
  if (line && line <= g_strv_length(lines))
    say(out, "%7llu | %s", (unsigned long long)line, g_strchomp(lines[line - 1]));
  free(text);
}

static char *error_text(const json_t *entry) {
  return g_strdup_printf("%llu ULP, relative %.2g, absolute %.2g", number(entry, "ulp"),
                         json_real_value(json_object_get(entry, "relative")),
                         json_real_value(json_object_get(entry, "absolute")));
}

static void print_error(FILE *out, const char *lead, const json_t *worst) {
  g_autofree char *error = error_text(worst);
  if (number(worst, "ulp"))
    say(out, "%s %s, %s against %s: %s", lead, text_field(worst, "element"), value_at(worst, 0),
        value_at(worst, 1), error);
}

static void print_writer(FILE *out, const json_t *verdict, const json_t *difference) {
  const json_t *writer = json_object_get(difference, "writer");
  if (!json_is_object(writer)) {
    if (!flag_field(difference, "written"))
      say(out, "  %s left that element as it was", label_of(verdict, 1));
    return;
  }
  g_autofree char *thread = dim_text(writer, "thread"), *block = dim_text(writer, "block");
  say(out, "  %s:%llu:%llu: written by thread %s of block %s, for %s", text_field(writer, "file"),
      number(writer, "line"), number(writer, "column"), thread, block, label_of(verdict, 1));
  print_source(out, writer);
}

static void print_memory(FILE *out, const json_t *verdict, const json_t *difference) {
  const json_t *site = json_object_get(difference, "allocated_at"),
               *input = json_object_get(difference, "input");
  g_autofree char *origin = number(site, "line")
                                ? g_strdup_printf(", allocated at %s:%llu",
                                                  text_field(site, "file"), number(site, "line"))
                                : g_strdup("");
  unsigned long long count = number(difference, "count");
  say(out, "  %llu element%s of '%s' differ%s (%s; %llu bytes%s), the first at index %llu", count,
      plural(count, "s"), text_field(difference, "buffer"), count == 1 ? "s" : "",
      field_is(difference, "type", "unknown") ? "of unknown type, so compared bit for bit"
                                              : text_field(difference, "type"),
      number(difference, "buffer_bytes"), origin, number(difference, "index"));
  g_autofree char *error = error_text(difference);
  if (number(difference, "ulp")) say(out, "  its error is %s", error);
  const json_t *worst = json_object_get(difference, "worst");
  if (number(worst, "offset") != number(difference, "offset"))
    print_error(out, "  the worst is", worst);
  print_writer(out, verdict, difference);
  const json_t *parameter = json_object_get(difference, "parameter");
  if (json_is_object(parameter))
    say(out, "  the parameter %s differs too: %s against %s", text_field(parameter, "element"),
        value_at(parameter, 0), value_at(parameter, 1));
  if (json_is_object(input))
    say(out, "  %s differed before the launch already: %s against %s", text_field(input, "element"),
        value_at(input, 0), value_at(input, 1));
}

static void print_difference(FILE *out, const json_t *verdict, const json_t *difference) {
  g_autofree char *launch = launch_text(difference);
  bool in_launch = json_is_integer(json_object_get(difference, "launch"));
  say(out, "cuemu: difference: %s%s%s", in_launch ? launch : "", in_launch ? ": " : "",
      text_field(difference, "message"));
  if (field_is(difference, "kind", "memory")) print_memory(out, verdict, difference);
  for (size_t side = 0; field_is(difference, "kind", "output") && side < 2; side++)
    say(out, "  %s: %s", label_of(verdict, side), value_at(difference, side));
  size_t i;
  const json_t *finding;
  json_array_foreach(json_object_get(difference, "findings"), i, finding) {
    const json_t *sites = json_object_get(finding, "sites"), *site = json_array_get(sites, 0),
                 *other = json_array_get(sites, 1);
    g_autofree char *with = other && g_str_has_suffix(text_field(finding, "kind"), "-race")
                                ? g_strdup_printf(", with line %llu", number(other, "line"))
                                : g_strdup("");
    say(out, "  likely cause: %s:%llu: %s%s [%s]", text_field(site, "file"), number(site, "line"),
        text_field(finding, "message"), with, text_field(finding, "kind"));
  }
}

static void print_excuse(FILE *out, const json_t *verdict, const json_t *excuse) {
  (void)verdict;
  const char *buffer = text_field(excuse, "buffer");
  unsigned long long more = number(excuse, "launches") - 1;
  g_autofree char *launch = launch_text(excuse),
                  *repeats = more ? g_strdup_printf(" (and %llu more)", more) : g_strdup("");
  const char *kind =
      field_is(excuse, "kind", NOT_COMPARABLE) ? "not comparable" : text_field(excuse, "kind");
  if (!json_is_integer(json_object_get(excuse, "launch")))
    say(out, "cuemu: %s: %s", kind, text_field(excuse, "reason"));
  else
    say(out, "cuemu: %s: %s%s: %s%s%s%s", kind, launch, repeats, *buffer ? "'" : "", buffer,
        *buffer ? "': " : "", text_field(excuse, "reason"));
}

static void print_list(FILE *out, const json_t *verdict, const char *key,
                       void (*print)(FILE *, const json_t *, const json_t *)) {
  const json_t *list = json_object_get(verdict, key);
  for (size_t i = 0; i < MIN(json_array_size(list), SHOWN_ENTRIES); i++)
    print(out, verdict, json_array_get(list, i));
  if (json_array_size(list) > SHOWN_ENTRIES)
    say(out, "cuemu: and %zu more, which --json lists", json_array_size(list) - SHOWN_ENTRIES);
}

static void print_advice(FILE *out, const json_t *verdict) {
  const json_t *sides = json_object_get(verdict, "sides"),
               *theirs = json_object_get(json_array_get(sides, 0), "arguments"),
               *ours = json_object_get(json_array_get(sides, 1), "arguments"),
               *first = json_object_get(verdict, "first_difference"),
               *worst = json_object_get(verdict, "worst_tolerated");
  if (!json_is_object(first)) return;
  if (json_is_string(theirs) && json_is_string(ours) && !json_equal(theirs, ours))
    say(out, "cuemu: note: the program's arguments were [%s] for %s and [%s] for %s",
        json_string_value(theirs), label_of(verdict, 0), json_string_value(ours),
        label_of(verdict, 1));
  bool is_alone = json_array_size(json_object_get(verdict, "differences")) == 1;
  if (is_alone && field_is(first, "kind", "output") &&
      !json_array_size(json_object_get(first, "findings")))
    say(out, "cuemu: help: --ignore-lines=REGEX leaves out lines that are meant to differ");
  if (flag_field(first, "reads_clock"))
    say(out, "cuemu: help: the launch reads the clock; --ignore-buffers=REGEX leaves out buffers "
             "that are meant to differ");
  if (flag_field(first, "unchecked"))
    say(out, "cuemu: note: only a run without --fast can name the writer, and rule out the order "
             "of atomics and never-written bytes");
  else if (!flag_field(verdict, "resync") && number(first, "ulp") && number(worst, "ulp") &&
           number(first, "launch"))
    say(out,
        "cuemu: help: earlier rounding may have piled up; --resync judges each launch by itself");
}

static const char *conclusion(const json_t *verdict) {
  if (verdict_status(verdict) == EXIT_DIFFERENT) return "differ";
  if (verdict_status(verdict) == EXIT_UNDECIDED)
    return "may differ: what is listed above is undecided";
  if (field_is(verdict, "conclusion", "partial"))
    return "agree in what could be judged, but some of what is listed above could not be";
  return has_excuse(json_object_get(verdict, "excused"), ORDER_DEPENDENT)
             ? "are alike, apart from what is listed above"
             : "are alike";
}

void verdict_print(const json_t *verdict, FILE *out) {
  const json_t *worst = json_object_get(verdict, "worst_tolerated"),
               *theirs = json_array_get(json_object_get(verdict, "sides"), 0);
  print_list(out, verdict, "excused", print_excuse);
  print_list(out, verdict, "differences", print_difference);
  g_autofree char *lead = g_strdup_printf("cuemu: the worst tolerated error is in launch %llu:",
                                          number(worst, "launch"));
  print_error(out, lead, worst);
  if (json_is_object(worst) || json_object_get(json_object_get(verdict, "first_difference"), "ulp"))
    say(out, "cuemu: the tolerance is %s", text_field(verdict, "tolerance"));
  print_advice(out, verdict);
  unsigned long long count = number(verdict, "launches_compared");
  say(out, "cuemu: %s and %s (%s, %s) %s; %llu launch%s compared", label_of(verdict, 1),
      label_of(verdict, 0), text_field(theirs, "name"), text_field(theirs, "software"),
      conclusion(verdict), count, plural(count, "es"));
}
