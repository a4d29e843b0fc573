#include "compiler/compat/tokens.h"

bool is(Token token, const char *text) {
  return token.length == strlen(text) && memcmp(token.start, text, token.length) == 0;
}
static bool is_word_byte(char byte) {
  return g_ascii_isalnum(byte) || byte == '_' || byte == '$' || byte & 0x80;
}
bool is_word(Token token) { return token.length && is_word_byte(*token.start); }

char *end_of_line(char *at) {
  for (; *at && *at != '\n'; at++)
    if (at[0] == '\\' && (at[1] == '\n' || (at[1] == '\r' && at[2] == '\n')))
      at += at[1] == '\r' ? 2 : 1;
  return at;
}

char *skip_space(char *at) {
  for (;;) {
    if (g_ascii_isspace(*at) || *at == '\\')
      at++;
    else if (at[0] == '/' && at[1] == '/')
      at = end_of_line(at);
    else if (at[0] == '/' && at[1] == '*')
      at = strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : at + strlen(at);
    else
      return at;
  }
}

static char *end_of_quoted(char *at) {
  char quote = *at++;
  for (; *at && *at != quote && *at != '\n'; at++)
    if (*at == '\\' && at[1]) at++;
  return at + (*at == quote);
}

static char *end_of_raw_string(char *quote) {
  g_autofree char *closing = g_strdup_printf(")%.*s\"", (int)strcspn(quote + 1, "(\n"), quote + 1);
  char *end = strstr(quote, closing);
  return end ? end + strlen(closing) : quote + 1;
}

Token token_at(char *at) {
  char *start = at = skip_space(at);
  if (*at == '"' || *at == '\'')
    at = end_of_quoted(at);
  else if (!is_word_byte(*at))
    at += *at != '\0';
  else
    while (is_word_byte(*at) || (g_ascii_isdigit(*start) && *at == '\'' && is_word_byte(at[1])))
      at++;
  if (at > start && at - start <= 3 && at[-1] == 'R' && *at == '"') at = end_of_raw_string(at);
  return (Token){start, at - start};
}
