/* pasted.h: what editors and web pages leave in source text. */
#ifndef CUEMU_PASTED_H
#define CUEMU_PASTED_H
#include <glib.h>
#include <stdbool.h>

/* Makes line ends and spaces ordinary ones, with every token left where it was. Warns of those that
 * nvcc would refuse. Returns whether anything changed. */
bool pasted_tidy(GString *text, const char *path);
/* Names the first typographic quote, dash or the like outside strings and comments, if any. */
void pasted_explain(const GString *text, const char *path);

#endif
