#include "tools/fix/source/lines.h"
#include <string.h>

size_t line_start(const char *text, size_t at) {
  while (at && text[at - 1] != '\n' && text[at - 1] != '\r') at--;
  return at;
}

size_t line_end(const char *text, size_t at) { return at + strcspn(text + at, "\r\n"); }

size_t next_line(const char *text, size_t at) {
  at = line_end(text, at);
  at += text[at] == '\r';
  return at + (text[at] == '\n');
}

bool starts_line(const char *text, size_t at) {
  size_t start = line_start(text, at);
  return start + strspn(text + start, " \t") >= at;
}

bool ends_line(const char *text, size_t at) {
  size_t end = line_end(text, at);
  for (;;) {
    at += strspn(text + at, " \t");
    if (at == end || g_str_has_prefix(text + at, "//")) return !end || text[end - 1] != '\\';
    const char *close = g_str_has_prefix(text + at, "/*") ? strstr(text + at + 2, "*/") : NULL;
    if (!close || close > text + end) return false;
    at = (size_t)(close - text) + 2;
  }
}

char *indentation_at(const char *text, size_t at) {
  const char *line = text + line_start(text, at);
  return g_strndup(line, strspn(line, " \t"));
}

char *newline_at(const char *text, size_t at) {
  size_t end = text[line_end(text, at)] ? line_end(text, at) : line_end(text, 0);
  return text[end] ? g_strndup(text + end, next_line(text, end) - end) : g_strdup("\n");
}

size_t offset_of(const char *text, long long line, long long column) {
  size_t at = 0;
  while (--line > 0 && text[at]) at = next_line(text, at);
  return MIN(at + (size_t)MAX(column, 1) - 1, line_end(text, at));
}

size_t skip_space(const char *text, size_t at) {
  for (;;) {
    while (g_ascii_isspace(text[at])) at++;
    const char *close = g_str_has_prefix(text + at, "/*") ? strstr(text + at + 2, "*/") : NULL;
    if (close)
      at = (size_t)(close - text) + 2;
    else if (g_str_has_prefix(text + at, "//"))
      at = line_end(text, at);
    else
      return at;
  }
}

/* Passes one character, or a whole literal. A quote after a digit separates digits. */
static size_t skip_character(const char *text, size_t at) {
  char quote = text[at];
  if (quote != '"' && (quote != '\'' || g_ascii_isxdigit(text[at - 1]))) return at + 1;
  for (at++; text[at] && text[at] != quote; at++) at += text[at] == '\\' && text[at + 1];
  return at + (text[at] != '\0');
}

size_t skip_brackets(const char *text, size_t open, GPtrArray *arguments) {
  size_t at = open + 1, argument = at;
  for (int depth = 1; depth && text[at = skip_space(text, at)]; at = skip_character(text, at)) {
    depth += (strchr("([{", text[at]) != NULL) - (strchr(")]}", text[at]) != NULL);
    if (depth > 1 || (depth && text[at] != ',')) continue;
    if (arguments)
      g_ptr_array_add(arguments, g_strstrip(g_strndup(text + argument, at - argument)));
    argument = at + 1;
  }
  return at;
}

char *first_match(const char *pattern, const char *text) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

unsigned count_matches(const char *pattern, const char *text) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  unsigned count = 0;
  for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL))
    count++;
  return count;
}
