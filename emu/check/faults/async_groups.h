/* async_groups.h: one thread's commits and waits, which show why its asynchronous work is still in
 * flight. */
#ifndef CUEMU_CHECK_FAULTS_ASYNC_GROUPS_H
#define CUEMU_CHECK_FAULTS_ASYNC_GROUPS_H
#include "emu/report/finding.h"

/* The same two lines may also race once the work has ended, which tells less. */
enum { RANK_OF_PENDING_WORK = INT32_MAX };

typedef struct {
  uint32_t commits, waits;
  uint32_t commit_site; /* of the last commit */
  /* Of the last wait: */
  uint32_t wait_site, commits_before_wait;
  uint32_t newest;       /* how many groups it left in flight */
  bool left_uncommitted; /* some work was in no group yet */
} GroupHistory;

static inline void groups_commit(GroupHistory *history, uint32_t site) {
  history->commits++;
  history->commit_site = site;
}

static inline void groups_wait(GroupHistory *history, uint32_t site, uint32_t newest,
                               bool has_uncommitted) {
  *history = (GroupHistory){
      history->commits, history->waits + 1, history->commit_site, site, history->commits,
      newest,           has_uncommitted};
}

/* Work in flight. The finding's second place is where it was started. */
typedef struct {
  const TaskRecord *launch;
  const char *noun;          /* "copy" */
  const char *commit, *wait; /* what does these for this kind of work */
  const GroupHistory *history;
  uint32_t group;        /* how many commits came before it */
  uint32_t waits_before; /* and how many waits */
} PendingWork;

void explain_pending_work(Finding *finding, const PendingWork *work);
/* The thread that touches the memory has passed a wait which the work's own thread has yet to
 * reach. `history` is the former's. */
void explain_wait_of_other_thread(Finding *finding, const PendingWork *work);
/* The finding's second place is a bulk store to the global memory that its first place accesses. */
void explain_pending_bulk_store(Finding *finding);
/* Corrects the advice for a missing barrier between two sites, the finding's first two places, if
 * the write is an asynchronous copy. A barrier right after that would publish nothing. */
void advise_if_copy_is_async(Finding *finding, const CuemuSite *one, const CuemuSite *other);

#endif
