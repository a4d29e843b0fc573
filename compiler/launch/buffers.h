/* buffers.h: the code for buffers and fills, and for expressions that may hold buffers. */
#ifndef CUEMU_LAUNCH_BUFFERS_H
#define CUEMU_LAUNCH_BUFFERS_H
#include "compiler/launch/line.h"

#define OURS "::__cuemu_launch::"

typedef struct {
  const LaunchLine *line;
  BufferText text;
  const char *label;
  char *variable;
  bool was_passed;
} Buffer;

typedef struct {
  GString *code;
  const LaunchLine *line;
  GPtrArray *buffers, *defaults;
  unsigned lists;
} Generator;

/* Makes clang count what follows in `code` as standing at `at` in the launch line. */
void move_to(GString *code, const LaunchLine *line, const char *at);
void add_at(GString *code, const LaunchLine *line, const char *at, const char *text);
void add_span(GString *code, const LaunchLine *line, Span span);

/* Adds statements that make the buffer. `label` is its parameter's name, or NULL. */
Buffer *add_buffer(Generator *generator, BufferText text, const char *label);
/* Adds the expression to `code`. Any buffers in it, as in Matrix{4, 4, float[16]}, are made by
 * statements that go to the generator's own code. */
void add_expression(Generator *generator, GString *code, Span span);
/* The expression for a fill of elements of `type`. */
char *fill_expression(Generator *generator, const char *type, Span fill);

Buffer *find_named(const Generator *generator, const char *name);
bool is_label(const Generator *generator, const char *label);

#endif
