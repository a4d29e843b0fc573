/* playback.h: the inside of a RequestLog, and how a warp's steps in it become requests. */
#ifndef CUEMU_PLAYBACK_H
#define CUEMU_PLAYBACK_H
#include "abi/step_log.h"
#include "base/array.h"
#include "emu/observe/banks/combiner.h"

enum { BUCKETS = 256 };

/* The calls that a thread is in. Path 0 has none. */
typedef struct {
  uint32_t depth, calls[CUEMU_MAX_CALL_DEPTH];
  uint32_t next_in_bucket;
} Path;

/* The memory of a StepLane. It has MOST_PIECES more steps than the lane's limit admits. */
typedef struct {
  Step *steps;
  uint32_t *tags; /* one for each step, if the log has tags */
  uint32_t capacity;
} LaneMemory;

struct RequestLog {
  StepLog steps;
  LaneMemory memory[MAX_THREADS];
  Block *block;
  uint64_t launch;               /* that the rules are for, plus 1 */
  RequestSink *instruction_sink; /* or NULL */
  bool has_tags, overflowed;
  Path *paths;
  uint32_t path_count, buckets[BUCKETS];
  Combiner combiners[MAX_WARPS];
  RequestSink *serialised; /* NULL unless work is counted */
  OutcomeSink *outcomes;
  ARRAY_OF(uint32_t *) visits; /* by site */
  ARRAY_OF(uint32_t) visited;  /* the sites that have some, in this launch */
};

/* Whether the compiler knows that the site reads __constant__ memory. */
static inline bool reads_constant(const RequestLog *log, const CuemuSite *site) {
  return site->variable &&
         log->block->grid->launch.module->variables[site->variable].kind == VARIABLE_CONSTANT;
}

/* Orders two steps by their place in the code. */
int compare_steps(const RequestLog *log, StepKey a, StepKey b);
/* For a warp whose lanes are all at a barrier or have ended. */
void play_all(RequestLog *log, uint32_t warp);
/* Stops where a running lane has not yet told what it does next. */
void play_what_is_certain(RequestLog *log, uint32_t at);

#endif
