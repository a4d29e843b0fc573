#include "emu/execute/fibers/deadlock.h"
#include "base/os.h"
#include "base/util.h"
#include "emu/execute/fibers/deadlock_cause.h"
#include "emu/execute/tasks/observer.h"
#include "emu/execute/tasks/run.h"
#include <pthread.h>
#include <stdlib.h>

/* Counted in rounds and not in time, so that a seed replays the same however fast the machine is.
 */
enum { FIRST_PAUSE = 8, LONGEST_PAUSE = 1 << 10, IDLE_ROUNDS = 32 };
enum { LEAST_ENTRIES = 4096, ENTRIES_PER_THREAD = 16, STEPS_PER_ENTRY = 64 };

/* The step at which a thread last did something: had a state in a loop, entered a loop, or was
 * found to go in a circle. 0 for never. */
typedef struct {
  uint64_t key, step;
} Entry;

typedef struct {
  Entry *entries; /* open-addressed, and at most half full */
  uint32_t capacity, count;
  uint64_t step, open_steps; /* the latter by threads that go in no circle */
  uint32_t rounds, pause, idle_rounds;
  unsigned resident_threads;
  bool stuck;
} Watch;

_Thread_local bool watch_on;
static _Thread_local Watch watch;

static void set_stuck(bool stuck) {
  if (watch.stuck != stuck) tasks_worker_is_stuck(stuck, watch.stuck);
  watch.stuck = stuck;
}

static void stop_watching(void) {
  watch_on = false;
  free(watch.entries);
  watch.entries = NULL;
  watch.rounds = 0;
  set_stuck(false);
}

static void count_round(unsigned threads) {
  if (watch_on || emu_options.fast || ++watch.rounds <= watch.pause + FIRST_PAUSE) return;
  /* Later watches are rarer, and can afford to follow a longer circle. */
  watch.capacity = 2 * (LEAST_ENTRIES + (ENTRIES_PER_THREAD * threads) + 64 * watch.pause);
  watch.entries = emu_alloc(watch.capacity * sizeof *watch.entries);
  watch.step = watch.open_steps = watch.count = watch.idle_rounds = 0;
  watch_on = true;
}

void watch_restart(void) {
  if (watch_on) stop_watching();
  watch.rounds = watch.pause = 0;
}

void cuemu_made_progress(void) {
  if (!watch_on) return;
  stop_watching();
  watch.pause = smaller(2 * watch.pause + FIRST_PAUSE, LONGEST_PAUSE);
  block_choose_paths(current_block);
}

static uint64_t *step_of(uint32_t site, uint64_t state) {
  uint64_t who = (uintptr_t)cuemu_now.thread << 16;
  uint64_t key = mix_bits(mix_bits(state) ^ (who ^ site)) | 1;
  uint32_t at = (key >> 32) % watch.capacity;
  while (watch.entries[at].key && watch.entries[at].key != key) at = (at + 1) % watch.capacity;
  watch.count += !watch.entries[at].key;
  watch.entries[at].key = key;
  return &watch.entries[at].step;
}

/* False once the watch has seen so much that this is no spin. */
static bool take_step(void) {
  watch.step++;
  if (watch.count > watch.capacity / 2 ||
      watch.open_steps > (uint64_t)STEPS_PER_ENTRY * watch.capacity)
    cuemu_made_progress();
  return watch_on;
}

void cuemu_loop_begins(uint32_t site) {
  if (current_block->grid->observed) NOTIFY(loop_begins, site);
  if (watch_on && take_step()) *step_of(site, 0) = watch.step;
}

bool watch_loop(uint64_t state, uint32_t site) {
  /* A state of 0 means that the compiler cannot tell what the loop carries. */
  if (!state) cuemu_made_progress();
  if (!watch_on || !take_step()) return false;
  uint64_t *seen = step_of(site, state), *circles = step_of(0, 0);
  /* An inner loop that starts over repeats its states, and yet its outer loop may get on. */
  if (!*seen)
    *circles = 0;
  else if (*seen > *step_of(site, 0))
    *circles = watch.step;
  *seen = watch.step;
  if (*circles) return true;
  watch.idle_rounds = 0;
  watch.open_steps++;
  return false;
}

