/* library_files.h: which source files belong to a library, and not to the user's program.
 *
 * A finding in a library is shown at the user's line that called it, and a library's volatile
 * accesses count as atomics. So a file that is wrongly taken for a library's can hide a race. */
#ifndef CUEMU_LIBRARY_FILES_H
#define CUEMU_LIBRARY_FILES_H
#include <stdbool.h>

/* Whether the file was found in cuemu's headers, the system's, or a copy of a known library. */
bool is_library_file(const char *path);

#endif
