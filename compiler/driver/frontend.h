/* frontend.h: running clang on one source file. */
#ifndef CUEMU_FRONTEND_H
#define CUEMU_FRONTEND_H
#include "compiler/driver/clang.h"

/* Unoptimised bitcode files, or preprocessed text if the goal needs no more. `device` is NULL
 * unless the language is CUDA. */
typedef struct {
  char *host, *device;
} Translation;

/* `product` is the target for a make rule. */
Translation run_frontend(const Invocation *invocation, const char *path, Language language,
                         const char *product);

#endif
