/* frontend.h: running clang on one source file. */
#ifndef CUEMU_FRONTEND_H
#define CUEMU_FRONTEND_H
#include "compiler/driver/clang.h"

/* Unoptimised bitcode files, or preprocessed text if the goal needs no more. `device` is NULL
 * unless the language is CUDA. */
typedef struct {
  char *host, *device;
} Translation;

/* `product` is the target for a make rule. With a `spare_object`, a file that clang refuses may go
 * there through the host's own compiler; the translation is then empty. */
Translation run_frontend(const Invocation *invocation, const char *path, Language language,
                         const char *product, const char *spare_object);

#endif
