/* costly_header.h: a library's header that is precompiled with the prelude, such as PyTorch's. */
#ifndef CUEMU_COSTLY_HEADER_H
#define CUEMU_COSTLY_HEADER_H
#include "compiler/driver/clang.h"
#include "compiler/driver/sources.h"

/* The header, as an #include names it. NULL if the sources include none from a folder of -isystem,
 * or if they define a macro that might change what it means. */
const char *costly_header_of(const Invocation *invocation, const Sources *sources);
/* As clang_command, with the header. It leaves out the program's own macros and folders, so that
 * programs share the result. */
GPtrArray *costly_header_command(const Invocation *invocation, Language language, Side side,
                                 const char *header);

#endif
