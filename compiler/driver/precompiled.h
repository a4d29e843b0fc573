/* precompiled.h: the prelude, parsed once for each set of flags and kept in the user's cache. */
#ifndef CUEMU_PRECOMPILED_H
#define CUEMU_PRECOMPILED_H
#include <glib.h>

/* `command` runs clang with the flags that the prelude depends on, and no input. Returns NULL if
 * there is no precompiled prelude for it, which is never an error. */
char *precompiled_prelude(const GPtrArray *command);

#endif
