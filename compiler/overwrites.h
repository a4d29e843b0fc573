/* overwrites.h: no output of a build may be a file that the build reads. Each function exits if
 * its path is a file that was given to the other, so the order of the calls does not matter. */
#ifndef CUEMU_OVERWRITES_H
#define CUEMU_OVERWRITES_H
#include <glib.h>

void declare_input(const char *path);
/* Call it before the file is written. Returns `path`, which has to stay valid. */
const char *declare_output(const char *path);
/* Declares the files that these words for a compiler or a linker would make it write. */
void declare_outputs_among(const GPtrArray *flags);

#endif
