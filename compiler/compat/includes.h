/* includes.h: names from the standard headers that our prelude includes and nvcc's does not. */
#ifndef CUEMU_COMPAT_INCLUDES_H
#define CUEMU_COMPAT_INCLUDES_H
#include <glib.h>
#include <stdbool.h>

/* A quick look at the user's `texts`, which spares most builds the preprocessing below. */
bool may_lack_includes(const GPtrArray *texts);
/* `preprocessed` is what clang -E -dI makes of the file without the prelude. `own_headers` is the
 * folder of cuemu's headers. */
void check_includes(char *preprocessed, const char *own_headers);

#endif
