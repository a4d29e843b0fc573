/* The lanes of a warp that is in step take turns in the order of the code, earliest first. That
 * brings them together again after a branch, as on a GPU. Such a warp yields to other warps as a
 * whole. Its later lanes overtake the earliest only if those are in a loop that may be waiting for
 * them. */
#include "emu/execute/fibers/schedule.h"
#include "abi/step_log.h"
#include "base/os.h"
#include "base/util.h"
#include "emu/execute/fibers/deadlock.h"
#include "emu/execute/fibers/divergence.h"
#include "emu/execute/fibers/handoff.h"
#include "emu/execute/tasks/observer.h"
#include <string.h>

enum {
  REPEATS_OF_A_SPIN = 3,      /* polls of one address in a row */
  POLLS_OF_A_SPIN = 512,      /* polls of any addresses */
  RANDOM_POLLS_OF_A_SPIN = 8, /* or preemption would always come first */
  SWITCHES_PER_BLOCK = 8,     /* under a uniform random schedule, on average */
  WATCHED_ITERATIONS = 64,
  ITERATIONS_PER_TURN = 1 << 16, /* on average, where each one calls the machine */
  INTERLEAVED_ACCESSES = 1 << 14,
  EPOCHS_PER_SAMPLE = 64,
  BURST_ACCESSES = 1 << 10,
  SURE_BURSTS = 4, /* for each site */
  PERIODS = 5      /* from one switch to the next there are 1, 2, 4, 8 or 16 accesses, on average */
};

/* Orders threads by the calls that they are in, then by their site. */
static int compare_positions(const Thread *a, const Thread *b) {
  uint32_t depth_a = smaller(a->abi.depth, CUEMU_MAX_CALL_DEPTH);
  uint32_t depth_b = smaller(b->abi.depth, CUEMU_MAX_CALL_DEPTH);
  for (uint32_t level = 0;; level++) {
    int order = three_way(level < depth_a ? a->abi.calls[level] : a->site,
                          level < depth_b ? b->abi.calls[level] : b->site);
    if (order || level >= depth_a || level >= depth_b) return order;
  }
}

static uint32_t earliest_lanes(const Thread *lanes, const Warp *warp) {
  uint32_t group = 0;
  EACH_BIT(lane, warp->in_turn | warp->gathering) {
    int order = group ? compare_positions(&lanes[lane], &lanes[__builtin_ctz(group)]) : -1;
    if (order <= 0) group = (order < 0 ? 0 : group) | 1U << lane;
  }
  return group;
}

/* Whether these lanes stand at the end of a loop in which they may wait for the rest for ever. A
 * spin that keeps changing memory cannot be told from work, so it is overtaken now and then. */
static bool should_be_overtaken(Block *block, Warp *warp, uint32_t group) {
  const CuemuSite *site = block_site(block, lanes_of(block, warp)[__builtin_ctz(group)].site);
  if (site->access != ACCESS_NONE || !(site->flags & (SITE_POLL | SITE_EXIT_READS_MEMORY)))
    return false;
  bool polls = site->flags & SITE_POLL;
  if ((polls || watch_is_on()) && !(group & ~warp->spinning)) return true;
  return ++warp->waited % (polls ? POLLS_OF_A_SPIN : CUEMU_LOOP_BUDGET) == 0;
}

static bool release_earliest(Block *block, Warp *warp) {
  Thread *lanes = lanes_of(block, warp);
  uint32_t group;
  while ((group = earliest_lanes(lanes, warp)) && should_be_overtaken(block, warp, group)) {
    warp->in_turn &= ~group;
    warp->spinning &= ~group;
    warp->resting |= group;
  }
  if (!(group & ~warp->gathering)) group = divergence_split(block, warp, group);
  EACH_BIT(lane, group & warp->gathering) lanes[lane].request.value = group;
  warp->in_turn &= ~group;
  warp->gathering &= ~group;
  warp->ready |= group;
  return group != 0;
}

static Thread *take_lane(Block *block, uint32_t warp, uint32_t lane) {
  block->current_warp = warp;
  block->warps[warp].ready &= ~(1U << lane);
  return &block->threads[warp * WARP_SIZE + lane];
}

/* The first ready thread at or after that lane of that warp, going round. */
static Thread *next_from(Block *block, uint32_t at, uint32_t lane) {
  for (uint32_t tried = 0; tried < block->warp_count; tried++) {
    Warp *warp = &block->warps[at];
    if (warp->ready ||
        (!warp->held && (warp->in_turn | warp->gathering) && release_earliest(block, warp))) {
      uint32_t later = warp->ready >> lane << lane;
      return take_lane(block, at, __builtin_ctz(later ? later : warp->ready));
    }
    if (++at == block->warp_count) at = 0;
  }
  return NULL;
}

