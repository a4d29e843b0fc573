#include "compiler/launch/spans.h"

static bool is_one_of(Token token, const char *characters) {
  return token.length == 1 && strchr(characters, *token.start);
}

/* A '<' opens template arguments if it is no part of another operator, and a '>' follows. */
static Token closing_angle(Token opening, const char *limit) {
  if (opening.start[1] == '<' || opening.start[1] == '=') return opening;
  for (Token token = after(opening); token.length && token.start < limit;
       token = after(last_of_group(token, limit))) {
    if (is_one_of(token, ")]};")) break;
    if (is(token, ">")) return token;
  }
  return opening;
}

Token last_of_group(Token token, const char *limit) {
  if (is(token, "<") && token.start[1] == '<') return after(token);
  if (is(token, "<")) return closing_angle(token, limit);
  if (!is_one_of(token, "([{")) return token;
  int depth = 0;
  EACH_TOKEN(each, ((Span){token.start, (char *)limit})) {
    depth += is_one_of(each, "([{") - is_one_of(each, ")]}");
    if (!depth) return each;
  }
  return token;
}

Span inside(Token opening, const char *limit) {
  return (Span){end_of(opening), MAX(end_of(opening), last_of_group(opening, limit).start)};
}

Token find_outer(Span span, const char *text) {
  EACH_OUTER_TOKEN(token, span) {
    if (is(token, text)) return token;
  }
  return (Token){span.end, 0};
}

GArray *span_split(Span span, const char *separator) {
  GArray *parts = g_array_new(false, false, sizeof(Span));
  for (bool more = !is_empty(span); more;) {
    Token next = find_outer(span, separator);
    Span piece = {MIN(token_at(span.start).start, next.start), next.start};
    g_array_append_val(parts, piece);
    span.start = end_of(next);
    more = next.length;
  }
  return parts;
}

const char *span_text(Span span) {
  if (!span.start) return "";
  g_autoptr(GString) text = g_string_new("");
  const char *previous = NULL;
  EACH_TOKEN(token, span) {
    if (previous && previous < token.start) g_string_append_c(text, ' ');
    g_string_append_len(text, token.start, (gssize)token.length);
    previous = end_of(token);
  }
  return g_intern_string(text->str);
}

bool text_matches(const char *text, const char *pattern) {
  return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

const char *text_capture(const char *text, const char *pattern) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(regex, text, 0, &match)) return NULL;
  g_autofree char *group = g_match_info_fetch(match, 1);
  return g_intern_string(group);
}

static Token skip_directives(Token token) {
  while (is(token, "#")) token = token_at(end_of_line(token.start));
  return token;
}

Declaration declaration_at(char *at) {
  Token first = skip_directives(token_at(at)), token = first;
  char *limit = at + strlen(at);
  if (is(first, "}")) return (Declaration){.whole = span_of(first), .closes_scope = true};
  while (token.length && !is_one_of(token, ";{}"))
    token = skip_directives(after(is(token, "(") ? last_of_group(token, limit) : token));
  Declaration found = {.whole = {first.start, is(token, "}") ? token.start : end_of(token)},
                       .head = {first.start, token.start}};
  if (!is(token, "{")) return found;
  found.opens_scope =
      text_matches(span_text(found.head), "^((inline )?namespace\\b|extern ?\"C(\\+\\+)?\"$)");
  if (found.opens_scope) return found;
  found.body = inside(token, limit);
  found.whole.end = end_of(last_of_group(token, limit));
  /* The names of a typedef or of variables may follow a struct. */
  if (text_matches(span_text(found.head), "^(typedef|struct|class|union|enum)\\b[^(]*$|^typedef"))
    found.whole.end = end_of(find_outer((Span){found.whole.end, limit}, ";"));
  return found;
}
