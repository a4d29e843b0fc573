/* tokens.h: a rough view of C++ text: words, literals and single punctuation characters. */
#ifndef CUEMU_TOKENS_H
#define CUEMU_TOKENS_H
#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* Its length is 0 at the end of the text. */
typedef struct {
  char *start;
  size_t length;
} Token;

/* The first token from `at` on. */
Token token_at(char *at);
static inline Token after(Token token) { return token_at(token.start + token.length); }
bool is(Token token, const char *text);
bool is_word(Token token);
char *skip_space(char *at);
/* Goes on over lines that end in a backslash. */
char *end_of_line(char *at);

#endif
