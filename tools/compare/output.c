/* Comparing what two runs printed. A line is reduced to its words and its numbers, without what
 * differs from run to run. */
#include "emu/report/report_format.h"
#include "tools/compare/comparison.h"
#include "tools/compare/fields.h"
#include <math.h>

#define NUMBER "[-+]?(?:\\d+\\.?\\d*|\\.\\d+)(?:e[-+]\\d+)?"
#define TIME_UNIT                                                                                  \
  "(?:[num]?s|\xc2\xb5s|\xce\xbcs|(?:[num]|nano|micro|milli)?sec(?:ond)?s?|cycles|clocks|ticks|"   \
  "(?:x|times) (?:faster|slower|speed[- ]?up)|[kmgt]?flops?|[kmgt]bps|fps|[a-z]+ ?/ ?s(?:ec)?)"
#define TIME_LABEL "(?:[num]s|(?:[num]|nano|micro|milli)?sec(?:ond)?s|[kmgt]bps|[kmgt]i?b/s|fps)"
#define TIME_WORD                                                                                  \
  "(?:(?:run|wall|[cg]pu|host|device|kernel|total|exec(?:ution)?|elapsed|avg)?time|timing|"        \
  "elapsed|took|duration|speed[- ]?up|throughput|bandwidth|latency|performance|"                   \
  "cycles|[gt]flops?)"

enum { PRECISE_DIGITS = 5 };
#define SMALL_ERROR 1e-3

typedef struct {
  double value, last_place; /* that is 0 for an integer */
  int digits;
  const char *text; /* within the line's `masked` */
  int length;
} Number;

typedef struct {
  char *text, *masked, *words;
  GArray *numbers;
} Line;

static GRegex *pattern(GRegex **cache, const char *text) {
  if (*cache) return *cache;
  /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): these are flags */
  *cache = g_regex_new(text, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, NULL);
  return *cache;
}

static void mask_names(GString *line, const Recording *recording) {
  const char *device = text_field(recording->device, "name"), *path = recording->executable;
  if (*device) g_string_replace(line, device, "<device>", 0);
  if (path && *path) g_string_replace(line, path, "<program>", 0);
}

static char *masked(const char *text, const Sides *sides) {
  static const struct {
    const char *pattern, *replacement;
  } masks[] = {{"\\b0x0{0,7}(?=[1-9a-f])(?:[0-9a-f]{12}|[0-9a-f]{9})\\b", "<address>"},
               {"(\\b" TIME_LABEL " *= *|(?<!\\d )\\b" TIME_LABEL " *: *)" NUMBER, "\\1<time>"},
               {"(?<![\\w.])" NUMBER " *" TIME_UNIT "(?!\\w| *=)", "<time>"},
               {"((?<![a-z])" TIME_WORD
                "(?![a-z])(?: *[[(][a-z/]+[])])?(?: +[a-z]+){0,3}[ :=\\t]*)" NUMBER,
                "\\1<time>"},
               {"-nan\\b", "nan"},
               {"[ \\t]+(?=<time>)|(?<=<time>)[ \\t]+", ""}};
  static GRegex *compiled[G_N_ELEMENTS(masks)];
  GString *line = g_string_new(text);
  mask_names(line, sides->ours);
  mask_names(line, sides->theirs);
  char *result = g_string_free(line, false);
  for (size_t i = 0; i < G_N_ELEMENTS(masks); i++) {
    char *next = g_regex_replace(pattern(&compiled[i], masks[i].pattern), result, -1, 0,
                                 masks[i].replacement, 0, NULL);
    if (!next) continue;
    g_free(result);
    result = next;
  }
  return result;
}

