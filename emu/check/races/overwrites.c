#include "emu/check/races/overwrites.h"
#include "emu/check/races/cell.h"
#include "emu/check/races/stream_report.h"
#include <string.h>

/* Bytes that one task overwrote, and that the thread which had written them may yet read. */
typedef struct {
  uint32_t task, victim; /* serials */
  const char *start, *end;
} Overwrite;

static SpinLock lock;
static Overwrite overwrites[64];
static unsigned overwrite_count;

static const TaskRecord *task_of(const Actor *actor, Stamp stamp) {
  return stamp <= LONG_AGO || as_list(stamp) ? NULL : stamp_task(actor, stamp);
}

Stamp horizon_for_overwrites(const TaskOrder *task) {
  return task->is_interleaved ? smaller(task->start, task->interleaved_start) : task->start;
}

bool stamp_is_interleaved(const Actor *actor, Stamp earlier) {
  const TaskRecord *task =
      earlier < actor->task->interleaved_start ? NULL : task_of(actor, earlier);
  return task && task_is_interleaved(actor->task, task);
}

static void remember(Overwrite new) {
  spin_lock(&lock);
  Overwrite *last = &overwrites[overwrite_count % COUNT_OF(overwrites)];
  if (last->task == new.task && last->victim == new.victim &&new.start <= last->end &&
      last->start <= new.end) {
    if (new.start < last->start) last->start = new.start;
    if (new.end > last->end) last->end = new.end;
  } else {
    overwrites[++overwrite_count % COUNT_OF(overwrites)] = new;
  }
  spin_unlock(&lock);
}

/* Whether `writer` replaced a value at `address` that the reader's own thread had put there. */
static bool has_lost_value(const TaskOrder *reader, const TaskRecord *writer, const char *address) {
  bool is_lost = false;
  spin_lock(&lock);
  for (const Overwrite *at = overwrites; !is_lost && at < overwrites + COUNT_OF(overwrites); at++) {
    if (at->task != writer->serial || address < at->start || address >= at->end) continue;
    const TaskRecord *victim = task_record(at->victim);
    is_lost = victim && victim->host_thread == reader->record->host_thread;
  }
  spin_unlock(&lock);
  return is_lost;
}

static void check_reader(const Access *access, const char *address, Stamp write) {
  const Actor *actor = &access->actor;
  if (stamp_is_interleaved(actor, write) &&
      has_lost_value(actor->task, task_of(actor, write), address))
    report_overwrite(access, write, true);
}

/* A write that is ordered before the newcomer is usually an initial value, which the newcomer is
 * meant to update. But if both threads ran the same line side by side, a lock covers the write and
 * not its use.
 */
static bool is_rival_write(const Access *access, Stamp write, const TaskRecord *writer) {
  const TaskOrder *task = access->actor.task;
  return task_is_interleaved(task, writer) ||
         (writer->host_thread != task->record->host_thread &&
          writer->submission >
              frontier_at(&task->submitted_before.inherited, writer->host_thread) &&
          stamp_source(&access->actor, write) == access->site);
}

static void check_writer(const Access *access, const char *address, uint32_t size, Stamp write,
                         Stamp read) {
  const Actor *actor = &access->actor;
  const TaskRecord *writer = task_of(actor, write);
  if (!writer || writer->kind == TASK_HOST || !is_rival_write(access, write, writer)) return;
  const StampList *list = as_list(read);
  Stamp use = 0;
  for (size_t i = 0; i < (list ? list->stamps.count : 1); i++) {
    Stamp stamp = list ? list->stamps.items[i] : read;
    const TaskRecord *reader = task_of(actor, stamp);
    if (reader == actor->task->record) return; /* the new value builds on the old */
    if (reader && reader != writer && reader->host_thread == writer->host_thread &&
        stamp_tick(stamp) > stamp_tick(write) && task_is_interleaved(actor->task, reader))
      use = stamp;
  }
  if (use)
    report_overwrite(access, use, false);
  else
    remember((Overwrite){actor->task->record->serial, writer->serial, address, address + size});
}

/* A copy may be how one thread finds out that another has got this far. */
static void notice_polling(const Access *access, Stamp write, Stamp read) {
  const Actor *actor = &access->actor;
  const StampList *list = as_list(read);
  if (list) read = list->stamps.count ? list->stamps.items[list->stamps.count - 1] : 0;
  if (stamp_is_interleaved(actor, write) ||
      (read & STAMP_ATOMIC && stamp_is_interleaved(actor, read)))
    host_threads_meet();
}

void check_overwrite(const Access *access, const char *address, uint32_t size, Stamp write,
                     Stamp read) {
  if (access->object->region->kind == MEMORY_SHARED) return;
  if (!as_list(write)) write &= ~STAMP_TAINTED;
  if (access->kind != ACCESS_WRITE) {
    check_reader(access, address, write);
    if (!access->actor.block) notice_polling(access, write, read);
  } else if (access->bytes &&
             memcmp(address, access->bytes + (address - access->address), size) != 0) {
    check_writer(access, address, size, write, read);
  }
}
