#include "compiler/launch/constants.h"
#include "compiler/launch/spans.h"
#include <stdlib.h>

enum { DEEPEST = 24, UNKNOWN = -1 };

static long long value_of(Span span, const char *text, unsigned depth);

static long long value_of_text(const char *expression, const char *text, unsigned depth) {
  g_autofree char *copy = g_strdup(expression);
  return copy ? value_of((Span){copy, copy + strlen(copy)}, text, depth) : UNKNOWN;
}

static long long size_of_type(const char *type) {
  if (text_matches(type, "^(double|long( long)?|size_t)$")) return sizeof(double);
  return text_matches(type, "^(float|int|unsigned( int)?)$") ? (long long)sizeof(int) : UNKNOWN;
}

static long long value_of_operand(Span span, const char *text, unsigned depth) {
  Token first = token_at(span.start), second = after(first);
  if (is(first, "sizeof")) return size_of_type(span_text(inside(second, span.end)));
  if (after(last_of_group(first, span.end)).start < span.end) return UNKNOWN;
  if (is(first, "(")) return value_of(inside(first, span.end), text, depth);
  if (!is_name(first))
    return is_word(first) ? MIN(strtoll(first.start, NULL, 0), G_MAXINT) : UNKNOWN;
  g_autofree char *assignment = g_strdup_printf("\\b%s\\s*=(?!=)([^;,}]+)", span_text(span));
  return value_of_text(text_capture(text, assignment), text, depth);
}

static long long apply(char operator, long long left, long long right) {
  if (left < 0 || right < 0 || left > G_MAXINT || right > G_MAXINT) return UNKNOWN;
  switch (operator) {
  case '<': return right < 31 ? left << right : UNKNOWN;
  case '+': return left + right;
  case '-': return left - right;
  case '*': return left * right;
  default: return right ? left / right : UNKNOWN;
  }
}

/* Splits the expression at the last of its loosest operators. */
static long long value_of(Span span, const char *text, unsigned depth) {
  static const char *const levels[] = {"<", "+-", "*/"};
  if (is_empty(span) || ++depth > DEEPEST) return UNKNOWN;
  for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
    char *last = NULL;
    EACH_OUTER_TOKEN(token, span) {
      if (strchr(levels[i], *token.start)) last = token.start;
    }
    if (!last) continue;
    bool is_shift = *last == '<';
    long long left = value_of((Span){span.start, last}, text, depth);
    if (left < 0 || (is_shift && last[1] != '<')) return UNKNOWN;
    return apply(*last, left, value_of((Span){last + 1 + is_shift, span.end}, text, depth));
  }
  return value_of_operand(span, text, depth);
}

unsigned constant_value(const char *expression, const char *text) {
  long long value = value_of_text(expression, text, 0);
  return value > 0 && value <= G_MAXINT ? value : 0;
}
