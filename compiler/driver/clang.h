/* clang.h: the command line for one side of one source file. */
#ifndef CUEMU_CLANG_H
#define CUEMU_CLANG_H
#include "compiler/driver/options/flags.h"

#define PRELUDE "include/cuemu/prelude.h"

typedef enum { LANGUAGE_NONE, LANGUAGE_CUDA, LANGUAGE_CXX, LANGUAGE_C } Language;
typedef enum { SIDE_HOST, SIDE_DEVICE } Side;

/* The part that our prelude depends on, which many builds have in common. */
GPtrArray *clang_command(const Invocation *invocation, Language language, Side side);
/* The rest: the program's own macros, folders and first includes. */
void add_program_flags(const Invocation *invocation, Language language, GPtrArray *command);

/* All of the user's flags, for a file that the system's compiler builds in place of clang. */
void add_flags_for_host_compiler(const Invocation *invocation, Language language,
                                 GPtrArray *command);
/* Whether this -D or -U is meant for the system's headers or ours. */
bool configures_headers(const char *flag);

#endif