/* ---- Random schedules ----
 *
 * Two seeds in three switch uniformly. The third gives threads priorities, runs the most urgent
 * one, and demotes it at a few random points (PCT), which finds orders that need one thread far
 * ahead.
 *
 * Switching at accesses is slow, so a large launch does it at its start, and after that in a sample
 * of the intervals between barriers. In the others, only the order of the warps is random, until
 * an access takes the slow path, as one does that meets another thread's. Then threads switch for a
 * while. That grows rarer with each time at a site, so it costs little, and still reaches every
 * part of a long launch. */

static void draw_priorities(Block *block) {
  RandomOrder *random = &block->random;
  random->has_priorities = true;
  for (uint32_t i = 0; i < block->thread_count; i++) {
    uint32_t other = choose(CHOICE_PRIORITY, i + 1, &random->stream);
    random->priority[i] = random->priority[other];
    random->priority[other] = i;
  }
}

void schedule_begin(Block *block) {
  block->first_time = 0;
  if (emu_options.schedule != SCHEDULE_RANDOM) return;
  RandomOrder *random = &block->random;
  random->stream = mix_bits(block->grid->seed + block->rank);
  random->by_priority = emu_options.seed % 3 == 0;
  random->has_priorities = false;
  random->cursor = 0;
  /* Every block starts this stream alike, so that a whole launch has one period. */
  random->period = 1U << choose(CHOICE_PERIOD, PERIODS, &(ChoiceStream){block->grid->seed});
  if (random->by_priority) random->period *= larger(2, block->thread_count / 8);
  if (block->blocks_begun == 1) {
    random->allowance = INTERLEAVED_ACCESSES;
    memset(random->meetings, 0, sizeof random->meetings);
  }
  schedule_begin_epoch(block);
}

void schedule_begin_epoch(Block *block) {
  for (uint32_t at = 0; block->first_time && at < block->warp_count; at++)
    block->warps[at].timing = 0;
  block->first_time = 0;
  block->current_warp = 0;
  if (emu_options.schedule != SCHEDULE_RANDOM) return;
  RandomOrder *random = &block->random;
  bool interleaves =
      random->allowance || choose(CHOICE_INTERLEAVE, EPOCHS_PER_SAMPLE, &random->stream) == 0;
  random->beginner = NULL;
  random->steps_left = interleaves ? INTERLEAVED_ACCESSES : 0;
  block->current_warp = choose(CHOICE_WARP, block->warp_count, &random->stream);
  divergence_begin_epoch(block);
  if (interleaves && random->by_priority && !random->has_priorities) draw_priorities(block);
}

/* Priorities go round, so a thread that pauses has the lowest. */
static Thread *next_by_priority(Block *block) {
  RandomOrder *random = &block->random;
  for (uint32_t tried = 0; tried < block->thread_count; tried++) {
    uint32_t rank = random->priority[random->cursor];
    if (++random->cursor == block->thread_count) random->cursor = 0;
    if (block->warps[rank / WARP_SIZE].ready >> rank % WARP_SIZE & 1)
      return take_lane(block, rank / WARP_SIZE, rank % WARP_SIZE);
  }
  return next_from(block, 0, 0);
}

static Thread *pick(Block *block) {
  if (emu_options.schedule != SCHEDULE_RANDOM) return next_from(block, block->current_warp, 0);
  if (block->random.by_priority && block->random.steps_left) return next_by_priority(block);
  uint32_t rank = choose(CHOICE_THREAD, block->warp_count * WARP_SIZE, &block->random.stream);
  return next_from(block, rank / WARP_SIZE, block->random.steps_left ? rank % WARP_SIZE : 0);
}

static bool wake_resting(Block *block) {
  bool any = false;
  for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
    any |= (warp->resting | warp->held) != 0;
    warp->ready |= warp->held;
    *(warp->in_step ? &warp->in_turn : &warp->ready) |= warp->resting;
    warp->resting = warp->held = 0;
  }
  block->current_warp = 0;
  return any;
}

Thread *schedule_next(Block *block) {
  if (block->slice.preempted) return NULL;
  Thread *next = pick(block);
  if (next || wake_resting(block)) return next;
  if (!warps_break_stalemate(block)) deadlock_report(&block, 1);
  return pick(block);
}

