/* precompiled.h: the prelude, parsed once for each set of flags and kept in the user's cache. */
#ifndef CUEMU_PRECOMPILED_H
#define CUEMU_PRECOMPILED_H
#include <glib.h>
#include <stdbool.h>

typedef struct {
  char *path;
  GPid maker; /* 0 unless it is being made */
} Prelude;

/* `command` runs clang with the flags that the prelude depends on, and no input. With
 * `is_costly`, they include a header of costly_header.h. */
Prelude prelude_request(const GPtrArray *command, bool is_costly);
/* Its path. NULL if there is no precompiled prelude, which is never an error. */
char *prelude_await(Prelude prelude);

#endif
