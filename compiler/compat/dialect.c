#include "compiler/compat/dialect.h"
#include "compiler/compat/tokens.h"

/* Finds `wanted` among the words that directly follow `token` on its line, as in `static
 * volatile`. */
static Token word_ahead(Token token, const char *wanted) {
  char *limit = end_of_line(token.start);
  do token = after(token);
  while (is_word(token) && token.start < limit && !is(token, wanted));
  return is(token, wanted) ? token : (Token){0};
}

static bool blank(Token token) {
  if (token.length) memset(token.start, ' ', token.length);
  return token.length;
}

/* nvcc accepts "%tid" in an asm statement with operands, where clang needs "%%tid". The '%' becomes
 * a backtick, which our PTX parser accepts, and which moves no column. */
static bool hide_special_registers(Token token) {
  do token = after(token);
  while (is_word(token));
  if (!is(token, "(")) return false;
  Token end = after(token);
  while (*end.start == '"') end = after(end);
  if (is(end, ")")) return false;
  bool changed = false, declares = false;
  for (token = after(token); *token.start == '"'; token = after(token)) {
    declares |= memmem(token.start, token.length, ".reg", strlen(".reg")) != NULL;
    for (char *at = token.start; at < token.start + token.length; at++) {
      if (at[0] != '%') continue;
      /* One letter before an operand is a modifier in the host's own assembly. */
      if (at[1] == '%')
        at++;
      else if (g_ascii_isalpha(at[1]) && (declares || (!g_ascii_isdigit(at[2]) && at[2] != '[')))
        changed = (*at = '`');
    }
  }
  return changed;
}

/* Whether three of this character follow each other, with nothing or spaces between them. */
static bool is_triple(Token token, const char *character) {
  return is(token, character) && is(after(token), character) && is(after(after(token)), character);
}

static bool close_up(Token first) {
  Token second = after(first), third = after(second);
  size_t span = third.start - first.start;
  if (span == 2 || memchr(first.start, '\n', span)) return false;
  memset(first.start + 1, ' ', span);
  memset(first.start + 1, *first.start, 2);
  return true;
}

/* Visual Studio formats a launch as `kernel << <grid, block >> > (`. */
static bool close_up_chevrons(Token token) {
  bool changed = close_up(token);
  while (token.length && !is(token, ";") &&
         !(is_triple(token, ">") && is(after(after(after(token))), "(")))
    token = after(token);
  return (is(token, ">") && close_up(token)) || changed;
}

bool dialect_rewrite(GString *text) {
  bool changed = false;
  int depth = 0;
  char *directive_end = NULL;
  Token previous = {0}, statement = {0}; /* the latter skips directives */
  for (Token token = token_at(text->str); token.length; previous = token, token = after(token)) {
    if (is(token, "#") && token.start > directive_end) directive_end = end_of_line(token.start);
    if (is(token, "__shared__"))
      changed |= blank(word_ahead(token, "__device__"));
    else if (is(token, "__device__") && word_ahead(token, "__shared__").length)
      changed = blank(token);
    else if (is(token, "asm") || is(token, "__asm__") || is(token, "__asm"))
      changed |= hide_special_registers(token);
    else if (is_triple(token, "<") && !is(previous, "operator"))
      changed |= close_up_chevrons(token);
    if (token.start < directive_end) continue;
    bool starts_declaration = !statement.length || is(statement, ";") || is(statement, "}");
    if (depth == 0 && starts_declaration && token.start && is(token, "main") &&
        is(after(token), "("))
      changed = memcpy(token.start, UNTYPED_MAIN, token.length);
    depth += is(token, "{") - is(token, "}");
    statement = token;
  }
  return changed;
}
