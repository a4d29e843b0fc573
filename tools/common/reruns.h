/* reruns.h: running one program many times on the same input, each time under another schedule. */
#ifndef CUEMU_RERUNS_H
#define CUEMU_RERUNS_H
#include "tools/common/files.h"
#include "tools/common/job.h"
#include "tools/common/tool.h"

enum { RERUN_OUTPUT_MB = 256 };

typedef struct {
  GPtrArray *options; /* the run options that all runs share */
  GPtrArray *command;
  char *input; /* or NULL */
  char *scratch;
  char *line; /* what follows the schedule's options in a command that replays a run */
} Reruns;

typedef struct {
  JobResult result;
  json_t *report; /* NULL if the run left none */
  char *failure;  /* NULL unless cuemu itself could not carry the run out */
} Rerun;

/* Builds the program. Without `input`, the runs read our standard input if that is a file. */
Reruns reruns_begin(Request *request, char *input);
void reruns_end(Reruns *reruns);
/* `schedule` is run options. `seconds` is of processor time, or 0. Any thread may call this. */
Rerun rerun(const Reruns *reruns, const char *schedule, uint64_t seconds);
void rerun_clear(Rerun *run);
/* {"exit", "stdout"}, and "timed_out" if it did. */
json_t *rerun_outcome(const Rerun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rerun, rerun_clear)

#endif
