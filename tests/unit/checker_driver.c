#include "tests/unit/checker_driver.h"
#include "emu/memory/arena.h"
#include "emu/memory/segment.h"
#include <stdio.h>
#include <string.h>

enum { MOST_SITES = 256, SHARED_AT = 1024, WORD = 4 };

typedef struct {
  CheckedBlock *checked;
  Region segment;
  CuemuThread threads[DRIVEN_THREADS];
} DrivenBlock;

static CuemuSite sites[MOST_SITES];
static uint32_t site_count = 1;
static DrivenBlock blocks[DRIVEN_BLOCKS], *running;
static Region *global;

static uint32_t all_threads(void *executor, uint32_t warp) {
  (void)executor;
  (void)warp;
  return UINT32_MAX;
}

static bool never(void *executor) {
  (void)executor;
  return false;
}

void driver_start(void) {
  static const CuemuVariable no_variables[1];
  static const uint32_t no_arrays[1];
  static const CuemuKernel kernel = {
      .name = "driven", .shared_variables = no_arrays, .dynamic_offset = SHARED_AT};
  static const CuemuModule module = {.sites = sites, .variables = no_variables};
  static const Launch launch = {&module,
                                &kernel,
                                {DRIVEN_BLOCKS, 1, 1},
                                {DRIVEN_THREADS, 1, 1},
                                .dynamic_shared = DRIVEN_WORDS * WORD};
  static const Frontier nothing;
  static TaskRecord record = {.serial = 1, .queue = 1, .position = 1, .module = &module};
  static TaskOrder task = {.record = &record, .after = &nothing};
  record.name = kernel.name;
  record.grid_dim = launch.grid_dim;
  record.block_dim = launch.block_dim;
  task.start = tick_stamp(ticks_now());
  task_remember(&record);
  global = arena_allocate((uint64_t)DRIVEN_WORDS * WORD, MEMORY_DEVICE, NULL);
  for (DrivenBlock *block = blocks; block < blocks + DRIVEN_BLOCKS; block++) {
    segment_create(&block->segment);
    block->checked = check_new();
    check_begin_launch(block->checked, &(CheckedLaunch){.task = &task,
                                                        .launch = &launch,
                                                        .segment = &block->segment,
                                                        .unstopped_threads = all_threads,
                                                        .is_alone = never});
    check_begin_block(block->checked, block - blocks);
  }
  run_as(0, 0);
}

void run_as(unsigned block, unsigned thread) {
  if (running) check_thread_pauses();
  running = &blocks[block];
  running->threads[thread].rank = thread;
  cuemu_now.thread = &running->threads[thread];
  cuemu_now.shared = running->segment.fast.base;
  check_resume(running->checked, false);
}

void end_driven_block(unsigned block) { check_end_block(blocks[block].checked); }

char *global_word(int index) { return global->fast.base + (ptrdiff_t)index * WORD; }
char *shared_word(int index) { return cuemu_now.shared + SHARED_AT + (ptrdiff_t)index * WORD; }

static uint32_t new_site(AccessKind kind, uint32_t size, unsigned scope) {
  static const CuemuFile file = {"driven.cu", "/driven.cu", NULL};
  sites[site_count] = (CuemuSite){.file = &file,
                                  .function = "driven",
                                  .line = site_count,
                                  .access = kind,
                                  .scope = scope,
                                  .alignment = size};
  return site_count++;
}

/* False if the checker refuses the access. */
static bool describe(Access *access, Object *object, char *address, uint32_t size, AccessKind kind,
                     unsigned scope) {
  uint32_t site = new_site(kind, size, scope);
  if (check_bounds(address, address, size, site, kind, object) != VERDICT_ALLOWED) return false;
  *access = check_describe(object, address, size, site, kind);
  return true;
}

void write_bytes(char *address, uint32_t size) {
  Object object;
  Access access;
  if (describe(&access, &object, address, size, ACCESS_WRITE, 0))
    check_write(&access, (Taint[1]){0});
}

void write_word(char *address) { write_bytes(address, WORD); }

Taint read_word(char *address) {
  Object object;
  Access access;
  Taint taint = TAINT_POISONED;
  if (describe(&access, &object, address, WORD, ACCESS_READ, 0)) check_read(&access, &taint);
  return taint;
}

void atomic_update(char *address, unsigned scope, unsigned order) {
  Object object;
  Access access;
  Signal signal = {address, .reads = true, .writes = true, .scope = scope, .order = order};
  if (describe(&access, &object, address, WORD, ACCESS_ATOMIC_WRITE, scope))
    check_atomic(&access, &signal, CUEMU_ATOMIC_EXCH, 0);
}

void branch_on(Taint taint) {
  if (taint) cuemu_taint_used(taint, USE_BRANCH, new_site(ACCESS_NONE, 0, 0));
}

static const char *found(Severity severity) {
  static char tags[256];
  size_t count, suppressed, used = 0;
  findings_lock();
  Finding **findings = findings_list(&count, &suppressed);
  tags[0] = '\0';
  for (size_t i = 0; i < count; i++)
    if (findings[i]->severity == severity)
      used += snprintf(tags + used, sizeof tags - used, "%s%s", used ? " " : "",
                       kind_tag(findings[i]->kind));
  findings_unlock();
  free((void *)findings);
  return tags;
}

const char *errors_found(void) { return found(SEVERITY_ERROR); }
const char *warnings_found(void) { return found(SEVERITY_WARNING); }
