/* cache.h: executables that were built before.
 *
 * An entry is a folder named after the command line, the environment and the compiler. It lists the
 * paths that the build read or looked for (compiler/driver/dependencies.h), and holds the program
 * under a name made from their state, so that no change can find a stale one. Files appear by
 * renaming, so concurrent runs need no lock. */
#ifndef CUEMU_CACHE_H
#define CUEMU_CACHE_H
#include <glib.h>

/* `words` are for cuemu-nvcc. Prints the build's warnings, even if it was built earlier. Exits if
 * the build fails. */
char *cache_build(const GPtrArray *words);

#endif
