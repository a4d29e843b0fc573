/* declarations.h: facts about a declaration that only its text holds. */
#ifndef CUEMU_DECLARATIONS_H
#define CUEMU_DECLARATIONS_H
#include "compiler/compat/tokens.h"

/* What stands before a name in its declaration. */
typedef struct {
  bool found;
  bool is_const, is_constexpr;
  bool in_expression; /* an '=' or an open '(' comes first, so the name is being used */
  /* A word such as __device__ or HOST_DEVICE comes first, and may put it on the device. */
  bool may_be_qualified;
} Specifiers;

/* The start of a line in a file, whose text is read once and kept. NULL if there is none. */
char *source_line(const char *path, unsigned line);
/* Whether that line matches the regular expression. */
bool line_matches(const char *path, unsigned line, const char *pattern);

Specifiers specifiers_before(char *text, Token name);
/* For the first word of `name`, where it first stands on that line. */
Specifiers specifiers_at(const char *path, unsigned line, const char *name);
/* Whether the function whose name is on that line has a body. */
bool defines_function(const char *path, unsigned line);
/* Whether a declaration around `at`, a position in `text`, may be for the device. */
bool may_be_device_code(char *text, const char *at);
/* Whether the regular expression matches in any of `texts`. */
bool any_text_matches(const GPtrArray *texts, const char *pattern);

#endif
