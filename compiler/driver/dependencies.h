/* dependencies.h: the paths that a build's result depends on, for the cache of `cuemu run`.
 *
 * Those are the files that the build read, and also the places where it looked and found nothing:
 * a file that appears there later can shadow a header or a library, or change the answer of
 * __has_include. A path too many costs one needless build, and one too few runs a stale program. */
#ifndef CUEMU_DEPENDENCIES_H
#define CUEMU_DEPENDENCIES_H
#include "compiler/dependency_list.h"
#include "compiler/driver/clang.h"

/* Has the clang that starts next log its steps beside its make rule, which saves asking it for them
 * later. Call it with NULL once that clang has started. */
void log_steps_beside(const char *rule);
/* `files` are those that a compiler read for one source, and listed in `rule`. */
void depend_on_sources(const Invocation *invocation, Language language, const char *rule,
                       const GPtrArray *files);
/* `command` has linked, and the linker has listed the files that it read in `rule`. */
void depend_on_link(const GPtrArray *command, const char *rule);
/* Writes the list that --cuemu-read-files asks for, with a NUL after each path. Writes nothing if
 * the result depends on more than paths can tell, so that it is not cached. */
void write_dependencies(const Invocation *invocation);

#endif
