/* The loops around the fast engine's code, and what that code asks of them. All of it is inlined,
 * so a Run lives in registers. */
#include "abi/vectors.h"
#include "emu/inline/hooks.h"
#include "emu/memory/atomic_op.h"

typedef struct {
  uint32_t arrived, votes;
} Tally;

typedef struct {
  CuemuFastBlock block;
  uint32_t frame_bytes;
  uint32_t waiting;
  Tally now, last;
  int32_t rounds_left;
} Run;

/* A group whose loops run this many rounds without a barrier may never end. With checks, its block
 * is given up, since only fibers can tell a deadlock from a long computation. */
enum { MOST_ROUNDS = 1 << 22 };
/* A block is long once its groups have run this many rounds together. */
enum { LONG_BLOCK_ROUNDS = 1 << 20 };

typedef void Step(Run *run, const CuemuGroup *group, const char *frame);

HOOK void hook_fast_block(const CuemuFastBlock *block, Step *step, uint32_t frame_bytes,
                          bool is_checked) {
  Run run = {.block = *block, .frame_bytes = frame_bytes};
  const CuemuGroup *groups = block->groups;
  CuemuGroup *spare_list = block->lists[1];
  char *frames = block->frames[1];
  int64_t rounds_until_long = LONG_BLOCK_ROUNDS;
  for (uint32_t count = block->group_count; count; count = run.waiting) {
    run.waiting = 0;
    run.last = run.now;
    run.now = (Tally){0};
    for (size_t i = 0; i < count; i++) {
      run.rounds_left = MOST_ROUNDS;
      step(&run, &groups[i], frames + i * frame_bytes);
      if (is_checked && RARELY((rounds_until_long -= MOST_ROUNDS - run.rounds_left) < 0)) {
        cuemu_fast_is_long();
        rounds_until_long = INT64_MAX;
      }
    }
    if (is_checked && run.waiting)
      cuemu_fast_meet(run.block.lists[0], run.waiting, run.now.arrived);
    CuemuGroup *filled_list = run.block.lists[0];
    char *filled_frames = run.block.frames[0];
    run.block.lists[0] = spare_list;
    run.block.frames[0] = frames;
    groups = spare_list = filled_list;
    frames = filled_frames;
  }
}

/* Returns the frame to fill. */
HOOK char *hook_fast_wait(Run *run, const CuemuGroup *group, uint32_t barrier, uint32_t lanes,
                          uint32_t ayes) {
  size_t at = run->waiting++;
  CuemuGroup *next = &run->block.lists[0][at];
  next->lanes = lanes;
  next->barrier = barrier;
  next->place = group->place;
  run->now.arrived += __builtin_popcount(lanes);
  run->now.votes += __builtin_popcount(ayes & lanes);
  return run->block.frames[0] + at * run->frame_bytes;
}

HOOK uint32_t hook_fast_votes(const Run *run, uint32_t kind) {
  if (kind == CUEMU_BARRIER_COUNT) return run->last.votes;
  return kind == CUEMU_BARRIER_AND ? run->last.votes == run->last.arrived : run->last.votes != 0;
}

HOOK bool hook_fast_is_endless(Run *run) { return --run->rounds_left < 0; }

HOOK const char *hook_fast_input(const Run *run, uint32_t view) {
  return run->block.shortcuts->inputs[view].base;
}

HOOK uint64_t hook_fast_input_size(const Run *run, uint32_t view) {
  return run->block.shortcuts->inputs[view].size;
}

HOOK bool hook_fast_is_filled(const Run *run, const char *array) {
  const CuemuShortcuts *shortcuts = run->block.shortcuts;
  return shortcuts->filled_by[(uint64_t)(array - run->block.shared) / SHARED_GAP] ==
         shortcuts->block;
}

HOOK uint32_t hook_fast_lanes(const CuemuGroup *group) { return group->lanes; }
HOOK uint32_t hook_fast_barrier(const CuemuGroup *group) { return group->barrier; }
HOOK const void *hook_fast_parameters(const Run *run) { return run->block.parameters; }
HOOK char *hook_fast_shared(const Run *run) { return run->block.shared; }

