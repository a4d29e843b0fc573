#include "emu/execute/fibers/divergence.h"
#include "emu/check/faults/partial_mask.h"
#include "emu/execute/fibers/deadlock.h"
#include <string.h>

static LanePath *own_path(Block *block) { return &block->paths.lanes[cuemu_now.thread->rank]; }

void divergence_begin_epoch(Block *block) {
  block->paths.are_known = block->random.steps_left && block->grid->checked;
  block->paths.has_split = false;
  if (block->paths.are_known) memset(block->paths.lanes, 0, block->thread_count * sizeof(LanePath));
}

/* The hash is a sum, so it does not matter how pauses cut a loop's iterations up. */
void divergence_note_access(Block *block, uint32_t site) {
  if (block->paths.are_known) own_path(block)->hash += mix_bits(site);
}

void divergence_note_pause(Block *block) {
  if (watch_is_on()) block->paths.are_known = false;
  if (block->paths.are_known) own_path(block)->hash += block->slice.budget - cuemu_now.budget;
}

/* Once a budget has run out, the count depends on where the thread was preempted. */
void divergence_note_poll(Block *block) {
  if (block->slice.budget >= 0 || watch_is_on()) block->paths.are_known = false;
  if (block->paths.are_known) own_path(block)->hash++;
}

void divergence_note_gathering(Block *block, bool always_meets) {
  if (!block->paths.are_known) return;
  own_path(block)->always_meets = always_meets;
  own_path(block)->apart = 0;
  own_path(block)->gathered_at = cuemu_now.site;
}

static uint32_t lanes_on_path(const LanePath *paths, uint32_t group, uint64_t hash) {
  uint32_t found = 0;
  EACH_BIT(lane, group) found |= (uint32_t)(paths[lane].hash == hash) << lane;
  return found;
}

static uint32_t choose_lanes(Block *block, const LanePath *paths, uint32_t group) {
  uint32_t parts[WARP_SIZE], count = 0;
  for (uint32_t rest = group; rest; rest &= ~parts[count++])
    parts[count] = lanes_on_path(paths, rest, paths[__builtin_ctz(rest)].hash);
  ChoiceStream *stream = &block->random.stream;
  if (count == 1 || choose(CHOICE_LANES_MEET, 2, stream) == 0) return group;
  return parts[choose(CHOICE_LANES_FIRST, count, stream)];
}

uint32_t divergence_split(Block *block, const Warp *warp, uint32_t group) {
  if (!block->paths.are_known || !group) return group;
  LanePath *paths = &block->paths.lanes[(warp - block->warps) * WARP_SIZE];
  uint32_t first =
      paths[__builtin_ctz(group)].always_meets ? group : choose_lanes(block, paths, group);
  block->paths.has_split |= first != group;
  EACH_BIT(lane, group) paths[lane].apart |= first >> lane & 1 ? group & ~first : first;
  EACH_BIT(lane, first) paths[lane].hash = paths[__builtin_ctz(first)].hash;
  return first;
}

/* A butterfly passes values on through other lanes, so a hole in its mask loses some even if the
 * program ignores what comes from the hole. Other shuffles are wrong only if the result is used. */
static bool is_butterfly_step(const WarpRequest *request) {
  return request->op == CUEMU_SHFL_XOR && request->operand % WARP_SIZE > 1;
}

Taint divergence_check_shuffle(Block *block, const Thread *thread, uint32_t source) {
  const LanePath *path = &block->paths.lanes[thread->abi.rank];
  bool stayed_apart =
      block->paths.has_split && path->apart >> source & 1 && !(path->apart & thread->request.mask);
  if (!stayed_apart || !is_butterfly_step(&thread->request))
    return check_absent_lane(&thread->abi, thread->site, source, stayed_apart);
  Finding *finding = finding_open(KIND_WARP_MASK, SEVERITY_ERROR,
                                  place_in_block(block, thread, thread->site, "warp"), NULL, NULL);
  if (!finding) return TAINT_POISONED;
  describe_partial_mask(finding, source);
  finding_add_note(finding, place_in_block(block, thread, path->gathered_at, "warp"),
                   "the lanes came here on different paths");
  finding_close(finding);
  return TAINT_POISONED;
}

void divergence_check_combination(Block *block, const Thread *thread) {
  const LanePath *path = &block->paths.lanes[thread->abi.rank];
  if (!block->paths.has_split || !path->apart || path->apart & thread->request.mask ||
      !(block_site(block, thread->site)->flags & SITE_FOR_WHOLE_WARP))
    return;
  Finding *finding = finding_open(KIND_WARP_MASK, SEVERITY_ERROR,
                                  place_in_block(block, thread, thread->site, "warp"), NULL, NULL);
  if (!finding) return;
  describe_partial_result(finding, thread->request.op >= CUEMU_REDUCE_ADD ? "reduction" : "vote",
                          thread->request.mask);
  finding_add_note(finding, place_in_block(block, thread, path->gathered_at, "warp"),
                   "the lanes came here on different paths");
  finding_close(finding);
}
