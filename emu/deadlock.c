#include "emu/deadlock.h"
#include "emu/finding.h"
#include "emu/os.h"
#include "emu/run.h"
#include "emu/util.h"
#include <stdlib.h>

/* Counted in rounds and not in time, so that a seed replays the same however fast the machine is.
 */
enum { FIRST_PAUSE = 16, LONGEST_PAUSE = 1 << 10, QUIET_ROUNDS = 32, STATES_PER_THREAD = 16 };

typedef struct {
  uint64_t *seen; /* an open-addressed set of hashes */
  uint32_t capacity, count;
  uint32_t rounds, pause, quiet_rounds;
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
  free(watch.seen);
  watch.seen = NULL;
  watch.rounds = 0;
  set_stuck(false);
}

void watch_restart(void) {
  if (watch_on) stop_watching();
  watch.rounds = watch.pause = 0;
}

void cuemu_made_progress(void) {
  if (!watch_on) return;
  stop_watching();
  watch.pause = smaller(2 * watch.pause + FIRST_PAUSE, LONGEST_PAUSE);
  block_publish(current_block);
}

void watch_loop(Block *block, uint64_t state, uint32_t site) {
  /* A state of 0 means that the compiler cannot tell what the loop carries. */
  if (!state || watch.count > watch.capacity / 2) {
    cuemu_made_progress();
    return;
  }
  uint64_t who = (uint64_t)block->actor << 28 | (uint64_t)current_thread()->abi.rank << 18 | site;
  uint64_t hash = mix_bits(mix_bits(state) ^ who) | 1;
  uint32_t at = (hash >> 32) % watch.capacity;
  while (watch.seen[at] && watch.seen[at] != hash) at = (at + 1) % watch.capacity;
  if (watch.seen[at]) return;
  watch.seen[at] = hash;
  watch.count++;
  watch.quiet_rounds = 0;
}

bool watch_after_round(unsigned resident_threads) {
  if (emu_options.fast) return false;
  if (!watch_on && ++watch.rounds > watch.pause + FIRST_PAUSE) {
    watch.capacity = 2 * (4096 + STATES_PER_THREAD * resident_threads);
    watch.seen = emu_alloc(watch.capacity * sizeof *watch.seen);
    watch.count = watch.quiet_rounds = 0;
    watch_on = true;
  }
  if (watch_on && ++watch.quiet_rounds > QUIET_ROUNDS) return true;
  set_stuck(false);
  return false;
}

void watch_confirm(Block **blocks, unsigned count) {
  bool was_stuck = watch.stuck;
  watch.stuck = true;
  if (tasks_worker_is_stuck(true, was_stuck)) deadlock_report(blocks, count);
}

typedef struct {
  Place place;
  const char *doing;
  uint64_t threads;
} Group;

static const char *doing(const Warp *warp, uint32_t lane) {
  if ((warp->at_barrier | warp->at_named_barrier) >> lane & 1) return "wait at this barrier";
  if (warp->in_operation >> lane & 1) return "wait here for other lanes";
  return NULL;
}

static unsigned add_to_group(Group *groups, unsigned count, Place place, const char *what) {
  Group *group = groups;
  while (group < groups + count &&
         !(group->doing == what && place_same_line(&group->place, &place)))
    group++;
  if (group == groups + MAX_PLACES) return count;
  if (group == groups + count) groups[count++] = (Group){place, what, 0};
  group->threads++;
  return count;
}

/* Spinning threads come first, since the others usually wait for them. */
static unsigned find_groups(Block **blocks, unsigned block_count, Group *groups) {
  unsigned count = 0;
  for (int spinners = 1; spinners >= 0; spinners--) {
    for (Block **block = blocks; block < blocks + block_count; block++) {
      for (uint32_t rank = 0; rank < (*block)->thread_count; rank++) {
        const Thread *thread = &(*block)->threads[rank];
        const Warp *warp = warp_of(*block, thread);
        const char *what = doing(warp, rank % WARP_SIZE);
        if (!(warp->live & lane_bit(thread)) || !thread->site || spinners != !what) continue;
        uint32_t site = !what && thread->polled_site ? thread->polled_site : thread->site;
        count = add_to_group(groups, count,
                             place_of_thread(*block, thread, site, what ? "wait" : "spin"),
                             what ? what : "spin here, and nothing changes");
      }
    }
  }
  return count;
}

void deadlock_report(Block **blocks, unsigned count) {
  Group groups[MAX_PLACES] = {0};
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
  finding->help = "find the thread that should end the wait; it has returned, or waits itself, or "
                  "never writes the awaited value";
  finding_close(finding);
  for (unsigned i = 0; i < count; i++) {
    print_end_block(&blocks[i]->printed, &blocks[i]->grid->printed, blocks[i]->rank);
  }
  for (unsigned i = 0; i < count; i++)
    print_hand_over(&blocks[i]->grid->printed, &blocks[i]->grid->task.record);
  emu_stop(EXIT_FINDINGS);
}
