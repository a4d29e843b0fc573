/* sources.h: a source file and the user's headers that it includes, as clang is to see them. */
#ifndef CUEMU_SOURCES_H
#define CUEMU_SOURCES_H
#include "compiler/driver/options/flags.h"
#include "compiler/launch/fragments.h"

typedef struct Sources Sources;

Sources *sources_read(const char *path, const Invocation *invocation, bool is_cuda);
/* Adds the flags that make clang read the rewritten copies. */
void sources_remap(const Sources *sources, GPtrArray *command);
/* Returns true if it rewrote something that clang's `messages` complain of. */
bool sources_apply_fixits(Sources *sources, const char *messages);
/* The same for the warnings that compat/constant_operands.h describes. */
bool sources_rewrite_constant_operands(Sources *sources, const char *messages);
/* For --launch: adds code at the end of the source file. */
void sources_append(Sources *sources, const char *code);
/* For --launch: returns true if it left out something that clang's `messages` complain of. */
bool sources_leave_out(Sources *sources, Omissions *omissions, const char *messages);
/* The text of each file. `sources` still owns them. */
GPtrArray *sources_texts(const Sources *sources);
/* After a failure, names the characters that may have caused it. */
void sources_explain(const Sources *sources);
/* Makes clang read `text` for the file at `path`. */
void remap_file(GPtrArray *command, const char *path, const GString *text);

#endif