static Number read_number(const char *text, int length) {
  g_autofree char *copy = g_ascii_strdown(text, length);
  const char *point = strchr(copy, '.'), *exponent = strchr(copy, 'e');
  Number number = {g_ascii_strtod(copy, NULL), 0, 0, text, length};
  for (const char *at = copy + strspn(copy, "-+0."); *at && *at != 'e'; at++)
    number.digits += *at != '.';
  double decimals = point ? (double)strspn(point + 1, G_CSET_DIGITS) : 0;
  if (point || exponent)
    number.last_place = pow(10, (exponent ? g_ascii_strtod(exponent + 1, NULL) : 0) - decimals);
  return number;
}

/* The spaces before a number are only its padding. */
static gboolean take_number(const GMatchInfo *match, GString *words, void *context) {
  Line *line = context;
  int start, end;
  g_match_info_fetch_pos(match, 1, &start, &end);
  Number number = read_number(line->masked + start, end - start);
  g_array_append_val(line->numbers, number);
  g_string_append_c(words, '\1');
  return false;
}

static Line read_line(const char *text, const Sides *sides) {
  static GRegex *numbers;
  Line line = {g_strdup(text), masked(text, sides), NULL,
               g_array_new(false, false, sizeof(Number))};
  line.words = g_regex_replace_eval(pattern(&numbers, " *(?<![\\w.])(" NUMBER ")(?![\\w])"),
                                    line.masked, -1, 0, 0, take_number, &line, NULL);
  if (!line.words) line.words = g_strdup(line.masked);
  return line;
}

static void clear_line(void *item) {
  Line *line = item;
  g_free(line->text);
  g_free(line->masked);
  g_free(line->words);
  g_array_unref(line->numbers);
}

/* With `by_word`, each word counts as a line. */
static GArray *read_lines(const Comparison *comparison, const Recording *recording, bool by_word) {
  gsize size;
  const char *bytes = g_bytes_get_data(recording->output, &size);
  GString *text = g_string_new("");
  for (gsize i = 0; i < size; i++) g_string_append_len(text, bytes[i] ? bytes + i : "\2", 1);
  if (g_str_has_suffix(text->str, "\n")) g_string_truncate(text, text->len - 1);
  g_auto(GStrv) texts = g_strsplit(text->str, "\n", -1);
  g_string_free(text, true);
  GArray *lines = g_array_new(false, false, sizeof(Line));
  g_array_set_clear_func(lines, clear_line);
  for (char **at = texts; *at; at++) {
    if (comparison->ignored_lines && g_regex_match(comparison->ignored_lines, *at, 0, NULL))
      continue;
    g_autofree char *stable = by_word ? masked(*at, &comparison->sides) : NULL;
    g_auto(GStrv) words = by_word ? g_strsplit_set(stable, " \t,;", -1) : NULL;
    for (char **word = words; word && *word; word++)
      if (**word) g_array_append_vals(lines, (Line[]){read_line(*word, &comparison->sides)}, 1);
    if (!by_word) g_array_append_vals(lines, (Line[]){read_line(*at, &comparison->sides)}, 1);
  }
  return lines;
}

static int compare_lines(const void *left, const void *right) {
  const Line *a = left, *b = right;
  int order = strcmp(a->words, b->words);
  for (guint i = 0; !order && i < a->numbers->len && i < b->numbers->len; i++) {
    double one = g_array_index(a->numbers, Number, i).value,
           other = g_array_index(b->numbers, Number, i).value;
    order = (one > other) - (one < other);
  }
  return order ? order : strcmp(a->masked, b->masked);
}

