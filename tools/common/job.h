/* job.h: running other programs under limits, several at a time. */
#ifndef CUEMU_JOB_H
#define CUEMU_JOB_H
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Zero means no limit. */
typedef struct {
  uint64_t seconds; /* of processor time, so that a busy machine gives the same verdict */
  uint64_t memory_bytes, output_bytes;
  uint64_t reruns; /* how often the job may run its program again, each time for `seconds` */
} Limits;

enum { JOB_LARGEST_FILE = 1 << 30 };
/* A program that sleeps uses no processor time, so it is also stopped after this many times its
 * limit in wall-clock time. */
enum { JOB_CLOCK_FACTOR = 5 };

typedef struct {
  const GPtrArray *command;
  const char *folder, *input; /* either may be NULL */
  char **environment;         /* NULL: ours */
  Limits limits;
} Job;

typedef enum {
  JOB_ENDED,
  JOB_NOT_STARTED,
  JOB_TOO_SLOW,
  JOB_TOO_LARGE,
  JOB_TOO_TALKATIVE
} JobEnding;

typedef struct {
  JobEnding ending;
  int status; /* the exit status, or 128 and the signal */
  GString *out, *errors;
  bool has_read_input;
} JobResult;

JobResult job_run(const Job *job);
void job_result_clear(JobResult *result);

/* Calls `work` for 0 to count-1, on `workers` threads; 0 means one for each core that this
 * process may use. */
void in_parallel(uint64_t count, unsigned workers, void (*work)(uint64_t index, void *context),
                 void *context);

/* --shard=I/N takes every Nth item. I may count from 0 or from 1, since shard N is shard 0. */
typedef struct {
  uint64_t index, count;
} Shard;

#define WHOLE ((Shard){0, 1})
Shard parse_shard(const char *text);
static inline bool shard_has(Shard shard, uint64_t item) {
  return item % shard.count == shard.index;
}

#endif
