/* rules.h: the files that a compilation read, as make rules and as a list for the cache. */
#ifndef CUEMU_RULES_H
#define CUEMU_RULES_H
#include "compiler/driver/clang.h"

/* Makes a compiler write its rule to `path`. */
void ask_for_rule(const Invocation *invocation, GPtrArray *command, const char *path);
/* Passes on what those rules say; the second may be NULL. `product` is what is being made.
 * Call it before any output is written, since it exits if an output is among those files. */
void deliver_rules(const Invocation *invocation, Language language, const char *path,
                   const char *other_path, const char *product);

#endif
