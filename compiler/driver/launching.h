/* launching.h: where --launch meets the driver, and the advice for kernels without a `main`. */
#ifndef CUEMU_LAUNCHING_H
#define CUEMU_LAUNCHING_H
#include "compiler/driver/frontend.h"
#include "compiler/driver/sources.h"
#include "compiler/launch/advice.h"

/* Checks the command line, and sets `launch_source` to the input that has the kernels. */
void prepare_launches(Invocation *invocation);

/* The launches that were added to that input. */
typedef struct Launches Launches;

/* Appends their code to the job's `sources`. */
Launches *launches_add(const Invocation *invocation, const Job *job, Sources *sources);
void launches_add_flags(const Launches *launches, GPtrArray *clang);
/* The file may be a fragment, of which only the kernels have to compile. Returns true if it added a
 * header or left something out because of clang's `messages`. */
bool launches_complete(Launches *launches, const char *messages);
/* Says what the user should know once clang is done. `failure` is NULL, or the messages with which
 * clang failed. Exits if the fault is in a launch line. */
void launches_conclude(const Launches *launches, const char *failure);

/* Notes a file that may have to be named in the advice below. */
void remember_cuda_source(const Invocation *invocation, const Job *job, Sources *sources,
                          const char *path);
/* If those files have kernels, says how to launch them and returns true. */
bool explain_missing_main(void);
/* The same after the only input did not compile, if no `main` stands in it. */
void explain_fragment(void);

#endif
