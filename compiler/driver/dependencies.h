/* dependencies.h: the paths that a build's result depends on, for the cache of `cuemu run`.
 *
 * Those are the files that the build read, and also the places where it looked and found nothing:
 * a file that appears there later can shadow a header or a library, or change the answer of
 * __has_include. A path too many costs one needless build, and one too few runs a stale program. */
#ifndef CUEMU_DEPENDENCIES_H
#define CUEMU_DEPENDENCIES_H
#include "compiler/dependency_list.h"
#include "compiler/driver/clang.h"

/* `files` are those that a compiler read for one source. */
void depend_on_sources(const Invocation *invocation, Language language, const GPtrArray *files);
/* Runs clang's `command` to link, and exits if it fails. */
void link_and_depend(const Invocation *invocation, GPtrArray *command);
/* Writes the list that --cuemu-read-files asks for, with a NUL after each path. Writes nothing if
 * the result depends on more than paths can tell, so that it is not cached. */
void write_dependencies(const Invocation *invocation);

#endif
