/* place.h: where something happened, in the user's own code. */
#ifndef CUEMU_REPORT_PLACE_H
#define CUEMU_REPORT_PLACE_H
#include "emu/memory/object.h"
#include "emu/report/task_record.h"

enum { MAX_FRAMES = 12 };

/* A line of source, and the thread, API call or host code that ran it. */
typedef struct {
  const CuemuSite *frames[MAX_FRAMES]; /* the user's own calls, innermost first */
  uint32_t frame_count;
  const char *access; /* "read", "write", "atomic", "barrier" and so on */
  const char *task;   /* the kernel or API call; NULL for the host's own code */
  uint32_t serial;    /* of the task */
  bool has_thread;
  CuemuDim block, thread;
  char *label; /* stands beside the caret */
  char *note;  /* the headline of every place but the first */
} Place;

/* With the calls that the thread is in. */
Place place_of_thread(const TaskRecord *launch, uint64_t block, const CuemuThread *thread,
                      uint32_t site, const char *access);
/* `block` and `thread` are ranks. Only inlined calls are known. */
Place place_in_launch(const TaskRecord *launch, uint64_t block, uint32_t thread, uint32_t site,
                      const char *access);
/* `site` may be NULL. `task` is NULL for the host's own code. */
Place place_on_host(const CuemuSite *site, const TaskRecord *task, const char *access);

/* Never NULL: an unknown place has line 0. */
const CuemuSite *place_site(const Place *place);
/* A line of the file as it was compiled, for the caller to free. NULL if either is unknown. */
char *source_line(const CuemuFile *file, uint32_t number);
bool place_same_line(const Place *a, const Place *b);
/* "thread (1,0,0) of block (0,0,0)", "cudaMemcpyAsync" or "the host". */
Phrase place_who(const Place *place);

#endif
