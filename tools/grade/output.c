/* Holding a program's output against what a test expects. Both are read the same way, so that it
 * does not matter which editor or system either has passed through. */
#include "base/text.h"
#include "base/util.h"
#include "tools/grade/grade.h"
#include <math.h>
#include <string.h>

enum { SHOWN_WIDTH = 200 };

/* In UTF-8, with plain spaces, and with none at its end. */
static char *plain_line(const char *line) {
  static const char *const unbreakable[] = {"\u00a0", "\u2007", "\u202f"};
  g_autofree char *text = text_as_utf8(line);
  GString *plain = g_string_new(text);
  for (size_t i = 0; i < COUNT_OF(unbreakable); i++)
    g_string_replace(plain, unbreakable[i], " ", 0);
  return g_strchomp(g_string_free(plain, false));
}

char *plain_output(const char *text) {
  g_auto(GStrv) lines = g_regex_split_simple("\r*\n|\r", text, G_REGEX_RAW, 0);
  for (char **line = lines; *line; line++) {
    g_autofree char *raw = *line;
    *line = plain_line(raw);
  }
  return g_strchomp(g_strjoinv("\n", lines));
}

/* ---- One line ---- */

/* The digits in a name such as "x1" are no number. */
static bool starts_number(const char *line, const char *at) {
  if (at > line && (g_ascii_isalnum(at[-1]) || at[-1] == '_')) return false;
  at += *at == '-' || *at == '+';
  return g_ascii_isdigit(at[*at == '.']);
}

static bool is_close(const ExpectedOutput *rules, double got, double wanted) {
  return got == wanted ||
         (isfinite(wanted) &&
          fabs(got - wanted) <= rules->absolute_tolerance + rules->tolerance * fabs(wanted));
}

/* A number's width decides its padding, so spaces before one do not count. */
static bool matches_within_tolerance(const ExpectedOutput *rules, char *got, char *wanted) {
  for (char *a = got, *b = wanted; *a || *b;) {
    if (starts_number(got, a + strspn(a, " ")) && starts_number(wanted, b + strspn(b, " "))) {
      double number = g_ascii_strtod(a, &a);
      if (!is_close(rules, number, g_ascii_strtod(b, &b))) return false;
    } else if (*a++ != *b++) {
      return false;
    }
  }
  return true;
}

static bool line_matches(const ExpectedOutput *rules, char *got, char *wanted) {
  return strcmp(got, wanted) == 0 ||
         (rules->has_tolerance && matches_within_tolerance(rules, got, wanted));
}

/* ---- All lines ---- */

static int compare_lines(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

static char **lines_of(const char *text, bool sorted) {
  char **lines = g_strsplit(text, "\n", -1);
  if (sorted) qsort((void *)lines, g_strv_length(lines), sizeof *lines, compare_lines);
  return lines;
}

static char *first_difference(const ExpectedOutput *rules, char **got, char **wanted,
                              bool are_sorted) {
  unsigned at = 0;
  while (got[at] && wanted[at] && line_matches(rules, got[at], wanted[at])) at++;
  if (!got[at] && !wanted[at]) return NULL;
  return g_strdup_printf("line %u%s\n  expected: %.*s\n  printed:  %.*s\n", at + 1,
                         are_sorted ? " of the sorted lines" : "", SHOWN_WIDTH,
                         wanted[at] ? wanted[at] : "(nothing)", SHOWN_WIDTH,
                         got[at] ? got[at] : "(nothing)");
}

/* Each search starts after the previous match, and with `any_order` goes round to the start. */
static const char *first_missing(const ExpectedOutput *rules, char **got, char **wanted,
                                 bool any_order) {
  size_t count = g_strv_length(got), start = 0;
  g_autofree bool *taken = g_new0(bool, count + 1);
  for (; *wanted; wanted++) {
    size_t at = start, end = any_order ? start + count : count;
    while (at < end && (taken[at % count] || !line_matches(rules, got[at % count], *wanted))) at++;
    if (at == end) return *wanted;
    taken[at % count] = true;
    start = at % count + 1;
  }
  return NULL;
}

static char *difference_from_text(const ExpectedOutput *rules, const char *output, bool any_order) {
  g_auto(GStrv) got = lines_of(output, any_order);
  g_auto(GStrv) wanted = lines_of(rules->text, any_order);
  const char *missing = first_missing(rules, got, wanted, any_order);
  if (!missing && (rules->ignores_other_lines || g_strv_length(got) == g_strv_length(wanted)))
    return NULL;
  if (!rules->ignores_other_lines) return first_difference(rules, got, wanted, any_order);
  return g_strdup_printf("this line is missing%s: %.*s\n", any_order ? "" : ", or out of order",
                         SHOWN_WIDTH, missing);
}

char *output_difference(const ExpectedOutput *rules, const char *output, bool any_order) {
  if (!rules->text && !rules->pattern) return NULL;
  g_autofree char *plain = plain_output(output);
  if (rules->pattern && !g_regex_match(rules->pattern, plain, 0, NULL))
    return g_strdup_printf("nothing in it matches the pattern %s\n",
                           g_regex_get_pattern(rules->pattern));
  return rules->text ? difference_from_text(rules, plain, any_order) : NULL;
}
