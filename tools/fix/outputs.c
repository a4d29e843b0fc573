#include "tools/fix/outputs.h"
#include <math.h>
#include <string.h>

#define NUMBER "[ \\t]*(0x[[:xdigit:]]+|-?\\d+(?:\\.\\d+)?(?:[eE][-+]?\\d+)?)"
/* A sum of n floats typically moves by sqrt(n) roundings of 6e-8 each. This allows for millions. */
static const double tolerance = 1e-4;

/* A line's words and its numbers alternate in `parts`. `shape` is the words alone. */
typedef struct {
  char *text, *shape, **parts;
} Line;

static void line_free(void *data) {
  Line *line = data;
  g_free(line->text);
  g_free(line->shape);
  g_strfreev(line->parts);
  g_free(line);
}

static GPtrArray *lines_of(const char *output) {
  g_autoptr(GRegex) number = g_regex_new(NUMBER, G_REGEX_RAW, 0, NULL);
  g_autofree char **texts = g_strsplit(output, "\n", -1);
  GPtrArray *lines = g_ptr_array_new_with_free_func(line_free);
  for (char **text = texts; *text; text++) {
    Line line = {*text, g_regex_replace_literal(number, *text, -1, 0, "#", 0, NULL),
                 g_regex_split(number, *text, 0)};
    g_ptr_array_add(lines, g_memdup2(&line, sizeof line));
  }
  return lines;
}

static char *noise_key(const Line *line, int part) {
  return g_strdup_printf("%d %s", part, line->shape);
}

static bool is_noise(Noise *noise, const Line *line, int part) {
  g_autofree char *key = noise_key(line, part);
  return g_hash_table_contains(noise, key);
}

/* Lines of one shape are ordered by their numbers. */
static int compare_lines(const void *left, const void *right, void *noise) {
  const Line *a = *(Line *const *)left, *b = *(Line *const *)right;
  int order = strcmp(a->shape, b->shape);
  for (int i = 0; !order && a->parts[i] && b->parts[i]; i++) {
    if (i % 2 == 0 || strcmp(a->parts[i], b->parts[i]) == 0 || is_noise(noise, a, i)) continue;
    double x = g_ascii_strtod(a->parts[i], NULL), y = g_ascii_strtod(b->parts[i], NULL);
    order = (x > y) - (x < y);
  }
  return order;
}

static bool numbers_agree(const char *one, const char *other) {
  if (strcmp(one, other) == 0) return true;
  const char *point = strchr(one, '.') ? strchr(one, '.') : strchr(other, '.');
  if (!point) return false;
  double x = g_ascii_strtod(one, NULL), y = g_ascii_strtod(other, NULL);
  /* Rounding can turn the last digit, which must not be all that there is to compare. */
  double size = fmax(fabs(x), fabs(y)), last_digit = pow(10, -(double)strlen(point + 1));
  return fabs(x - y) <= tolerance * fmax(1, size) + fmin(last_digit, sqrt(tolerance) * size);
}

/* With `learns`, a number that differs becomes noise instead. */
static bool lines_agree(Noise *noise, const Line *a, const Line *b, bool learns) {
  if (strcmp(a->shape, b->shape) != 0) return false;
  for (int i = 0; a->parts[i] && b->parts[i]; i++) {
    if (i % 2 == 0 || strcmp(a->parts[i], b->parts[i]) == 0) continue;
    if (learns) g_hash_table_add(noise, noise_key(a, i));
    if (!numbers_agree(a->parts[i], b->parts[i]) && !is_noise(noise, a, i)) return false;
  }
  return true;
}

Noise *noise_new(void) { return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL); }

void noise_learn(Noise *noise, const char *one, const char *other) {
  g_autoptr(GPtrArray) a = lines_of(one), b = lines_of(other);
  for (guint i = 0; i < MIN(a->len, b->len); i++)
    lines_agree(noise, a->pdata[i], b->pdata[i], true);
}

char *outputs_difference(Noise *noise, const char *one, const char *other) {
  if (strcmp(one, other) == 0) return NULL;
  g_autoptr(GPtrArray) a = lines_of(one), b = lines_of(other);
  g_ptr_array_sort_with_data(a, compare_lines, noise);
  g_ptr_array_sort_with_data(b, compare_lines, noise);
  for (guint i = 0; i < MAX(a->len, b->len); i++)
    if (i >= MIN(a->len, b->len) || !lines_agree(noise, a->pdata[i], b->pdata[i], false))
      return g_strdup(((Line *)(i < b->len ? b : a)->pdata[i])->text);
  return NULL;
}
