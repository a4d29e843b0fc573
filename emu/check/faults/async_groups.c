#include "emu/check/faults/async_groups.h"
#include "emu/report/wording.h"

static Phrase line_in(const Finding *finding, const PendingWork *work, uint32_t site) {
  Place place = place_in_launch(work->launch, 0, 0, site, "wait");
  return at_line(place_site(&place), finding->places);
}

static void explain_short_wait(Finding *finding, const PendingWork *work, const char *started) {
  const GroupHistory *history = work->history;
  Phrase wait = line_in(finding, work, history->wait_site),
         commit = line_in(finding, work, history->commit_site);
  uint32_t newer = history->commits_before_wait - work->group; /* its own group and later ones */
  if (history->left_uncommitted && history->commits > history->commits_before_wait &&
      newer + 1 > history->newest) {
    finding_explain(finding, CAUSE_ASYNC_NOT_AWAITED,
                    "the wait%s comes before the commit%s, so it counts one group too few and "
                    "leaves %s in flight",
                    wait.text, commit.text, started);
    finding_advise(finding, "move the commit%s before the wait%s", commit.text, wait.text);
  } else if (!newer) {
    finding_explain(finding, CAUSE_ASYNC_NOT_AWAITED,
                    "the wait%s is only for committed groups, and %s is in none by then", wait.text,
                    started);
    finding_advise(finding, "commit it with %s before the wait%s%s", work->commit, wait.text,
                   history->newest ? ", and let that wait leave only newer groups in flight" : "");
  } else {
    finding_explain(finding, CAUSE_ASYNC_NOT_AWAITED,
                    "the wait%s lets %u group%s stay in flight, and that includes %s", wait.text,
                    history->newest, plural_s(history->newest), started);
    finding_advise(finding, "give the wait%s a count of %s%u", wait.text,
                   newer > 1 ? "at most " : "", newer - 1);
  }
  finding->mistake = (Mistake){.what = &work->launch->module->sites[history->wait_site]};
}

static Phrase work_phrase(const Finding *finding, const PendingWork *work) {
  return phrase_of("the %s%s", work->noun,
                   at_line(place_site(&finding->places[1]), finding->places).text);
}

void explain_pending_work(Finding *finding, const PendingWork *work) {
  const Place *access = finding->places;
  Phrase started = work_phrase(finding, work), used = at_line(place_site(access), access);
  if (work->history->waits != work->waits_before) {
    explain_short_wait(finding, work, started.text);
    return;
  }
  finding_explain(finding, CAUSE_ASYNC_NOT_AWAITED,
                  "the thread that starts %s has not waited for it before the %s%s, and a barrier "
                  "does not wait for it either",
                  started.text, access->access, used.text);
  bool is_committed = work->history->commits > work->group;
  finding_advise(finding,
                 "let that thread %s%s%swait with %s before the %s%s; other threads need a barrier "
                 "after that wait",
                 is_committed ? "" : "commit with ", is_committed ? "" : work->commit,
                 is_committed ? "" : " and ", work->wait, access->access, used.text);
  finding->mistake = (Mistake){finding->kernel, (uintptr_t)work->noun};
}

void explain_wait_of_other_thread(Finding *finding, const PendingWork *work) {
  Phrase wait = line_in(finding, work, work->history->wait_site);
  finding_explain(finding, CAUSE_ASYNC_NOT_AWAITED,
                  "the wait%s is only for its own thread's work, and another thread has started %s",
                  wait.text, work_phrase(finding, work).text);
  finding_advise(finding,
                 "let the thread that starts it wait for it, and call __syncthreads() after the "
                 "wait%s",
                 wait.text);
  finding->mistake = (Mistake){.what = &work->launch->module->sites[work->history->wait_site]};
}

void explain_pending_bulk_store(Finding *finding) {
  const Place *access = finding->places;
  Phrase used = at_line(place_site(access), access);
  finding_explain(finding, CAUSE_ASYNC_NOT_AWAITED,
                  "the bulk store%s may write at any time until its thread waits for it, and no "
                  "such wait is ordered before the %s%s",
                  at_line(place_site(access + 1), access).text, access->access, used.text);
  finding_advise(finding,
                 "unless the two should go to different elements, let that thread commit and wait "
                 "with cp.async.bulk.wait_group 0, without .read, before the %s%s; other threads "
                 "need a barrier or a flag after that wait",
                 access->access, used.text);
}

static bool is_copy_write(const CuemuSite *site) {
  return site->access == ACCESS_WRITE && site->flags & (SITE_ASYNC_COPY | SITE_NOTED_COPY);
}

void advise_if_copy_is_async(Finding *finding, const CuemuSite *one, const CuemuSite *other) {
  if (finding->cause != CAUSE_MISSING_BARRIER && finding->cause != CAUSE_WARP_SYNCHRONOUS) return;
  bool is_first = is_copy_write(one);
  if (is_first == is_copy_write(other)) return;
  const Place *copy = &finding->places[!is_first], *use = &finding->places[is_first];
  finding_advise(finding,
                 "the copy%s is asynchronous; before the %s%s, let the thread that starts it wait "
                 "for it and then call __syncthreads(), or let every thread wait for its mbarrier",
                 at_line(place_site(copy), finding->places).text, use->access,
                 at_line(place_site(use), finding->places).text);
}
