#include "compiler/compat/declarations.h"
#include "base/text.h"

/* An array of the starts of its lines, which is empty if the file cannot be read. */
static const GPtrArray *lines_of(const char *path) {
  static GHashTable *files;
  if (!files) files = g_hash_table_new(g_str_hash, g_str_equal);
  GPtrArray *lines = g_hash_table_lookup(files, path);
  if (lines) return lines;
  lines = g_ptr_array_new();
  g_hash_table_insert(files, g_strdup(path), lines);
  char *at = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? text_read(path, NULL) : NULL;
  for (; at; at = strchr(at, '\n') ? strchr(at, '\n') + 1 : NULL) g_ptr_array_add(lines, at);
  return lines;
}

char *source_line(const char *path, unsigned line) {
  const GPtrArray *lines = lines_of(path);
  return line && line <= lines->len ? lines->pdata[line - 1] : NULL;
}

bool line_matches(const char *path, unsigned line, const char *pattern) {
  const char *start = source_line(path, line);
  g_autofree char *text = start ? g_strndup(start, strcspn(start, "\n")) : NULL;
  return text && g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* Reserved words and macros start with an underscore or have no small letters. */
static bool may_be_qualifier(Token word) {
  if (!is_word(word) || word.length < 2 || g_ascii_isdigit(*word.start)) return false;
  for (size_t i = 0; *word.start != '_' && i < word.length; i++)
    if (g_ascii_islower(word.start[i])) return false;
  return true;
}

Specifiers specifiers_before(char *text, Token name) {
  Specifiers found = {0};
  int parentheses = 0;
  for (Token token = token_at(text); token.length && token.start < name.start;
       token = after(token)) {
    if (is(token, "#")) token = (Token){end_of_line(token.start), 0};
    if (is(token, ";") || is(token, "{") || is(token, "}")) {
      found = (Specifiers){0};
      parentheses = 0;
    }
    parentheses += is(token, "(") - is(token, ")");
    found.is_const |= is(token, "const");
    /* The C++ library spells it _GLIBCXX14_CONSTEXPR and the like. */
    found.is_constexpr |=
        is(token, "constexpr") || memmem(token.start, token.length, "CONSTEXPR", 9);
    found.in_expression |= is(token, "=") && found.is_constexpr;
    /* The word just before the name is its type, unless it is CUDA's own. */
    if (may_be_qualifier(token))
      found.may_be_qualified |= after(token).start < name.start || *token.start == '_';
  }
  found.in_expression |= parentheses > 0;
  found.found = true;
  return found;
}

Specifiers specifiers_at(const char *path, unsigned line, const char *name) {
  char *start = source_line(path, line);
  g_autofree char *copy = g_strdup(name);
  Token wanted = token_at(copy);
  wanted.start[wanted.length] = '\0';
  if (!start) return (Specifiers){0};
  const char *end = start + strcspn(start, "\n");
  Specifiers first = {0};
  /* In `struct S { constexpr S(); };` it is the later one that is meant. */
  for (Token token = token_at(start); token.length && token.start < end; token = after(token)) {
    if (!is(token, wanted.start)) continue;
    Specifiers found = specifiers_before(source_line(path, 1), token);
    if (is(after(token), "(")) return found;
    if (!first.found) first = found;
  }
  return first;
}

bool defines_function(const char *path, unsigned line) {
  char *start = source_line(path, line);
  if (!start) return false;
  Token token = token_at(start);
  while (token.length && !is(token, "(")) token = after(token);
  while (token.length && !is(token, "{") && !is(token, ";")) token = after(token);
  return is(token, "{");
}

/* A macro in capitals that starts a declaration may hold all of its head, as KERNEL(name) does. */
bool may_be_device_code(char *text, const char *at) {
  int depth = 0, qualified_depth = -1; /* where the outermost such declaration began */
  bool starts_declaration = true;
  for (Token token = token_at(text); token.length && token.start < at; token = after(token)) {
    if (is(token, "#")) {
      token = (Token){end_of_line(token.start), 0};
      continue;
    }
    if (qualified_depth < 0 && may_be_qualifier(token) &&
        (starts_declaration || is_word(after(token))))
      qualified_depth = depth;
    depth += is(token, "{") - is(token, "}");
    bool ends = is(token, ";") || is(token, "}");
    if (depth <= qualified_depth && ends) qualified_depth = -1;
    starts_declaration = ends || is(token, "{");
  }
  return qualified_depth >= 0;
}

bool any_text_matches(const GPtrArray *texts, const char *pattern) {
  g_autoptr(GRegex) expression = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  for (guint i = 0; i < texts->len; i++)
    if (g_regex_match(expression, texts->pdata[i], 0, NULL)) return true;
  return false;
}
