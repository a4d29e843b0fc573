#include "emu/check/faults/missing_wait.h"
#include "emu/check/order/wait_log.h"
#include "emu/report/wording.h"

/* The host is told to wait for the whole device, so its races share one wait in any stream. */
static WaitSpan span_between(const TaskRecord *first, const TaskRecord *second) {
  return (WaitSpan){second->kind == TASK_HOST ? 0 : first->queue, second->queue, first->serial,
                    second->serial};
}

static Phrase side_phrase(const Finding *finding, Side side) {
  return side.task->kind == TASK_HOST
             ? phrase_of("the host's access%s", at_line(side.site, finding->places).text)
             : task_phrase(side.task, finding->places);
}

/* ---- A wait that the program has, but that misses ---- */

static void explain_flaw(Finding *finding, WaitFlaw flaw, const char *first, const char *second) {
  Phrase wait = at_line(flaw.wait, finding->places), record = at_line(flaw.record, finding->places),
         again = at_line(flaw.later_record, finding->places);
  switch (flaw.kind) {
  case FLAW_NEVER_RECORDED:
    finding_explain(finding, CAUSE_MISSING_WAIT,
                    "the wait%s is for an event that has not been recorded, so it does not hold "
                    "back %s",
                    wait.text, second);
    break;
  case FLAW_RECORDED_EARLY:
    finding_explain(finding, CAUSE_MISSING_WAIT,
                    "the wait%s is for the event as it was recorded%s, which is before %s",
                    wait.text, record.text, first);
    break;
  case FLAW_RECORDED_BY_WAITER:
    finding_explain(finding, CAUSE_MISSING_WAIT,
                    "the wait%s is for an event that was recorded%s in the waiting stream itself, "
                    "and not in that of %s",
                    wait.text, record.text, first);
    break;
  case FLAW_RECORDED_AGAIN:
    finding_explain(finding, CAUSE_MISSING_WAIT,
                    "the event that was recorded%s, after %s, is recorded again%s in another "
                    "stream, and the wait%s is only for that last record",
                    record.text, first, again.text, wait.text);
    finding_advise(finding,
                   "also wait for the event right after the record%s, before it is recorded "
                   "again; or give each stream an event of its own, and wait for each",
                   record.text);
    return;
  case FLAW_WAITS_EARLY:
    finding_explain(finding, CAUSE_MISSING_WAIT,
                    "the wait%s comes before the event is recorded%s, so it does not wait for %s",
                    wait.text, record.text, first);
    finding_advise(finding, "wait for the event after the record%s, and before %s", record.text,
                   second);
    return;
  case FLAW_WRONG_WAITER:
    finding_explain(finding, CAUSE_MISSING_WAIT,
                    "the wait%s holds back the stream that recorded the event%s, and not the "
                    "stream of %s",
                    wait.text, record.text, second);
    finding_advise(finding, "give the cudaStreamWaitEvent%s the stream of %s", wait.text, second);
    return;
  default:
    finding_explain(finding, CAUSE_MISSING_WAIT,
                    "the wait%s is for another stream than that of %s, which may still be running",
                    wait.text, first);
    finding_advise(finding, "call cudaDeviceSynchronize() after %s, and before %s", first, second);
    return;
  }
  finding_advise(finding, "record that event after %s, in the same stream, and before the wait%s",
                 first, wait.text);
}

/* ---- No wait at all ---- */

/* Why the default stream's rules do not order the two, if the user may think that they do. */
static Phrase default_stream_remark(const Finding *finding, StreamLabel a, StreamLabel b) {
  if (a.kind == STREAM_PER_THREAD || b.kind == STREAM_PER_THREAD)
    return phrase_of("; a per-thread default stream is an ordinary stream");
  if (a.kind == STREAM_GRAPH_BRANCH || b.kind == STREAM_GRAPH_BRANCH)
    return phrase_of("; the branches of a graph run side by side");
  StreamLabel other = a.kind == STREAM_LEGACY ? b : b.kind == STREAM_LEGACY ? a : (StreamLabel){0};
  if (other.kind != STREAM_NON_BLOCKING) return (Phrase){""};
  return phrase_of("; the stream that was created%s is non-blocking, so the default stream is not "
                   "ordered with it",
                   at_line(other.created_at, finding->places).text);
}

static const char *stream_argument(const TaskRecord *task) {
  return task->stream.kind == STREAM_LEGACY ? "0" : "its stream";
}

static void explain_two_streams(Finding *finding, const TaskRecord *first,
                                const TaskRecord *second) {
  Phrase one = task_phrase(first, finding->places), other = task_phrase(second, finding->places),
         remark = default_stream_remark(finding, first->stream, second->stream);
  if (second->frees_memory)
    finding_explain(finding, CAUSE_MISSING_WAIT,
                    "the memory is freed%s in another stream, which does not wait for %s%s",
                    at_line(second->call_site, finding->places).text, one.text, remark.text);
  else
    finding_explain(finding, CAUSE_MISSING_WAIT,
                    "%s and %s are in different streams, and nothing makes the second wait for the "
                    "first%s",
                    one.text, other.text, remark.text);
  bool in_graph =
      first->stream.kind == STREAM_GRAPH_BRANCH || second->stream.kind == STREAM_GRAPH_BRANCH;
  finding_advise(
      finding,
      "after %s, call cudaEventRecord(event, %s); before %s, call cudaStreamWaitEvent(%s, event)%s",
      one.text, stream_argument(first), other.text, stream_argument(second),
      in_graph ? "; in a graph that is built by hand, add an edge instead" : "");
}

/* A wait would end the race, but the streams are there to work on different data. */
static void explain_shared_buffer(Finding *finding, const TaskRecord *task) {
  finding_explain(finding, CAUSE_SHARED_BUFFER,
                  "%s is made in several streams, which run side by side and use the same memory",
                  task_phrase(task, finding->places).text);
  finding->help = "give each stream its own buffer, or its own part of this one; if they are "
                  "meant to take turns on the same data, use one stream";
  finding->mistake = (Mistake){.what = task->call_site};
}

void explain_missing_wait(Finding *finding, Side first, Side second) {
  Phrase one = side_phrase(finding, first), other = side_phrase(finding, second);
  WaitFlaw flaw = wait_log_find_flaw(first.task, second.task);
  bool by_host = second.task->kind == TASK_HOST || second.task->stream.kind == STREAM_NONE ||
                 first.task->is_pageable_upload;
  if (!flaw.kind && !by_host && first.site && first.site == second.site) {
    explain_shared_buffer(finding, first.task);
    return;
  }
  finding->wait = span_between(first.task, second.task);
  if (flaw.kind) {
    explain_flaw(finding, flaw, one.text, other.text);
    return;
  }
  if (!by_host) {
    explain_two_streams(finding, first.task, second.task);
    return;
  }
  if (first.task->is_pageable_upload)
    finding_explain(finding, CAUSE_MISSING_WAIT,
                    "%s copies from pageable memory, and may return before all of it has arrived; "
                    "%s does not wait for the rest%s",
                    one.text, other.text,
                    default_stream_remark(finding, first.task->stream, second.task->stream).text);
  else
    finding_explain(finding, CAUSE_MISSING_WAIT,
                    "%s returns before its work is done, and %s does not wait for it", one.text,
                    other.text);
  finding_advise(finding, "call cudaDeviceSynchronize() after %s, and before %s", one.text,
                 other.text);
}
