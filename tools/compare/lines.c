#include "tools/compare/lines.h"
#include "tools/recording/fields.h"
#include <math.h>

#define NUMBER "[-+]?(?:\\d+\\.?\\d*|\\.\\d+)(?:e[-+]\\d+)?"
#define ADDRESS "0x0{0,7}(?=[1-9a-f])(?:[0-9a-f]{12}|[0-9a-f]{9})\\b"
#define SECONDS "[num]s|\xc2\xb5s|\xce\xbcs|(?:[num]|nano|micro|milli)?sec(?:ond)?s?"
#define THROUGHPUT "[kmgt]bps|fps|[kmgt](?:i?b|bytes?|flop|ops?) ?/ ?s(?:ec)?"
#define TIME_UNIT                                                                                  \
  "(?:s|" SECONDS "|" THROUGHPUT "|[kmgt]?flops?|(?:x|times) (?:faster|slower|speed[- ]?up))"
#define TIME_WORD                                                                                  \
  "(?:(?:run|wall|[cg]pu|host|device|kernel|total|exec(?:ution)?|elapsed|avg)?time|timing|"        \
  "elapsed|took|duration|speed[- ]?up|throughput|bandwidth|latency|performance|[gt]flops?)"
/* The word, perhaps a unit in brackets and a few more words, and then the number. */
#define LABEL(word) "(?<![a-z])" word "(?![a-z])(?: *[[(][a-z/]+[])])?(?: +[a-z]+){0,3}[ :=\\t]*$"
#define UNIT(unit) "^ *" unit "(?!\\w| *=)"

enum { PRECISE_DIGITS = 5 };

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
  GString *line = g_string_new(text);
  mask_names(line, sides->ours);
  mask_names(line, sides->theirs);
  g_string_replace(line, "-nan", "nan", 0);
  g_string_replace(line, "-NAN", "NAN", 0);
  return g_string_free(line, false);
}

static Number read_number(const Line *line, int start, int end) {
  g_autofree char *copy = g_ascii_strdown(line->masked + start, end - start);
  Number number = {.line = line,
                   .text = line->masked + start,
                   .length = end - start,
                   .value = g_ascii_strtod(copy, NULL),
                   .is_address = g_str_has_prefix(copy, "0x")};
  if (number.is_address) return number;
  const char *point = strchr(copy, '.'), *exponent = strchr(copy, 'e');
  for (const char *at = copy + strspn(copy, "-+0."); *at && *at != 'e'; at++)
    number.digits += *at != '.';
  double decimals = point ? (double)strspn(point + 1, G_CSET_DIGITS) : 0;
  if (point || exponent)
    number.last_place = pow(10, (exponent ? g_ascii_strtod(exponent + 1, NULL) : 0) - decimals);
  return number;
}

/* The spaces around a number are only its padding. */
static gboolean take_number(const GMatchInfo *match, GString *shape, void *context) {
  Line *line = context;
  int start, end;
  g_match_info_fetch_pos(match, 1, &start, &end);
  Number number = read_number(line, start, end);
  g_array_append_val(line->numbers, number);
  g_string_append_c(shape, '\1');
  return false;
}

Line *line_new(const char *text, const Sides *sides) {
  static GRegex *numbers;
  Line *line = g_new(Line, 1);
  *line =
      (Line){g_strdup(text), masked(text, sides), NULL, g_array_new(false, false, sizeof(Number))};
  line->shape = g_regex_replace_eval(pattern(&numbers, " *(?<![\\w.])(" ADDRESS "|" NUMBER ") *"),
                                     line->masked, -1, 0, 0, take_number, line, NULL);
  if (!line->shape) line->shape = g_strdup(line->masked);
  return line;
}

void line_free(void *item) {
  Line *line = item;
  g_free(line->text);
  g_free(line->masked);
  g_free(line->shape);
  g_array_unref(line->numbers);
  g_free(line);
}

GPtrArray *lines_of(const Comparison *comparison, const char *bytes, gsize size) {
  g_autoptr(GString) text = g_string_new("");
  /* A string cannot hold a zero byte, and in a shape byte 1 stands for a number. */
  for (gsize i = 0; i < size; i++) g_string_append_c(text, (guchar)bytes[i] > 1 ? bytes[i] : '\2');
  if (g_str_has_suffix(text->str, "\n")) g_string_truncate(text, text->len - 1);
  g_auto(GStrv) texts = g_strsplit(text->str, "\n", -1);
  GPtrArray *lines = g_ptr_array_new_with_free_func(line_free);
  for (char **at = texts; *at; at++)
    if (!comparison->ignored_lines || !g_regex_match(comparison->ignored_lines, *at, 0, NULL))
      g_ptr_array_add(lines, line_new(*at, &comparison->sides));
  return lines;
}

bool differ_in_last_place(const Number *a, const Number *b) {
  double place = a->last_place && b->last_place ? fmin(a->last_place, b->last_place)
                                                : a->last_place + b->last_place;
  return place && fabs(a->value - b->value) <= 1.01 * place;
}

bool numbers_are_alike(const Tolerance *tolerance, const Number *a, const Number *b) {
  if (a->length == b->length && memcmp(a->text, b->text, a->length) == 0) return true;
  if (tolerance->is_exact || (!a->last_place && !b->last_place)) return false;
  double gap = fabs(a->value - b->value), magnitude = fmax(fabs(a->value), fabs(b->value));
  double rtol = !tolerance->is_given ? default_rtol(&(Type){.kind = TYPE_FLOAT, .size = 4})
                                     : fmax(tolerance->rtol, (double)tolerance->ulp * 0x1p-23);
  if (gap <= rtol * magnitude || gap <= tolerance->atol) return true;
  return MAX(a->digits, b->digits) >= PRECISE_DIGITS && differ_in_last_place(a, b);
}

Wording wording_of(const Number *number) {
  static const struct {
    const char *pattern;
    bool is_before;
    Wording wording;
  } rules[] = {{UNIT(TIME_UNIT), false, TIMING_BY_UNIT},
               {"\\b(?:" SECONDS "|" THROUGHPUT ") *= *$", true, TIMING_BY_LABEL},
               {"(?<!\\d )\\b(?:" SECONDS "|" THROUGHPUT ") *: *$", true, TIMING_BY_LABEL},
               {LABEL(TIME_WORD), true, TIMING_BY_LABEL},
               {UNIT("(?:cycles|clocks|ticks|[a-z]+ ?/ ?s(?:ec)?)"), false, COUNT_OR_RATE},
               {LABEL("(?:cycles|clocks|ticks)"), true, COUNT_OR_RATE}};
  static GRegex *compiled[G_N_ELEMENTS(rules)];
  g_autofree char *before = g_strndup(number->line->masked, number->text - number->line->masked);
  for (size_t i = 0; number->value >= 0 && !number->is_address && i < G_N_ELEMENTS(rules); i++)
    if (g_regex_match(pattern(&compiled[i], rules[i].pattern),
                      rules[i].is_before ? before : number->text + number->length, 0, NULL))
      return rules[i].wording;
  return NO_TIMING;
}