/* ---- Giving way ---- */

static void pause_in(Block *block, uint32_t *mask, uint32_t site) {
  Thread *thread = current_thread();
  thread->site = site;
  *mask |= lane_bit(thread);
  divergence_note_pause(block);
  check_thread_pauses();
  thread_wait(block, thread);
}

static Warp *current_warp(Block *block) {
  handoff_end(block);
  return warp_of(block, current_thread());
}

/* Lanes that gave way before the warp got in step must not be left behind. */
static void get_in_step(Warp *warp) {
  if (warp->in_step) return;
  warp->in_step = true;
  warp->in_turn |= warp->resting;
  warp->resting = warp->spinning = warp->waited = 0;
}

static bool keeps_in_step(const Warp *warp) {
  return emu_options.schedule == SCHEDULE_LOCKSTEP ||
         (emu_options.schedule == SCHEDULE_WARP && warp->in_step);
}

static void take_turn(Block *block, uint32_t site) {
  Warp *warp = current_warp(block);
  get_in_step(warp);
  cuemu_now.budget = -1;
  if (warp->ready | warp->in_turn | warp->gathering) pause_in(block, &warp->in_turn, site);
}

static void rest(Block *block, uint32_t site) {
  pause_in(block, &current_warp(block)->resting, site);
}

static void maybe_preempt(Block *block, uint32_t site) {
  RandomOrder *random = &block->random;
  divergence_note_access(block, site);
  random->allowance -= random->allowance > 0;
  if (random->steps_left && --random->steps_left == 0) block_choose_paths(block);
  if (choose(CHOICE_PREEMPT_THREAD, random->period, &random->stream) != 0) return;
  uint32_t odds = random->by_priority ? 2 : SWITCHES_PER_BLOCK;
  block->slice.preempted = choose(CHOICE_PREEMPT_BLOCK, odds, &random->stream) == 0;
  pause_in(block, &current_warp(block)->ready, site);
}

static void maybe_begin_burst(Block *block, uint32_t site) {
  RandomOrder *random = &block->random;
  uint32_t *meetings = &random->meetings[site % COUNT_OF(random->meetings)];
  if (choose(CHOICE_INTERLEAVE, 1 + (*meetings)++ / SURE_BURSTS, &random->stream) != 0) return;
  handoff_end(block);
  random->steps_left = BURST_ACCESSES;
  random->beginner = current_thread();
  if (random->by_priority && !random->has_priorities) draw_priorities(block);
  block_choose_paths(block);
}

/* The others may be too far behind to get here within a burst. So at its next access, the thread
 * that began one may wait until they have all had their turn. */
static void maybe_fall_behind(Block *block, uint32_t site) {
  block->random.beginner = NULL;
  if (choose(CHOICE_PREEMPT_THREAD, 2, &block->random.stream) == 0) rest(block, site);
}

void schedule_before_access(Block *block, uint32_t site, bool is_volatile) {
  Schedule schedule = emu_options.schedule;
  if (schedule == SCHEDULE_RANDOM && block->random.beginner == current_thread())
    maybe_fall_behind(block, site);
  else if (schedule == SCHEDULE_RANDOM && !block->random.steps_left && block->grid->checked)
    maybe_begin_burst(block, site);
  if (schedule == SCHEDULE_RANDOM && (block->random.steps_left || is_volatile))
    maybe_preempt(block, site);
  else if (schedule == SCHEDULE_LOCKSTEP || (schedule == SCHEDULE_WARP && is_volatile))
    take_turn(block, site);
}

static void spin(Block *block, uint32_t site) {
  block->slice.spun = true;
  rest(block, site);
}

void schedule_hold(Block *block, uint32_t site) {
  cuemu_made_progress(); /* those that wait for this thread are in no deadlock */
  spin(block, site);
}

static bool looks_like_spin(const void *address, uint32_t site) {
  Thread *thread = current_thread();
  thread->repeats = thread->polled == address ? smaller(thread->repeats + 1, REPEATS_OF_A_SPIN) : 0;
  thread->polled = address;
  uint32_t most =
      emu_options.schedule == SCHEDULE_RANDOM ? RANDOM_POLLS_OF_A_SPIN : POLLS_OF_A_SPIN;
  if (thread->repeats < REPEATS_OF_A_SPIN && ++thread->polls < most) return false;
  thread->polls = 0;
  thread->polled_site = site;
  return true;
}

