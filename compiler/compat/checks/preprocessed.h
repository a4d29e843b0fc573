/* preprocessed.h: the lines that the preprocessor leaves of a file, each with its origin. */
#ifndef CUEMU_COMPAT_PREPROCESSED_H
#define CUEMU_COMPAT_PREPROCESSED_H
#include "compiler/compat/refusals.h"
#include <glib.h>

typedef struct {
  char *text;
  Place place;
  bool in_own_header, in_system_header;
} Line;

/* An array of Line. `text` is what clang -E -dI makes of the file without the prelude, and is cut
 * up in place. `own_headers` is the folder of cuemu's headers. */
GArray *preprocessed_lines(char *text, const char *own_headers);

static inline bool is_users_code(const Line *line) {
  return *line->text != '#' && !line->in_system_header && !line->in_own_header;
}

/* Each check has a `may_` function that scans the user's `texts` quickly, so that most builds need
 * no extra preprocessing. This check finds names from standard headers that our prelude includes
 * and nvcc's does not. */
bool may_lack_includes(const GPtrArray *texts);
void check_includes(const GArray *lines);

/* This one finds declarations and uses that nvcc restricts. */
bool may_break_restrictions(const GPtrArray *texts);
void check_restrictions(const GArray *lines, const GPtrArray *texts);

#endif
