/* The modelled GPU as a whole: what its L2 holds, and its copies and memsets. */
#include "base/formats/report_format.h"
#include "base/run_options.h"
#include "emu/execute/tasks/observer.h"
#include "emu/execute/tasks/timeline.h"
#include "emu/memory/arena.h"
#include "emu/observe/profile/migration.h"
#include "emu/observe/profile/profile.h"
#include "emu/observe/timing/h100.h"
#include "emu/report/report.h"
#include <math.h>
#include <pthread.h>
#include <unistd.h>

typedef struct {
  const char *call, *kind;
  uint64_t bytes;
  bool is_pageable;
  uint32_t stream;
  uint64_t correlation;
  double start, nanoseconds;
} TimedTransfer;

static L2Contents l2; /* guarded by the lock of the queues */
static atomic_ullong uncounted_launches, routines;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY_OF(TimedTransfer) transfers;

/* Launches in other streams can use the room and the throughput that this one leaves. */
static double share_of_gpu(const Profile *profile) {
  double share = fmin(1, profile->activity.blocks / (H100_SMS * profile->occupancy.blocks));
  for (Limit unit = 0; unit < UNITS; unit++) share = fmax(share, profile->warm.utilisation[unit]);
  return share;
}

Profile *profile_launch(Grid *grid, Activity *activity) {
  Profile *profile = emu_alloc(sizeof *profile);
  *profile = (Profile){*activity, occupancy_of(&grid->launch), .stream = grid->task.record.queue};
  profile->warm = kernel_time(activity, &profile->occupancy, &l2);
  profile->cold = kernel_time(activity, &profile->occupancy, NULL);
  Migration migration = migration_for_launch(activity);
  profile->fault_time = migration_stall(migration);
  profile->correlation = grid->task.correlation;
  profile->share_of_gpu = share_of_gpu(profile);
  profile->start =
      timeline_occupy(&grid->task, GPU_MULTIPROCESSORS,
                      profile->warm.nanoseconds + profile->fault_time, profile->share_of_gpu);
  migration_log_launch(&grid->task, migration, profile->start);
  profile->activity.footprints = (Activity){0}.footprints;
  profile->activity.slice_times = NULL;
  return profile;
}

void profile_uncounted_launch(Grid *grid) {
  uncounted_launches++;
  timeline_occupy(&grid->task, GPU_MULTIPROCESSORS, KERNEL_NS, 0);
}

static void ran_routine(Task *task) {
  routines++;
  timeline_occupy(task, GPU_MULTIPROCESSORS, KERNEL_NS, 0);
}

/* Managed memory is taken to be on the device already. */
static bool is_on_device(const Region *region) {
  return region && region->kind != MEMORY_PINNED && region->kind != MEMORY_REGISTERED;
}

static double time_within_device(const TransferEvent *transfer) {
  double bytes = (double)transfer->bytes, read = transfer->from ? bytes : 0;
  double missed = transfer->from ? bytes * (1 - l2_pass(&l2, transfer->from, transfer->bytes)) : 0;
  l2_pass(&l2, transfer->to, transfer->bytes);
  return fmax(
      hypot(read * L2_READ_SECTOR, bytes * (L2_WRITE_SECTOR + L2_WRITE_LINE / LINE_SECTORS)) /
          H100_SECTOR_BYTES,
      dram_time(missed, bytes * (1 - l2_survival(read + bytes))));
}

static double bus_rate(bool is_pageable, bool to_device) {
  if (!is_pageable) return PINNED_BYTES_PER_NS;
  return to_device ? PAGEABLE_UP_BYTES_PER_NS : PAGEABLE_DOWN_BYTES_PER_NS;
}

static void transferred(const TransferEvent *transfer) {
  const Region *target = arena_find(transfer->to),
               *source = transfer->from ? arena_find(transfer->from) : target;
  bool to_device = is_on_device(target), from_device = is_on_device(source);
  static const char *const kinds[2][2] = {{"HtoH", "HtoD"}, {"DtoH", "DtoD"}};
  TimedTransfer timed = {transfer->task->record.name,
                         transfer->from ? kinds[from_device][to_device] : "memset",
                         transfer->bytes,
                         !target || !source,
                         .stream = transfer->task->record.queue,
                         .correlation = transfer->task->correlation};
  GpuEngine engine = !to_device ? GPU_DOWNLOADER : from_device ? GPU_MULTIPROCESSORS : GPU_UPLOADER;
  timed.nanoseconds =
      TRANSFER_NS + (engine == GPU_MULTIPROCESSORS
                         ? time_within_device(transfer)
                         : (double)transfer->bytes / bus_rate(timed.is_pageable, to_device));
  if (engine == GPU_UPLOADER) l2_pass(&l2, transfer->to, transfer->bytes);
  timed.start = timeline_occupy(transfer->task, engine, timed.nanoseconds, 1);
  pthread_mutex_lock(&lock);
  if (emu_options.json || emu_options.timeline) ARRAY_APPEND(&transfers, timed);
  pthread_mutex_unlock(&lock);
}

static json_t *transfers_json(void) {
  json_t *list = json_array();
  pthread_mutex_lock(&lock);
  ARRAY_EACH(timed, &transfers) {
    json_array_append_new(
        list, json_pack("{sI so ss sI sb si si sf sf}", "correlation",
                        (json_int_t)timed->correlation, "call", json_text(timed->call), "kind",
                        timed->kind, "bytes", (json_int_t)timed->bytes, "pageable",
                        timed->is_pageable, "process", getpid(), "stream", timed->stream,
                        "start_ns", round(timed->start), "time_ns", round(timed->nanoseconds)));
  }
  pthread_mutex_unlock(&lock);
  return list;
}

static void reports(json_t *report) {
  json_object_set_new(report, "model",
                      json_pack("{ss si sf sf sb}", "device", H100_NAME, "multiprocessors",
                                H100_SMS, "clock_hz", CYCLES_PER_NS * 1e9, "dram_bytes_per_second",
                                PEAK_DRAM_BYTES_PER_NS * 1e9, "events", emu_options.gpu_time));
  json_object_set_new(report, "transfers", transfers_json());
  unsigned long long calls = routines;
  if (calls)
    fprintf(stderr, "cuemu: note: the modelled times leave out the work of %llu library call%s\n",
            calls, calls == 1 ? "" : "s");
  /* A stand-in for a profiler labels the figures itself. */
  if (!emu_options.gpu_time || (emu_options.timeline && report_journal.must_check)) return;
  fputs("cuemu: note: events gave times that are modelled for an H100, not measured; the host's "
        "clocks were left alone\n",
        stderr);
  unsigned long long missing = uncounted_launches;
  if (missing)
    fprintf(stderr, "cuemu: note: those times leave out %llu launch%s that could not be counted\n",
            missing, missing == 1 ? "" : "es");
}

__attribute__((constructor(103))) static void start_modelling(void) {
  static Observer observer = {.transferred = transferred, .ran_routine = ran_routine};
  static Listener listener = {.reports = reports};
  if (!emu_counts_work()) return;
  observer_add(&observer);
  listener_add(&listener);
}
