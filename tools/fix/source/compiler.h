/* compiler.h: running cuemu-nvcc on a revision. */
#ifndef CUEMU_FIX_COMPILER_H
#define CUEMU_FIX_COMPILER_H
#include "tools/common/job.h"
#include "tools/fix/source/revision.h"

/* `words` are those that build the program. Revisions are saved in `scratch`. */
void compiler_prepare(const GPtrArray *words, const char *scratch);
/* Runs it with these words, and one more flag with its value. */
JobResult compiler_run(const Revision *revision, const char *flag, const char *value);
/* The files that the words name, and the headers that those include, as Source. */
GPtrArray *compiler_sources(const Revision *revision);

#endif
