/* requests.h: which lanes' accesses a GPU would have made together, whatever order they ran in
 * here.
 *
 * Each lane's accesses and backward jumps are logged. The logs are then played back as a warp runs:
 * the lanes that are earliest in the code go next, together. So lanes meet again after a branch and
 * at the end of each iteration, and one that leaves a loop waits for the rest. */
#ifndef CUEMU_REQUESTS_H
#define CUEMU_REQUESTS_H
#include "base/util.h"
#include "emu/execute/fibers/block.h"

/* One load or store instruction of one warp. */
typedef struct {
  const CuemuSite *site; /* the innermost that is the user's own */
  uint32_t instruction;  /* the number of its own site */
  uint32_t variable;     /* that the instruction names, or 0 */
  uint32_t warp, lanes;
  uint32_t width;         /* 1, 2, 4, 8 or 16 bytes */
  uint32_t written_width; /* less, if it was merged from several */
  bool is_shared, is_store;
  bool is_repeat; /* with tags, a merged request is told once for each of its parts, with that
                     part's tags */
  uint64_t addresses[WARP_SIZE]; /* shared ones count from the start of the segment */
  uint32_t tags[WARP_SIZE];      /* as given to request_log_access */
} WarpAccess;

/* Whether each lane of `b` is this far from its address in `a`. */
static inline bool request_is_shifted(const WarpAccess *a, const WarpAccess *b, uint64_t distance) {
  uint64_t differences = b->lanes & ~a->lanes;
  if (b->lanes == UINT32_MAX) {
#pragma GCC unroll 16
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
      differences |= b->addresses[lane] - a->addresses[lane] - distance;
  } else {
    EACH_BIT(lane, b->lanes) differences |= b->addresses[lane] - a->addresses[lane] - distance;
  }
  return !differences;
}

typedef struct RequestLog RequestLog;
typedef void RequestSink(void *context, const WarpAccess *request);
typedef void OutcomeSink(void *context, uint32_t site, uint32_t warp, uint32_t lanes);

/* One log serves many blocks, one after another. Without tags, compiled code logs most steps. */
RequestLog *request_log_new(bool has_tags);
void request_log_free(RequestLog *log);
void request_log_begin(RequestLog *log, Block *block, RequestSink *sink, void *context);
/* For a log with tags. `sink` then gets each instruction as the source has it, atomics included,
 * before any is merged or dropped. */
void request_log_tell_instructions(RequestLog *log, RequestSink *sink);
/* From then on, the log also hands over atomics and loads from constant memory, and the outcomes of
 * branches. A thread's visits to a site beyond `most_visits` are only counted. Call it after each
 * request_log_begin. */
void request_log_count_work(RequestLog *log, RequestSink *serialised, OutcomeSink *outcomes,
                            uint32_t most_visits);
/* These three are about the running thread. Constant memory makes no requests. */
void request_log_outcome(RequestLog *log, uint32_t site);
void request_log_access(RequestLog *log, const Access *access, uint32_t tag);
void request_log_loop(RequestLog *log, uint32_t site);
/* Hands over all that is left, since every thread is at a barrier or has ended. */
void request_log_flush(RequestLog *log);
/* Flushes too. Returns false if some lanes got too far ahead to be grouped with the others. */
bool request_log_end(RequestLog *log);
/* How often each thread of the block has visited the site. Valid until the next block begins. */
const uint32_t *request_log_visits(const RequestLog *log, uint32_t site);

/* The innermost position of the user's own, for a thread that is at `site` within these calls. */
const CuemuSite *user_site(const Block *block, uint32_t site, const uint32_t *calls,
                           uint32_t depth);

#endif
