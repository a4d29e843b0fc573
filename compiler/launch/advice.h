/* advice.h: what to tell the user about a launch line. */
#ifndef CUEMU_LAUNCH_ADVICE_H
#define CUEMU_LAUNCH_ADVICE_H
#include "compiler/launch/generate.h"

/* suggestion.c: prints a kernel's signature, and a --launch option that runs it, or else which
 * parameter stands in the way. `command` is what precedes the option. */
void suggest_launch(const KernelText *kernel, const Outline *outline, const char *command);
/* suggestion.c: the same for the first few kernels. */
void suggest_launches(const Outline *outline, const char *command);

/* defaults.c: notes where default values do not suit what a kernel does with them. */
void note_unsuitable_defaults(const GPtrArray *defaults);
bool is_updated_atomically(const KernelText *kernel, const char *pointer);

/* mistakes.c: if the first error in clang's `messages` is in a launch line, explains it and returns
 * true. */
bool explain_launch_mistake(const char *messages, const GPtrArray *statements,
                            const Outline *outline, const char *path);
/* mistakes.c: the messages without excerpts of generated code, and without errors in it, which
 * only follow from an earlier one. */
char *without_generated_code(const char *messages);

#endif