void watch_long_turn(Block *block) {
  count_round(larger(watch.resident_threads, block->thread_count));
  if (watch_on) block_choose_paths(block);
}

bool watch_after_round(unsigned resident_threads) {
  count_round(watch.resident_threads = resident_threads);
  if (watch_on && ++watch.idle_rounds > IDLE_ROUNDS) return true;
  set_stuck(false);
  return false;
}

void watch_confirm(Block **blocks, unsigned count) {
  bool was_stuck = watch.stuck;
  watch.stuck = true;
  if (tasks_worker_is_stuck(true, was_stuck)) deadlock_report(blocks, count);
}

static const char *doing(const Warp *warp, uint32_t lane) {
  if ((warp->at_barrier | warp->at_named_barrier) >> lane & 1) return "wait at this barrier";
  if (warp->in_operation >> lane & 1) return "wait here for other lanes";
  return NULL;
}

static unsigned add_to_group(WaitingGroup *groups, unsigned count, WaitingGroup own) {
  WaitingGroup *group = groups;
  while (group < groups + count &&
         !(group->doing == own.doing && place_same_line(&group->place, &own.place)))
    group++;
  if (group == groups + MAX_PLACES) return count;
  if (group == groups + count) groups[count++] = own;
  group->threads++;
  return count;
}

static Place place_of_spin(const Block *block, const Thread *thread) {
  Place poll = place_in_block(block, thread, thread->polled_site, "spin");
  /* The poll may lie in a library's function that the thread has left. */
  bool is_known = thread->polled_site && !(place_site(&poll)->flags & SITE_LIBRARY);
  return is_known ? poll : place_in_block(block, thread, thread->site, "spin");
}

/* Spinning threads come first, since the others usually wait for them. */
static unsigned find_groups(Block **blocks, unsigned block_count, WaitingGroup *groups) {
  unsigned count = 0;
  for (int spinners = 1; spinners >= 0; spinners--) {
    for (Block **block = blocks; block < blocks + block_count; block++) {
      for (uint32_t rank = 0; rank < (*block)->thread_count; rank++) {
        const Thread *thread = &(*block)->threads[rank];
        const Warp *warp = warp_of(*block, thread);
        const char *what = doing(warp, rank % WARP_SIZE);
        if (!(warp->live & lane_bit(thread)) || !thread->site || spinners != !what) continue;
        Place place = what ? place_in_block(*block, thread, thread->site, "wait")
                           : place_of_spin(*block, thread);
        count = add_to_group(groups, count,
                             (WaitingGroup){place, what ? what : "spin here, and nothing changes",
                                            0, !what, *block, thread});
      }
    }
  }
  return count;
}

void deadlock_report(Block **blocks, unsigned count) {
  /* Several workers may come to this at once. The first ends the process. */
  static pthread_mutex_t reporting = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&reporting);
  for (unsigned i = 0; i < count; i++) check_end_launch(&blocks[i]->grid->task.order);
  WaitingGroup groups[MAX_PLACES] = {0};
  unsigned group_count = find_groups(blocks, count, groups);
  Finding *finding = finding_open(KIND_DEADLOCK, SEVERITY_ERROR, groups[0].place, NULL, NULL);
  if (!finding) emu_fail("no thread of %s can make progress", blocks[0]->grid->launch.kernel->name);
  finding->message = emu_format("no thread can make progress");
  for (unsigned i = 0; i < group_count; i++) {
    Place *place = i ? finding_add_note(finding, groups[i].place, "others are held up here")
                     : &finding->places[0];
    place->label =
        emu_format("%llu thread(s) %s, starting with %s", (unsigned long long)groups[i].threads,
                   groups[i].doing, place_who(place).text);
  }
  explain_deadlock(finding, groups, group_count);
  finding_close(finding);
  for (unsigned i = 0; i < count; i++) {
    print_end_block(&blocks[i]->printed, &blocks[i]->grid->printed, blocks[i]->rank);
  }
  for (unsigned i = 0; i < count; i++)
    print_hand_over(&blocks[i]->grid->printed, &blocks[i]->grid->task.record);
  emu_stop(EXIT_FINDINGS);
}
