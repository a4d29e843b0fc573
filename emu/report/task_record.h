/* task_record.h: a launch, a copy or other work in a stream, as a report describes it. */
#ifndef CUEMU_REPORT_TASK_RECORD_H
#define CUEMU_REPORT_TASK_RECORD_H
#include "abi/abi.h"

typedef enum {
  TASK_GRID,
  TASK_WORK,     /* a function that a worker runs, such as a copy */
  TASK_CALLBACK, /* the user's function, on the callback thread */
  TASK_HOST      /* the host's own code between two API calls; never submitted */
} TaskKind;

enum { TRIGGER_BEFORE_WAIT = 1, TRIGGER_AFTER_WAIT = 2 };

typedef enum {
  STREAM_NONE, /* a queue that is no stream of the program's */
  STREAM_LEGACY,
  STREAM_PER_THREAD,
  STREAM_BLOCKING,
  STREAM_NON_BLOCKING,
  STREAM_GRAPH_BRANCH
} StreamKind;

typedef struct {
  StreamKind kind;
  const CuemuSite *created_at; /* or NULL */
} StreamLabel;

/* Consecutive tasks of one queue, by their positions. Empty if `last` is 0. */
typedef struct {
  uint32_t queue;
  uint64_t first, last;
} TaskSpan;

/* What a report needs to know about a task, even one long gone. */
typedef struct {
  uint32_t serial, previous; /* `previous` ran before it in the same queue */
  uint32_t queue;
  bool may_signal;         /* a callback that can tell the host that it runs */
  uint32_t met_host_at;    /* of such a one: the last serial that was given out before it began */
  bool starts_early;       /* a launch that may start before the one before it has ended */
  uint8_t triggers;        /* of such a one: when its threads have let the next launch start */
  TaskSpan overlapped;     /* of another queue: it has waited only for their programmatic event */
  bool is_pageable_upload; /* a synchronous copy whose call may return before it has ended */
  bool frees_memory;
  uint8_t device; /* of a launch */
  TaskKind kind;
  StreamLabel stream;
  uint64_t position, first_tick;
  uint64_t submission;  /* its number among those of all host threads */
  uint32_t host_thread; /* that submitted it; of very many threads, some share a number */
  const char *name;     /* of the kernel, or of the API call */
  const CuemuSite *call_site;
  const CuemuModule *module; /* NULL if its stamps hold host sites */
  CuemuDim grid_dim, block_dim;
} TaskRecord;

#endif
