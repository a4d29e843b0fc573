/* frontend.h: running clang on one source file. */
#ifndef CUEMU_FRONTEND_H
#define CUEMU_FRONTEND_H
#include "compiler/driver/flags.h"

typedef enum { LANGUAGE_NONE, LANGUAGE_CUDA, LANGUAGE_CXX, LANGUAGE_C } Language;

/* Unoptimised bitcode files. `device` is NULL unless the language is CUDA. */
typedef struct {
  char *host, *device;
} Bitcode;

Bitcode run_frontend(const Invocation *invocation, const char *path, Language language);
/* Appends to `list` the files of the make rule for "object", each ended by a NUL. */
void list_read_files(const char *rule_file, const char *list);

#endif
