#include "emu/observe/profile/migration.h"
#include "base/run_options.h"
#include "emu/execute/tasks/observer.h"
#include "emu/execute/tasks/timeline.h"
#include "emu/memory/arena.h"
#include "emu/observe/timing/h100.h"
#include <math.h>
#include <pthread.h>

/* Measured by benchmarks/timing/host_calls.cu. */
#define FAULT_NS 41000.0
#define TO_DEVICE_BYTES_PER_NS 47.0
#define TO_HOST_BYTES_PER_NS 18.5

typedef struct {
  Migration migration;
  Side side;
  uint32_t stream;
  uint64_t correlation;
  double start;
} Entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY_OF(Entry) entries;

static void log_entry(Entry entry) {
  if (!entry.migration.faults && !entry.migration.bytes) return;
  pthread_mutex_lock(&lock);
  ARRAY_APPEND(&entries, entry);
  pthread_mutex_unlock(&lock);
}

static double moving_time(Migration migration, Side side) {
  return (double)migration.bytes /
         (side == SIDE_HOST ? TO_HOST_BYTES_PER_NS : TO_DEVICE_BYTES_PER_NS);
}

static Region *managed_at(const void *address) {
  Region *region = arena_find_live(address);
  return region && region->kind == MEMORY_MANAGED ? region : NULL;
}

Migration migration_for_launch(const Activity *activity) {
  Migration total = {0};
  ARRAY_EACH(footprint, &activity->footprints) {
    Region *region = emu_options.timeline ? managed_at((const void *)footprint->base) : NULL;
    uintptr_t low = larger(footprint->low, footprint->base);
    if (region)
      residence_fault(region, low - footprint->base, footprint->high - low, SIDE_DEVICE, &total);
  }
  return total;
}

double migration_stall(Migration migration) {
  return (double)migration.faults * FAULT_NS + moving_time(migration, SIDE_DEVICE);
}

void migration_log_launch(const Task *launch, Migration migration, double start) {
  log_entry((Entry){migration, SIDE_DEVICE, launch->record.queue, launch->correlation, start});
}

void migration_log_host(double now, uint64_t correlation) {
  Migration migration = residence_take_host_faults();
  log_entry((Entry){migration, SIDE_HOST, 0, correlation,
                    fmax(0, now - moving_time(migration, SIDE_HOST))});
}

/* ---- Prefetches and copies ---- */

typedef struct {
  Task task;
  const char *start;
  uint64_t bytes;
  Side side;
} Prefetch;

static Migration bring(const char *start, uint64_t bytes, Side side) {
  Region *region = managed_at(start);
  Migration total = {0};
  if (region) residence_prefetch(region, start - region->fast.base, bytes, side, &total);
  return total;
}

static void run_prefetch(Task *task) { (void)task; }

/* The timeline needs the queues locked, as they are when a task is released. */
static void release_prefetch(Task *task) {
  const Prefetch *prefetch = (Prefetch *)task;
  if (task->started) {
    Migration moved = bring(prefetch->start, prefetch->bytes, prefetch->side);
    GpuEngine engine = prefetch->side == SIDE_HOST ? GPU_DOWNLOADER : GPU_UPLOADER;
    double start = timeline_occupy(task, engine, moving_time(moved, prefetch->side), 1);
    log_entry((Entry){moved, prefetch->side, task->record.queue, task->correlation, start});
  }
  free(task);
}

Task *migration_prefetch_task(TaskRecord record, const void *start, uint64_t bytes, Side side) {
  Prefetch *prefetch = emu_alloc(sizeof *prefetch);
  *prefetch = (Prefetch){
      {.record = record, .run = run_prefetch, .release = release_prefetch}, start, bytes, side};
  return &prefetch->task;
}

/* A copy or a memset is timed as writing to the device, so that is where its pages are. */
static void transferred(const TransferEvent *transfer) {
  bring(transfer->to, transfer->bytes, SIDE_DEVICE);
}

__attribute__((constructor(103))) static void start_migrating(void) {
  static Observer observer = {.transferred = transferred};
  if (emu_options.timeline) observer_add(&observer);
}

/* ---- The report ---- */

static json_t *entry_json(const Entry *entry, const char *kind, const char *member, uint64_t amount,
                          double time) {
  return json_pack("{ss sI si sI sf sf}", "kind", kind, member, (json_int_t)amount, "stream",
                   entry->stream, "correlation", (json_int_t)entry->correlation, "start_ns",
                   round(entry->start), "time_ns", round(time));
}

void migration_report(json_t *timeline) {
  json_t *migrations = json_array(), *faults = json_array();
  pthread_mutex_lock(&lock);
  ARRAY_EACH(entry, &entries) {
    Migration moved = entry->migration;
    bool is_host = entry->side == SIDE_HOST;
    double moving = moving_time(moved, entry->side);
    if (moved.bytes)
      json_array_append_new(
          migrations, entry_json(entry, is_host ? "DtoH" : "HtoD", "bytes", moved.bytes, moving));
    if (moved.faults)
      json_array_append_new(faults,
                            entry_json(entry, is_host ? "cpu" : "gpu", "count", moved.faults,
                                       is_host ? moving : migration_stall(moved)));
  }
  pthread_mutex_unlock(&lock);
  json_object_set_new(timeline, "migrations", migrations);
  json_object_set_new(timeline, "faults", faults);
}
