#include "emu/check/races/stream_report.h"

static bool is_between_host_threads(const Access *access, Stamp earlier) {
  const TaskRecord *other = stamp_task(&access->actor, earlier), *own = access->actor.task->record;
  return other && other->host_thread != own->host_thread && other->submission < own->submission &&
         !submissions_include(&access->actor.task->submitted_before, other);
}

static const char *advice(const Finding *finding, const Access *access, Stamp earlier) {
  const Place *now = &finding->places[0], *before = &finding->places[1];
  if (is_between_host_threads(access, earlier))
    return "two host threads do this, and nothing orders them; give each its own memory, or let "
           "one wait for its work before it signals the other, as with a join or a mutex";
  const TaskRecord *other = stamp_task(&access->actor, earlier);
  if (other && task_overlaps(access->actor.task, other))
    return "this launch may start before the earlier one has ended; call "
           "cudaGridDependencySynchronize() before this access";
  if (other && other->is_pageable_upload)
    return "a large copy from pageable memory may still be under way when its call returns; call "
           "cudaDeviceSynchronize() after it, or copy with cudaMemcpyAsync in the stream that "
           "uses the data";
  if (access->stamp & earlier & STAMP_ATOMIC)
    return now->task && before->task
               ? "an atomic of block or cluster scope is not atomic for threads beyond it; give "
                 "both the device's scope, as atomicAdd without _block has"
               : "only an atomic of system scope is atomic for the host; use a _system form such "
                 "as atomicAdd_system, or wait for the kernel first";
  /* Waiting for a kernel that waits for this flag would hang. */
  if (!now->task != !before->task &&
      site_is_signal(now->task ? access->site : stamp_source(&access->actor, earlier)))
    return "to talk to a running kernel, make the host's access volatile or atomic too; otherwise "
           "call cudaDeviceSynchronize() before the host touches the memory";
  return now->task && before->task
             ? "put both in one stream, or make one wait for the other with an event and "
               "cudaStreamWaitEvent"
             : "launches and asynchronous copies return at once; call cudaDeviceSynchronize() or "
               "cudaStreamSynchronize() before the host touches the memory";
}

void explain_stream_race(Finding *finding, const Access *access, Stamp earlier) {
  finding->help = advice(finding, access, earlier);
}

void report_overwrite(const Access *access, Stamp earlier, bool earlier_writes) {
  const TaskRecord *record = stamp_task(&access->actor, earlier);
  if (!record) return;
  Place other = place_of_stamp(record, earlier, earlier_writes ? "write" : "read");
  Finding *finding = finding_open(KIND_STREAM_RACE, SEVERITY_ERROR, place_of_access(access), &other,
                                  object_name(access->object));
  if (!finding) return;
  Place *now = &finding->places[0], *before = &finding->places[1];
  finding->message = emu_format("another host thread can overwrite the data before %s reads it",
                                earlier_writes ? now->task : before->task);
  now->label = emu_format("%u-byte %s by %s", access->size, now->access, place_who(now).text);
  before->note = emu_format("%s was %s by %s, from a different host thread",
                            object_element(access->object, access->address, access->size).text,
                            earlier_writes ? "overwritten" : "read", before->task);
  finding->help = "a stream takes the threads' calls in whatever order they come; give each thread "
                  "its own memory, or hold one mutex from the write to the last call that reads it";
  finding_close(finding);
}
