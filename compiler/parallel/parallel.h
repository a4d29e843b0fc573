/* parallel.h: lets several processors work on a large module.
 *
 * An LLVM context serves one thread, so the work goes to forked copies of this process, which hand
 * their results back in files. If a copy fails, this process does the work itself. */
#ifndef CUEMU_PARALLEL_H
#define CUEMU_PARALLEL_H
#include "compiler/ir/ir.h"

/* How many processes are worth starting for this many instructions; at least 1. */
unsigned shares_for(size_t instructions);

typedef struct {
  Module module;
  const char *passes;
  GPid child; /* 0 if the passes have yet to run */
  char *result;
} Optimisation;

/* Consumes the module. The caller may work on other modules until it asks for the result. */
Optimisation optimisation_start(Module module, const char *passes);
Module optimisation_finish(Optimisation optimisation);

#endif
