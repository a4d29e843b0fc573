/* output.h: the rule that no output replaces a file of the user's. The compiler and the tools use
 * this too. Each function calls emu_fail if the output may not be written. */
#ifndef CUEMU_OUTPUT_H
#define CUEMU_OUTPUT_H
#include <stdbool.h>

typedef enum {
  OUTPUT_REPORT, /* JSON or SARIF */
  OUTPUT_PAGE,
  OUTPUT_LOG,
  OUTPUT_PROFILE, /* what a stand-in for a profiler prints */
  OUTPUT_BUNDLE,
  OUTPUT_RULE, /* for make */
  OUTPUT_TEXT  /* of any form, such as a linker's map */
} OutputKind;

/* The path has to be new, empty, a device, a pipe, or an earlier output of this kind. */
void output_check(const char *path, OutputKind kind);
/* The two halves of output_check, for a kind that only the caller can recognise. The first says
 * whether the path holds anything that would be lost. */
bool output_has_contents(const char *path);
void output_refuse(const char *path, const char *noun);
/* `input` is any word of a command line, and need not name a file. */
void output_check_input(const char *path, const char *input);
/* For the compiler, whose outputs take any form. */
void output_check_source(const char *path);

/* 1 or 2 if the path leads to standard output or standard error, or else 0. */
int output_descriptor(const char *path);
bool is_same_file(const char *one, const char *other);
/* A copy that still holds after the program has changed its directory. */
char *absolute_path(const char *path);

#endif
