#include "emu/check/races/stream_report.h"
#include "emu/check/faults/missing_wait.h"
#include "emu/check/faults/pointer_fault.h"
#include "emu/report/wording.h"

static bool is_between_host_threads(const TaskOrder *task, const TaskRecord *other) {
  return other->host_thread != task->record->host_thread &&
         other->submission < task->record->submission &&
         !submissions_include(&task->submitted_before, other);
}

static Side side_of(const TaskRecord *task, const Place *access) {
  return (Side){task, task->kind == TASK_HOST ? place_site(access) : task->call_site};
}

static void explain_host_threads(Finding *finding, Side first, Side second) {
  finding_explain(finding, CAUSE_HOST_THREADS,
                  "one host thread makes the access or call%s and another the one%s, and nothing "
                  "orders the two threads",
                  at_line(first.site, finding->places).text,
                  at_line(second.site, finding->places).text);
  finding->help = "give each thread its own memory, or let one wait for its work on the device "
                  "before it signals the other, as with a join or a mutex";
}

static void explain_early_start(Finding *finding, Side first, Side second) {
  const Place *access = finding->places;
  if (second.task->kind != TASK_GRID) {
    finding_explain(finding, CAUSE_MISSING_WAIT,
                    "%s waits only for an event that %s triggers before it has ended",
                    task_phrase(second.task, access).text, task_phrase(first.task, access).text);
    finding->help = "wait for an event that cudaEventRecord records after the launch";
    return;
  }
  finding_explain(finding, CAUSE_MISSING_WAIT,
                  "%s is allowed to start before %s has ended, and this thread has not waited for "
                  "that",
                  task_phrase(second.task, access).text, task_phrase(first.task, access).text);
  finding_advise(finding, "in %s, call cudaGridDependencySynchronize() before the %s%s",
                 short_name(second.task->name).text, access->access,
                 at_line(place_site(access), access).text);
  finding->mistake = (Mistake){second.task->name, CAUSE_MISSING_WAIT};
}

static void explain_narrow_atomics(Finding *finding, bool with_host, bool spans_devices) {
  finding_explain(finding, CAUSE_NARROW_SCOPE,
                  "both accesses are atomic, but the scope of one does not reach as far as %s",
                  with_host       ? "the host"
                  : spans_devices ? "another device"
                                  : "another launch");
  finding->help = with_host || spans_devices
                      ? "use a _system form such as atomicAdd_system, or wait for the kernel "
                        "first"
                      : "give both the device's scope, as atomicAdd without _block has";
}

void explain_stream_race(Finding *finding, const Access *access, Stamp earlier) {
  const TaskOrder *task = access->actor.task;
  const TaskRecord *other = stamp_task(&access->actor, earlier);
  if (!other) return;
  finding->memory = access->object->region;
  Side own = side_of(task->record, &finding->places[0]),
       rival = side_of(other, &finding->places[1]);
  /* Which of the two happened to run first says nothing about the program. */
  bool own_is_first = (int32_t)(own.task->serial - other->serial) < 0;
  Side first = own_is_first ? own : rival, second = own_is_first ? rival : own;
  bool with_host = first.task->kind == TASK_HOST || second.task->kind == TASK_HOST;
  const CuemuSite *on_device =
      own.task->kind == TASK_HOST ? stamp_source(&access->actor, earlier) : access->site;
  if (is_between_host_threads(task, other) || first.task->kind == TASK_HOST)
    explain_host_threads(finding, first, second);
  else if (task_overlaps(task, other))
    explain_early_start(finding, first, second);
  else if (access->stamp & earlier & STAMP_ATOMIC)
    explain_narrow_atomics(finding, with_host, own.task->device != other->device);
  else if (with_host && site_is_signal(on_device))
    /* The kernel may be waiting for this flag, and then to wait for the kernel would hang. */
    finding->help = "to talk to a running kernel, make the host's access volatile or atomic too; "
                    "otherwise call cudaDeviceSynchronize() before the host touches the memory";
  else if (first.task->frees_memory)
    explain_freed_before(finding, first.site, second.task);
  else
    explain_missing_wait(finding, first, second);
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
  const TaskRecord *own = access->actor.task->record;
  Phrase writer = task_phrase(earlier_writes ? record : own, now),
         reader = task_phrase(earlier_writes ? own : record, now);
  finding_explain(finding, CAUSE_HOST_THREADS,
                  "a stream takes calls in whatever order the host's threads make them, so one "
                  "thread can make %s just before another makes %s",
                  writer.text, reader.text);
  finding_advise(finding,
                 "give each thread its own memory, or hold one mutex from before %s until after %s",
                 writer.text, reader.text);
  finding_close(finding);
}
