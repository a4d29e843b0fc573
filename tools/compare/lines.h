/* lines.h: a program's output as lines, each split into its numbers and the text around them. */
#ifndef CUEMU_COMPARE_LINES_H
#define CUEMU_COMPARE_LINES_H
#include "tools/compare/comparison.h"

typedef struct Line Line;

typedef struct {
  const Line *line;
  const char *text;         /* within the line's `masked` */
  int length, digits;       /* `digits` counts the significant ones */
  double value, last_place; /* `last_place` is the unit of the last digit, or 0 for an integer */
  bool is_address;
} Number;

struct Line {
  char *text;
  char *masked; /* without the names of the device and of the program */
  char *shape;  /* also without its numbers, so that the lines of one printf share it */
  GArray *numbers;
};

Line *line_new(const char *text, const Sides *sides);
void line_free(void *line);
static inline const Number *number_at(const Line *line, guint column) {
  return &g_array_index(line->numbers, Number, column);
}
/* Splits the output into lines, leaving out those that --ignore-lines matches. */
GPtrArray *lines_of(const Comparison *comparison, const char *bytes, gsize size);

bool numbers_are_alike(const Tolerance *tolerance, const Number *a, const Number *b);
/* Whether two nearly equal floats could have been rounded to these for printing. */
bool differ_in_last_place(const Number *a, const Number *b);

/* What the words around a number suggest that it measures. This is only a hint, because a
 * simulation may also print seconds or cycles. Only a rerun can show that the number comes from a
 * clock. */
typedef enum {
  NO_TIMING,
  COUNT_OR_RATE, /* cycles, or anything per second */
  TIMING_BY_LABEL,
  TIMING_BY_UNIT
} Wording;
Wording wording_of(const Number *number);

#endif
