/* launching.h: where --launch meets the driver, and the advice for kernels without a `main`. */
#ifndef CUEMU_LAUNCHING_H
#define CUEMU_LAUNCHING_H
#include "compiler/driver/frontend.h"
#include "compiler/launch/advice.h"

/* The launches that were added to a source file. */
typedef struct {
  GPtrArray *statements, *defaults;
  Outline outline;
} Launches;

/* Checks the command line, and sets `launch_source` to the input that has the kernels. */
void prepare_launches(Invocation *invocation);
/* The kernels and types of the job's file. */
Outline outline_of(const Job *job, const char *path);

/* Notes a file that may have to be named in the advice below. */
void remember_cuda_source(const Invocation *invocation, const Job *job, const char *path);
/* If those files have kernels, says how to launch them and returns true. */
bool explain_missing_main(void);
/* The same after the only input did not compile, if no `main` stands in it. */
void explain_fragment(void);

#endif