HOOK char *hook_fast_locals(const Run *run, const CuemuGroup *group, uint64_t stride) {
  return run->block.locals + group->place.number * stride;
}

HOOK uint32_t hook_fast_register(const Run *run, const CuemuGroup *group, uint32_t which) {
  uint32_t row = group->place.z * run->block.registers[CUEMU_BLOCK_DIM + 1] + group->place.y;
  switch (which) {
  case CUEMU_THREAD_IDX: return group->place.x;
  case CUEMU_THREAD_IDX + 1: return group->place.y;
  case CUEMU_THREAD_IDX + 2: return group->place.z;
  case CUEMU_THREAD_RANK: return row * run->block.row_length + group->place.x;
  default: return run->block.registers[which];
  }
}

HOOK const uint32_t *hook_fast_indices(const Run *run, const CuemuGroup *group, uint32_t axis) {
  return run->block.indices[axis] + group->place.x;
}

static inline HOOK bool adds_words(uint32_t how) {
  return CUEMU_ATOMIC_OP(how) == CUEMU_ATOMIC_ADD && CUEMU_ATOMIC_BYTES(how) >= 4;
}

/* `is_own`: no other worker can reach the address. */
HOOK uint64_t hook_fast_atomic(char *address, uint64_t value, uint64_t expected, uint32_t how,
                               bool is_own) {
  bool changed, is_wide = CUEMU_ATOMIC_BYTES(how) == 8;
  if (is_own && CUEMU_ATOMIC_BYTES(how) == 4) {
    uint32_t old = *(uint32_t *)address;
    *(uint32_t *)address = (uint32_t)atomic_combine(how, old, value, expected);
    return old;
  }
  if (is_own || !adds_words(how))
    return atomic_apply(address, value, expected, how, is_own, &changed);
  return is_wide ? __atomic_fetch_add((uint64_t *)address, value, __ATOMIC_SEQ_CST)
                 : __atomic_fetch_add((uint32_t *)address, value, __ATOMIC_SEQ_CST);
}

HOOK void hook_fast_add_to_sums(const Run *run, char *address, uint64_t value, uint32_t how) {
  const CuemuPendingSums *sums = &run->block.sums;
  uint64_t offset = (uintptr_t)address - (uintptr_t)sums->counters;
  if (USUALLY(offset < sums->size))
    hook_fast_atomic(sums->pending + offset, value, 0, how, true);
  else
    hook_fast_atomic(address, value, 0, how, false);
}

/* Returns what the location holds after the lanes have updated it in turn. */
static inline HOOK uint64_t apply_in_turn(uint64_t held, const uint64_t *values,
                                          const uint64_t *expected, uint32_t how, uint32_t lanes,
                                          uint64_t *results) {
  for (; lanes; lanes &= lanes - 1) {
    int lane = __builtin_ctz(lanes);
    results[lane] = held;
    held = atomic_combine(how, held, values[lane], expected[lane]);
  }
  return held;
}

/* The lanes update one location with one locked instruction for them all. */
HOOK void hook_fast_atomic_together(char *address, const uint64_t *values, const uint64_t *expected,
                                    uint32_t how, uint32_t lanes, uint64_t *results, bool is_own) {
  uint32_t bytes = CUEMU_ATOMIC_BYTES(how);
  uint64_t seen =
      hook_fast_atomic(address, 0, 0, CUEMU_ATOMIC_HOW(CUEMU_ATOMIC_LOAD, bytes, 0), is_own);
  uint64_t before;
  do {
    uint64_t after = apply_in_turn(before = seen, values, expected, how, lanes, results);
    seen = hook_fast_atomic(address, after, before, CUEMU_ATOMIC_HOW(CUEMU_ATOMIC_CAS, bytes, 0),
                            is_own);
  } while (seen != before);
}
