/* includes.h: the headers that a source names, found by reading its text, whatever #if says. */
#ifndef CUEMU_COMMON_INCLUDES_H
#define CUEMU_COMMON_INCLUDES_H
#include <glib.h>
#include <stdbool.h>

typedef struct {
  char *name;     /* NULL if a macro gives it */
  bool is_quoted; /* so the search starts beside the file that names it */
  bool is_query;  /* __has_include only asks whether it is there */
} Include;

/* Returns an array of Include, which owns the names. Comments and literals are skipped. */
GArray *includes_in(const char *text);
/* The file that `include` means in the file `includer`, or NULL if it is in none of `folders`. */
char *include_resolve(Include include, const char *includer, const GPtrArray *folders);

#endif
