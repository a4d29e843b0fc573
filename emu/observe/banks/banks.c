/* --banks. Each block counts by itself, and adds its tally to its launch's when it ends. */
#include "base/util.h"
#include "emu/execute/tasks/run.h"
#include "emu/observe/banks/bank_tally.h"
#include "emu/observe/notes/block_note.h"
#include "base/array.h"
#include <pthread.h>
#include <stdlib.h>

typedef struct {
  BlockNote note;
  RequestLog *log;
  Tally tally;
  KnownCosts known;
} Counter;

static _Thread_local BlockNote *counters;
static _Thread_local Counter *spare; /* a nested launch's thread ends too soon for one */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY_OF(LaunchTally) launches; /* by rising number */

static void launched(Grid *grid) {
  if (!grid->checked) return;
  grid->observed = true;
  pthread_mutex_lock(&lock);
  ARRAY_RESERVE(&launches, 1);
  size_t at = launches.count++;
  for (; at && launches.items[at - 1].number > grid->number; at--)
    launches.items[at] = launches.items[at - 1];
  launches.items[at] = (LaunchTally){.launch = grid->launch, .number = grid->number};
  pthread_mutex_unlock(&lock);
}

static void count_request(void *context, const WarpAccess *request) {
  Counter *counter = context;
  tally_request(&counter->tally, &counter->known, counter->note.block, request);
}

static void block_begins(Block *block) {
  Counter *counter = spare ? spare : emu_alloc(sizeof *counter);
  if (!spare) counter->log = request_log_new(false);
  spare = NULL;
  request_log_begin(counter->log, block, count_request, counter);
  note_add(&counters, &counter->note, block);
}

static RequestLog *log_of(const Block *block) {
  return ((Counter *)note_find(&counters, block))->log;
}

static void accessed(const Access *access) { request_log_access(log_of(current_block), access, 0); }
static void looped(uint32_t site) { request_log_loop(log_of(current_block), site); }
static void barrier_opens(Block *block) { request_log_flush(log_of(block)); }

static int compare_numbers(const void *number, const void *launch) {
  return three_way(*(const uint64_t *)number, ((const LaunchTally *)launch)->number);
}

static LaunchTally *tally_of(const Grid *grid) {
  return bsearch(&grid->number, launches.items, launches.count, sizeof *launches.items,
                 compare_numbers);
}

static void block_ends(Block *block) {
  Counter *counter = note_take(&counters, block);
  counter->tally.approximate = !request_log_end(counter->log);
  pthread_mutex_lock(&lock);
  LaunchTally *launch = tally_of(block->grid);
  tally_merge(&launch->tally, &counter->tally);
  launch->counted_blocks += !block->live;
  pthread_mutex_unlock(&lock);
  tally_clear(&counter->tally);
  if (!spare && !block->grid->task.is_nested) {
    spare = counter;
    return;
  }
  request_log_free(counter->log);
  free(counter);
}

/* After a fault, even the blocks that did end may have gone another way. */
static void grid_ends(Grid *grid) {
  if (!grid->checked) return;
  pthread_mutex_lock(&lock);
  tally_of(grid)->is_finished = !grid->abandoned && !grid->faulted;
  pthread_mutex_unlock(&lock);
}

static void reports(json_t *report) {
  json_t *list = json_array();
  pthread_mutex_lock(&lock);
  for (size_t i = 0; i < launches.count; i++) {
    if (!launches.items[i].is_finished) tally_clear(&launches.items[i].tally);
    if (is_sampled(&launches.items[i]))
      tally_scale(&launches.items[i].tally, launch_blocks(&launches.items[i]),
                  launches.items[i].counted_blocks);
    tally_sort(&launches.items[i].tally);
    if (emu_options.json) json_array_append_new(list, launch_tally_json(&launches.items[i]));
  }
  launch_tallies_print(launches.items, launches.count, stderr);
  pthread_mutex_unlock(&lock);
  json_object_set_new(report, "launches", list);
}

__attribute__((constructor(103))) static void start_counting(void) {
  static Observer observer = {.launched = launched,
                              .grid_ends = grid_ends,
                              .block_begins = block_begins,
                              .block_ends = block_ends,
                              .accessed = accessed,
                              .looped = looped,
                              .barrier_opens = barrier_opens};
  static Listener listener = {.reports = reports};
  if (!emu_options.banks) return;
  if (emu_options.fast) emu_fail("--banks needs the checked engine; leave out --fast");
  observer_add(&observer);
  listener_add(&listener);
}