/* Lanes in step give way at the end of the loop instead, where they can do so together. */
void schedule_after_poll(Block *block, const void *address, uint32_t site) {
  if (!looks_like_spin(address, site)) return;
  Warp *warp = current_warp(block);
  if (!keeps_in_step(warp) || !block->grid->launch.kernel->polls_in_loops) {
    spin(block, site);
    return;
  }
  block->slice.spun = true;
  warp->spinning |= lane_bit(current_thread());
}

void schedule_after_signal(Block *block) {
  Thread *thread = current_thread();
  thread->polls = thread->repeats = thread->polled_site = 0;
  warp_of(block, thread)->spinning &= ~lane_bit(thread);
  block->slice.advanced = true;
}

static void hold_warp(Block *block, Warp *warp, uint32_t site) {
  warp->held = warp->ready;
  warp->ready = 0;
  pause_in(block, &warp->held, site);
}

/* A thread that has no budget calls cuemu_poll at every iteration, so those are counted here. The
 * turns end at irregular counts, so that they do not fall into step with the program's own loops.
 */
static bool is_turn_over(const Block *block, const Warp *warp) {
  static _Thread_local uint32_t iterations;
  if (!watch_is_on() && !warp->in_step && (block->slice.budget >= 0 || cuemu_now.step_log))
    return true;
  return mix_bits(++iterations) % (watch_is_on() ? WATCHED_ITERATIONS : ITERATIONS_PER_TURN) == 0;
}

/* A thread that polls only to log its jumps counts its turn on below 0. */
static bool polls_only_to_log(const Block *block) {
  return --cuemu_now.budget > -ITERATIONS_PER_TURN &&
         !block->warps[cuemu_now.thread->rank / WARP_SIZE].in_step;
}

__attribute__((noinline)) static void end_iteration(uint64_t state, uint32_t site, bool is_logged) {
  Block *block = current_block;
  if (block->grid->observed && !is_logged) NOTIFY(looped, site);
  if (cuemu_now.step_log && polls_only_to_log(block)) return;
  divergence_note_poll(block);
  Warp *warp = current_warp(block);
  bool watched = watch_is_on(), in_step = keeps_in_step(warp), is_over = is_turn_over(block, warp);
  if (in_step) get_in_step(warp);
  if (watched && watch_loop(state, site)) warp->spinning |= lane_bit(current_thread());
  cuemu_now.budget = -1;
  /* After a fault, a loop may be searching the poison that bad reads give, and never end. */
  if (is_over && block->grid->faulted) grid_abandon(block);
  if (is_over && !watched) watch_long_turn(block);
  if (is_over && !in_step) tasks_note_long(&block->grid->task);
  if (!in_step) {
    if (is_over) rest(block, site);
    return;
  }
  if (is_over) hold_warp(block, warp, site);
  if (warp->spinning & lane_bit(current_thread()))
    pause_in(block, &warp->in_turn, site);
  else
    take_turn(block, site);
}

void cuemu_poll(uint64_t state, uint32_t site) {
  bool is_logged = cuemu_now.step_log && step_log_jump(cuemu_now.step_log, site);
  if (!is_logged || !polls_only_to_log(current_block)) end_iteration(state, site, is_logged);
}

void cuemu_plain_volatile(const void *address, uint32_t site) {
  schedule_before_access(current_block, site, true);
  if (address)
    schedule_after_poll(current_block, address, site);
  else
    schedule_after_signal(current_block);
}

void cuemu_plain_polled(const void *address, uint32_t site) {
  schedule_after_poll(current_block, address, site);
}

unsigned __cuemu_activemask(int always_meets) {
  Block *block = current_block;
  Warp *warp = current_warp(block);
  if (emu_options.schedule != SCHEDULE_RANDOM) get_in_step(warp);
  divergence_note_gathering(block, always_meets);
  pause_in(block, &warp->gathering, cuemu_now.site);
  return current_thread()->request.value;
}

void __cuemu_sleep(unsigned nanoseconds) {
  (void)nanoseconds;
  spin(current_block, cuemu_now.site);
}

unsigned long long __cuemu_nanoseconds(void) {
  cuemu_made_progress(); /* a loop that reads the clock can end by itself */
  Block *block = current_block;
  Warp *warp = warp_of(block, current_thread());
  uint32_t lane = lane_bit(current_thread());
  if (warp->timing & lane) return os_nanoseconds();
  NOTIFY(read_clock, block);
  /* On a GPU the threads of a block wait out a delay together, so they all start it at one time. */
  warp->timing |= lane;
  if (!block->first_time) block->first_time = os_nanoseconds();
  return block->first_time;
}