static bool numbers_are_alike(const Comparison *comparison, const Line *line, Number a, Number b) {
  static GRegex *error_word;
  const Tolerance *tolerance = &comparison->sides.tolerance;
  if (a.length == b.length && memcmp(a.text, b.text, a.length) == 0) return true;
  if (tolerance->is_exact || (!a.last_place && !b.last_place)) return false;
  double gap = fabs(a.value - b.value), magnitude = fmax(fabs(a.value), fabs(b.value));
  double rtol = !tolerance->is_given ? default_rtol(&(Type){.kind = TYPE_FLOAT, .size = 4})
                                     : fmax(tolerance->rtol, (double)tolerance->ulp * 0x1p-23);
  if (gap <= rtol * magnitude || gap <= tolerance->atol) return true;
  /* Nearly equal numbers can round to either side of the last printed digit. */
  bool may_round = comparison->saw_rounding || MAX(a.digits, b.digits) >= PRECISE_DIGITS;
  double place =
      a.last_place && b.last_place ? fmin(a.last_place, b.last_place) : a.last_place + b.last_place;
  if (may_round && gap <= 1.01 * place) return true;
  /* A program's own measure of its rounding error. */
  return comparison->saw_rounding && magnitude < SMALL_ERROR &&
         g_regex_match(pattern(&error_word, "err|diff|residual"), line->words, 0, NULL);
}

static bool lines_are_alike(const Comparison *comparison, const Line *a, const Line *b) {
  if (strcmp(a->words, b->words) != 0 || a->numbers->len != b->numbers->len) return false;
  for (guint i = 0; i < a->numbers->len; i++)
    if (!numbers_are_alike(comparison, a, g_array_index(a->numbers, Number, i),
                           g_array_index(b->numbers, Number, i)))
      return false;
  return true;
}

static json_t *line_json(const GArray *lines, guint at) {
  return json_text(at < lines->len ? g_array_index(lines, Line, at).text : NULL);
}

/* Their line and ours; NULL if all are alike. */
static json_t *first_unlike(const Comparison *comparison, bool in_order, bool by_word) {
  g_autoptr(GArray) ours = read_lines(comparison, comparison->sides.ours, by_word);
  g_autoptr(GArray) theirs = read_lines(comparison, comparison->sides.theirs, by_word);
  if (!in_order) {
    g_array_sort(ours, compare_lines);
    g_array_sort(theirs, compare_lines);
  }
  for (guint i = 0; i < MAX(ours->len, theirs->len); i++)
    if (i >= MIN(ours->len, theirs->len) ||
        !lines_are_alike(comparison, &g_array_index(ours, Line, i),
                         &g_array_index(theirs, Line, i)))
      return json_pack("[oo]", line_json(theirs, i), line_json(ours, i));
  return NULL;
}

static bool is_alike(const Comparison *comparison, bool in_order, bool by_word) {
  json_t *unlike = first_unlike(comparison, in_order, by_word);
  json_decref(unlike);
  return !unlike;
}

static void compare_output(Comparison *comparison) {
  const Recording *ours = comparison->sides.ours;
  if (g_bytes_equal(ours->output, comparison->sides.theirs->output)) return;
  if (is_alike(comparison, true, false)) {
    add_excuse(comparison, TOLERATED, "",
               "the output differs only in timings, addresses, facts about the machine, rounding "
               "or ignored lines");
    return;
  }
  bool device_printed = ours->device_printed || !recording_is_emulated(ours);
  json_t *lines = first_unlike(comparison, !device_printed, false);
  if (!lines || (ours->device_prints_pieces && is_alike(comparison, false, true))) {
    add_excuse(comparison, TOLERATED, "",
               "the output is alike in another order; that of printf between threads is free");
    json_decref(lines);
  } else if (comparison->saw_reordering || comparison->prints_tickets) {
    add_excuse(comparison, ORDER_DEPENDENT, "", "the output differs, and follows from atomics");
    json_decref(lines);
  } else {
    json_t *difference = add_difference(comparison, "output", g_strdup("the output differs"));
    set_field(difference, "values", lines);
  }
}

void compare_endings(Comparison *comparison) {
  const Sides *sides = &comparison->sides;
  compare_output(comparison);
  if (sides->ours->status != sides->theirs->status)
    add_difference(comparison, "exit",
                   g_strdup_printf("the exit status is %d for %s and %d for %s",
                                   sides->theirs->status, comparison->their_name,
                                   sides->ours->status, comparison->our_name));
}
