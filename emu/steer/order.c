/* --order: the first atomics of the run are made by the threads that it names, one after another.
 * Any other thread that comes to an atomic waits until they have all been made. */
#include "base/array.h"
#include "base/formats/atomic_log.h"
#include "base/run_options.h"
#include "emu/execute/fibers/block.h"
#include "emu/execute/tasks/observer.h"
#include "emu/execute/tasks/steering.h"
#include <ctype.h>
#include <string.h>

static ARRAY_OF(ThreadName) turns;
static size_t next;
static bool has_given_up, has_launched;

/* One of the threads that are held counts the rounds in which nothing happens. */
static const CuemuThread *counter;
static unsigned idle_rounds;

static void something_happens(void) {
  counter = NULL;
  idle_rounds = 0;
}

static void block_changes(Block *block) {
  (void)block;
  has_launched = true;
  something_happens();
}

static bool holds_access(const Access *access) {
  if (access->kind < ACCESS_ATOMIC_READ || next == turns.count || has_given_up) return false;
  ThreadName name = {current_block->grid->number, current_block->rank, access->actor.rank};
  if (is_same_thread(name, turns.items[next])) {
    next++;
    something_happens();
    return false;
  }
  if (!counter) counter = cuemu_now.thread;
  has_given_up = counter == cuemu_now.thread && ++idle_rounds > STEERING_PATIENCE;
  return !has_given_up;
}

static void reports(json_t *report) {
  if (!has_launched) return;
  json_object_set_new(report, "order_followed", json_boolean(next == turns.count));
  if (next < turns.count)
    fprintf(stderr, "cuemu: note: the run followed only %zu of the %zu turns of --order\n", next,
            turns.count);
}

static uint64_t take_number(const char **text, const char *ends) {
  char *end;
  uint64_t number = strtoull(*text, &end, 10);
  if (!isdigit((unsigned char)**text) || (*end ? !strchr(ends, *end) || !end[1] : *ends == '.'))
    emu_fail("--order takes 'any', or LAUNCH.BLOCK.THREAD,... as 'cuemu verify' prints it");
  *text = end + (*end != 0);
  return number;
}

__attribute__((constructor(103))) static void start_steering(void) {
  static Observer observer = {
      .block_begins = block_changes, .block_ends = block_changes, .barrier_opens = block_changes};
  static Listener listener = {.reports = reports};
  if (!emu_options.order) return;
  if (emu_options.fast) emu_fail("--order needs the checked engine; leave out --fast");
  for (const char *text = emu_options.order; *text && strcmp(emu_options.order, "any") != 0;) {
    uint64_t launch = take_number(&text, "."), block = take_number(&text, ".");
    ARRAY_APPEND(&turns, (ThreadName){launch, block, take_number(&text, ",")});
  }
  steering.holds_access = holds_access;
  observer_add(&observer);
  listener_add(&listener);
}
