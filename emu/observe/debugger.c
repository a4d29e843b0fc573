/* --debugger: the machine's half of the gdb commands in tools/gdb/.
 *
 * This file is always built with debug information. gdb starts at `cuemu_debugged`, and reads the
 * machine's structures by their types. There is one worker, so only launches need a lock. */
#include "abi/debugger.h"
#include "base/util.h"
#include "emu/check/carved/carved.h"
#include "emu/execute/tasks/run.h"
#include "emu/observe/notes/block_note.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct DebuggedGrid {
  Grid *grid;
  uint64_t blocks_ended, ended_size;
  bool has_started;
  bool *ended; /* by rank */
  struct DebuggedGrid *next;
} DebuggedGrid;

typedef struct {
  BlockNote note;
  const CarvedArrays *carved;
  bool written[]; /* by offset in the segment */
} DebuggedBlock;

struct CuemuDebugged {
  const CuemuNow *view; /* `now`, unless gdb has pointed it at `focus` */
  const CuemuNow *now;
  CuemuNow focus;
  pid_t worker;
  DebuggedGrid *grids;
  union {
    BlockNote *blocks;
    DebuggedBlock *first_block;
  };
  const Grid *awaited_grid; /* these two are set by gdb */
  uint64_t awaited_rank;
  const Grid *starting; /* whose first block is about to run */
  const Finding *finding;
  const char *finding_kind;
} cuemu_debugged;

CuemuDevices cuemu_debugged_devices;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* gdb keeps breakpoints on these. Their bodies differ so that no linker folds them into one. */
__attribute__((noinline)) void cuemu_stop_at_finding(void) { __asm__ volatile("nop" ::: "memory"); }
__attribute__((noinline)) void cuemu_stop_at_block(void) { __asm__ volatile("" ::: "memory"); }
__attribute__((noinline)) void cuemu_stop_at_launch(void) {
  __asm__ volatile("nop; nop" ::: "memory");
}

static DebuggedGrid **link_to(const Grid *grid) {
  DebuggedGrid **link = &cuemu_debugged.grids;
  while (*link && (*link)->grid != grid) link = &(*link)->next;
  return link;
}

static void launched(Grid *grid) {
  if (!grid->checked) return;
  grid->observed = grid->followed = true;
  DebuggedGrid *entry = emu_alloc(sizeof *entry);
  entry->grid = grid;
  pthread_mutex_lock(&lock);
  *link_to(NULL) = entry;
  pthread_mutex_unlock(&lock);
}

static void grid_ends(Grid *grid) {
  pthread_mutex_lock(&lock);
  DebuggedGrid **link = link_to(grid), *entry = *link;
  if (entry) {
    *link = entry->next;
    free(entry->ended);
    free(entry);
  }
  pthread_mutex_unlock(&lock);
}

static void stop_if_awaited(const Block *block) {
  if (block->grid == cuemu_debugged.awaited_grid && block->rank == cuemu_debugged.awaited_rank)
    cuemu_stop_at_block();
}

static void stop_if_first(const Block *block) {
  pthread_mutex_lock(&lock);
  DebuggedGrid *entry = *link_to(block->grid);
  pthread_mutex_unlock(&lock);
  if (!entry || entry->has_started) return;
  entry->has_started = true;
  cuemu_debugged.starting = block->grid;
  cuemu_stop_at_launch();
}

static void block_begins(Block *block) {
  const Launch *launch = &block->grid->launch;
  uint32_t dynamic_offset = launch->kernel->dynamic_offset;
  DebuggedBlock *entry = emu_alloc(sizeof *entry + dynamic_offset + launch->dynamic_shared);
  entry->carved = check_carved_arrays(block->checked);
  note_add(&cuemu_debugged.blocks, &entry->note, block);
  if (cuemu_debugged.now != &cuemu_now) {
    cuemu_debugged.worker = gettid();
    pthread_setname_np(pthread_self(), "CUDA");
  }
  cuemu_debugged.view = cuemu_debugged.now = &cuemu_now;
  char *segment = block->segment.fast.base, *dynamic = segment + dynamic_offset;
  memcpy(segment + DYNAMIC_POINTER_AT, (void *)&dynamic, sizeof dynamic);
  memcpy(dynamic - DYNAMIC_SIZE_BELOW, &launch->dynamic_shared, DYNAMIC_SIZE_BELOW);
  stop_if_first(block);
  stop_if_awaited(block);
}

static void note_ended(DebuggedGrid *entry, uint64_t rank) {
  if (rank >= entry->ended_size) {
    uint64_t size = 2 * rank + 1;
    entry->ended = emu_resize(entry->ended, size);
    memset(entry->ended + entry->ended_size, 0, size - entry->ended_size);
    entry->ended_size = size;
  }
  entry->ended[rank] = true;
  entry->blocks_ended++;
}

static void block_ends(Block *block) {
  pthread_mutex_lock(&lock);
  DebuggedGrid *entry = *link_to(block->grid);
  if (entry) note_ended(entry, block->rank);
  pthread_mutex_unlock(&lock);
  free(note_take(&cuemu_debugged.blocks, block));
  stop_if_awaited(block);
}

static void accessed(const Access *access) {
  if (access->object->kind != OBJECT_SHARED || !access_initialises(access)) return;
  for (BlockNote *note = cuemu_debugged.blocks; note; note = note->next)
    if (&note->block->segment == access->object->region)
      memset(((DebuggedBlock *)note)->written + (access->address - note->block->segment.fast.base),
             true, access->size);
}

/* A deadlock ends the run, so it is the last chance to look at the threads. */
static bool is_passed_over(const Finding *finding) {
  size_t count, suppressed;
  free((void *)findings_list(&count, &suppressed)); /* which links them */
  return finding->follows && finding->kind != KIND_DEADLOCK;
}

static void described(const Finding *finding) {
  if (finding->count > 1 || finding->suppressed || finding->severity != SEVERITY_ERROR ||
      is_passed_over(finding))
    return;
  cuemu_debugged.finding = finding;
  cuemu_debugged.finding_kind = kind_tag(finding->kind);
  cuemu_stop_at_finding();
}

__attribute__((constructor(103))) static void start_debugging(void) {
  static Observer observer = {.launched = launched,
                              .grid_ends = grid_ends,
                              .block_begins = block_begins,
                              .block_ends = block_ends,
                              .accessed = accessed};
  static Listener listener = {.described = described};
  if (!emu_options.debugger) return;
  if (emu_options.fast) emu_fail("the debugger needs the checked engine; leave out --fast");
  emu_options.jobs = 1;
  observer_add(&observer);
  listener_add(&listener);
}
