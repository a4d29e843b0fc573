/* line.h: the text of a --launch option.
 *
 * A line holds statements with ';' between them. Each is a launch, a buffer, or a fill for one of
 * the file's device variables. Whatever else stands in them is C++, and is left to clang. */
#ifndef CUEMU_LAUNCH_LINE_H
#define CUEMU_LAUNCH_LINE_H
#include "compiler/launch/spans.h"

#define FILLS                                                                                      \
  "a fill is zero, a value, {a, b, ...}, ramp(FIRST, STEP), random(LOW, HIGH, SEED) or uninit"

typedef struct {
  char *text;
  unsigned number; /* among the --launch options, from 1 */
} LaunchLine;

/* `TYPE name[length] = fill`, in which the name, the length and the fill may be empty. */
typedef struct {
  Span whole, type, name, fill;
  GArray *extents; /* of Span */
} BufferText;

typedef struct {
  const LaunchLine *line;
  enum { STATEMENT_LAUNCH, STATEMENT_BUFFER, STATEMENT_VARIABLE } form;
  Span whole;
  Span name;                 /* of the kernel, with its template arguments, or of the variable */
  GArray *shape, *arguments; /* of Span */
  Span fill;                 /* of the variable */
  BufferText buffer;
} Statement;

/* The statements of all the options, in order. Exits at a mistake. */
GPtrArray *parse_launch_lines(const GPtrArray *texts);
/* Returns false if the span is an ordinary expression. */
bool parse_buffer(Span span, BufferText *buffer);

/* Prints a message as a compiler does, with the line and a caret at `at`. */
void launch_message(const LaunchLine *line, const char *at, const char *level, const char *format,
                    ...) G_GNUC_PRINTF(4, 5);
#define LAUNCH_FAIL(line, at, ...)                                                                 \
  (launch_message(line, at, "error", __VA_ARGS__), exit(EXIT_CUEMU_FAILURE))

#endif
