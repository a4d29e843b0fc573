/* lines.h: positions in source text. A line may end with LF, CR LF or CR. */
#ifndef CUEMU_FIX_LINES_H
#define CUEMU_FIX_LINES_H
#include <glib.h>
#include <stdbool.h>

size_t line_start(const char *text, size_t at);
/* Where the line's end begins. */
size_t line_end(const char *text, size_t at);
size_t next_line(const char *text, size_t at);
/* Whether only blanks stand before `at` on its line. */
bool starts_line(const char *text, size_t at);
/* Whether only blanks and comments stand between `at` and the end of its line. */
bool ends_line(const char *text, size_t at);
/* The blanks that the line begins with. */
char *indentation_at(const char *text, size_t at);
/* The line end that is in use around `at`. */
char *newline_at(const char *text, size_t at);
/* Lines and columns count from 1. A position that does not exist gives the nearest that does. */
size_t offset_of(const char *text, long long line, long long column);

/* Passes white space and comments. */
size_t skip_space(const char *text, size_t at);
/* Passes the brackets that open at `open`. If there are `arguments`, adds the texts between their
 * commas. */
size_t skip_brackets(const char *text, size_t open, GPtrArray *arguments);
/* A pattern for bytes. Returns the text of its first group, or NULL if it does not match. */
char *first_match(const char *pattern, const char *text);
unsigned count_matches(const char *pattern, const char *text);

#endif
