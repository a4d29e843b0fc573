/* dependency_list.h: the paths that this build has read or looked for.
 * driver/dependencies.h says how the cache of `cuemu run` uses them. */
#ifndef CUEMU_DEPENDENCY_LIST_H
#define CUEMU_DEPENDENCY_LIST_H
#include <glib.h>

/* The path need not exist. If it holds a '*', the files that match it count too. */
void depend_on_path(const char *path);
/* The place where a search for `name` would look in `folder`. */
void depend_on_place(const char *folder, const char *name);
/* Every place where PATH could find that program. */
void depend_on_program(const char *name);
/* The set of all paths so far. */
GHashTable *dependency_list(void);

#endif
