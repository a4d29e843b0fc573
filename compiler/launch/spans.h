/* spans.h: stretches of C++ text, and the declarations that a file consists of. */
#ifndef CUEMU_LAUNCH_SPANS_H
#define CUEMU_LAUNCH_SPANS_H
#include "compiler/compat/tokens.h"

typedef struct {
  char *start, *end;
} Span;

#define EACH_TOKEN(token, span)                                                                    \
  for (Token token = token_at((span).start); token.length && token.start < (span).end;             \
       token = after(token))
/* Visits only the opening bracket of what stands in brackets. */
#define EACH_OUTER_TOKEN(token, span)                                                              \
  for (Token token = token_at((span).start); token.length && token.start < (span).end;             \
       token = after(last_of_group(token, (span).end)))
#define EACH_SPAN(span, array)                                                                     \
  for (Span *span = (Span *)(array)->data; span && span < (Span *)(array)->data + (array)->len;    \
       span++)

static inline char *end_of(Token token) { return token.start + token.length; }
static inline Span span_of(Token token) { return (Span){token.start, end_of(token)}; }
static inline bool is_empty(Span span) {
  return !span.start || token_at(span.start).start >= span.end;
}
static inline bool is_name(Token token) { return is_word(token) && !g_ascii_isdigit(*token.start); }

/* The bracket that closes `token`, or `token` itself if it opens nothing before `limit`. */
Token last_of_group(Token token, const char *limit);
/* What stands between a bracket and its partner. */
Span inside(Token opening, const char *limit);
/* The first `text` outside brackets. Its length is 0 if there is none. */
Token find_outer(Span span, const char *text);
/* The parts between the separators that stand outside brackets; none if the span is empty. */
GArray *span_split(Span span, const char *separator);
/* The text on one line, with single spaces. */
const char *span_text(Span span);
bool text_matches(const char *text, const char *pattern);
/* The first group of the first match, or NULL. */
const char *text_capture(const char *text, const char *pattern);

/* What stands at the level of a file or a namespace. The opening of a namespace or of extern "C"
 * counts as a declaration, and so does the brace that closes it. */
typedef struct {
  Span whole; /* empty at the end of the text */
  Span head;  /* up to the first brace, or the semicolon */
  Span body;  /* within those braces */
  bool opens_scope, closes_scope;
} Declaration;

Declaration declaration_at(char *at);
#define EACH_DECLARATION(each, text)                                                               \
  for (Declaration each = declaration_at(text); !is_empty((each).whole);                           \
       each = declaration_at((each).whole.end))

#endif
