/* dialect.h: the spellings that nvcc takes and clang refuses.
 *
 * They are rewritten in a copy of the file, with every token left on its line and in its column. */
#ifndef CUEMU_DIALECT_H
#define CUEMU_DIALECT_H
#include <glib.h>
#include <stdbool.h>

/* What `main` without a return type becomes. It has to be a macro for "int main". */
#define UNTYPED_MAIN "_Mai"

/* Rewrites `text` in place. Returns whether anything changed. */
bool dialect_rewrite(GString *text);

#endif
