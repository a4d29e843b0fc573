/* frontend.h: running clang on one source file. */
#ifndef CUEMU_FRONTEND_H
#define CUEMU_FRONTEND_H
#include "compiler/driver/clang.h"

/* One source file, with the flags and the rewrites that made clang take it. */
typedef struct Job Job;

/* Unoptimised bitcode files, or preprocessed text if the goal needs no more. `device` is NULL
 * unless the language is CUDA. */
typedef struct {
  char *host, *device;
  const Job *job;
} Translation;

/* `product` is the target for a make rule. With a `spare_object`, a file that clang refuses may go
 * there through the host's own compiler; the translation is then empty. */
Translation run_frontend(const Invocation *invocation, const char *path, Language language,
                         const char *product, const char *spare_object);

/* A file with clang's syntax trees, as JSON, of the declarations whose names contain the
 * invocation's `syntax_filter`. NULL if clang refuses the source. */
char *dump_syntax(const Invocation *invocation, const char *path, Language language);

/* These run clang again, and show none of its messages. They return NULL if it fails. */
char *translate_device_side(const Job *job, unsigned architecture);
/* Sets `*messages` to clang's. */
char *preprocess_host_side(const Job *job, char **messages);
/* The text, with its #include lines kept. */
char *preprocess_without_prelude(const Job *job);
/* The texts of the file and of the user's headers. */
GPtrArray *source_texts(const Job *job);

#endif
