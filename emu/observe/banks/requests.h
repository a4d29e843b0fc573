/* requests.h: which lanes' accesses a GPU would have made together, whatever order they ran in
 * here.
 *
 * Each lane's accesses and backward jumps are logged. The logs are then played back as a warp runs:
 * the lanes that are earliest in the code go next, together. So lanes meet again after a branch and
 * at the end of each iteration, and one that leaves a loop waits for the rest. */
#ifndef CUEMU_REQUESTS_H
#define CUEMU_REQUESTS_H
#include "emu/execute/fibers/block.h"

/* One load or store instruction of one warp. */
typedef struct {
  const CuemuSite *site; /* the innermost that is the user's own */
  uint32_t variable;     /* that the instruction names, or 0 */
  uint32_t warp, lanes;
  uint32_t width;         /* 1, 2, 4, 8 or 16 bytes */
  uint32_t written_width; /* less, if it was merged from several */
  bool is_shared, is_store;
  bool is_repeat; /* a merged request is told once for each of its parts, with that part's tags */
  uint64_t addresses[WARP_SIZE]; /* shared ones count from the start of the segment */
  uint32_t tags[WARP_SIZE];      /* as given to request_log_access */
} WarpAccess;

typedef struct RequestLog RequestLog;
typedef void RequestSink(void *context, const WarpAccess *request);

RequestLog *request_log_new(Block *block, RequestSink *sink, void *context);
/* These two are about the running thread. Atomics and constant memory make no requests. */
void request_log_access(RequestLog *log, const Access *access, uint32_t tag);
void request_log_loop(RequestLog *log, uint32_t site);
/* Hands over all that is left, since every thread is at a barrier or has ended. */
void request_log_flush(RequestLog *log);
/* Flushes too. Returns false if some lanes got too far ahead to be grouped with the others. */
bool request_log_close(RequestLog *log);

/* The innermost position of the user's own, for a thread that is at `site` within these calls. */
const CuemuSite *user_site(const Block *block, uint32_t site, const uint32_t *calls,
                           uint32_t depth);

#endif
