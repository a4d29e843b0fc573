/* sources.h: a source file and the user's headers that it includes, as clang is to see them. */
#ifndef CUEMU_SOURCES_H
#define CUEMU_SOURCES_H
#include <glib.h>
#include <stdbool.h>

typedef struct Sources Sources;

Sources *sources_read(const char *path, const GPtrArray *include_folders, bool is_cuda);
/* Adds the flags that make clang read the rewritten copies. */
void sources_remap(const Sources *sources, GPtrArray *command);
/* Returns true if it rewrote something that clang's `messages` complain of. */
bool sources_mend(Sources *sources, const char *messages);

#endif
