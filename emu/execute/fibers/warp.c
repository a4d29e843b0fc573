/* Operations that the lanes of a mask carry out together. Each lane leaves a request and waits; the
 * last to arrive computes everyone's result. */
#include "base/util.h"
#include "emu/check/check.h"
#include "emu/execute/fibers/divergence.h"
#include "emu/execute/fibers/handoff.h"
#include "emu/report/finding.h"
#include "emu/report/wording.h"

static bool is_shuffle(uint32_t op) { return op >= CUEMU_SHFL_IDX && op <= CUEMU_SHFL_XOR; }

static inline uint32_t source_lane(uint32_t op, const WarpRequest *request, uint32_t lane) {
  uint32_t width = request->width - 1 < WARP_SIZE ? request->width : WARP_SIZE;
  uint32_t within = (width - 1) & 31, first = lane & ~within, last = first | within;
  uint32_t operand = request->operand % WARP_SIZE;
  switch (op) {
  case CUEMU_SHFL_IDX: return first | (operand & within);
  case CUEMU_SHFL_UP: return lane >= first + operand ? lane - operand : lane;
  case CUEMU_SHFL_DOWN: return lane + operand <= last ? lane + operand : lane;
  default: return (lane ^ operand) <= last ? lane ^ operand : lane;
  }
}

static void shuffle(Block *block, Thread *lanes, uint32_t group) {
  uint64_t values[WARP_SIZE];
  Taint taints[WARP_SIZE];
  EACH_BIT(lane, group) {
    values[lane] = lanes[lane].request.value;
    taints[lane] = lanes[lane].request.taint;
  }
  EACH_BIT(lane, group) {
    WarpRequest *request = &lanes[lane].request;
    uint32_t source = source_lane(request->op, request, lane);
    bool present = group >> source & 1;
    request->value = present ? values[source] : 0;
    if (present)
      request->taint = taints[source];
    else if (block->grid->checked)
      request->taint = divergence_check_shuffle(block, &lanes[lane], source);
  }
}

/* If all lanes ask for the same shuffle, with any operands, carries it out. */
__attribute__((always_inline)) static inline bool shuffle_whole_warp_as(uint32_t op,
                                                                        Thread *lanes) {
  uint64_t values[WARP_SIZE], differences = 0;
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
    const WarpRequest *request = &lanes[lane].request;
    differences |=
        (request->op ^ op) | ~request->mask | (request->width ^ WARP_SIZE) | request->taint;
    values[lane] = request->value;
  }
  for (uint32_t lane = 0; !differences && lane < WARP_SIZE; lane++) {
    WarpRequest whole = {.operand = lanes[lane].request.operand, .width = WARP_SIZE};
    lanes[lane].request.value = values[source_lane(op, &whole, lane)];
  }
  return !differences;
}

static bool shuffle_whole_warp(uint32_t op, Thread *lanes) {
  switch (op) {
  case CUEMU_SHFL_IDX: return shuffle_whole_warp_as(CUEMU_SHFL_IDX, lanes);
  case CUEMU_SHFL_UP: return shuffle_whole_warp_as(CUEMU_SHFL_UP, lanes);
  case CUEMU_SHFL_DOWN: return shuffle_whole_warp_as(CUEMU_SHFL_DOWN, lanes);
  case CUEMU_SHFL_XOR: return shuffle_whole_warp_as(CUEMU_SHFL_XOR, lanes);
  default: return false;
  }
}

static uint32_t reduce_step(uint32_t op, uint32_t a, uint32_t b) {
  switch (op) {
  case CUEMU_REDUCE_ADD: return a + b;
  case CUEMU_REDUCE_MIN: return (int32_t)a < (int32_t)b ? a : b;
  case CUEMU_REDUCE_MAX: return (int32_t)a > (int32_t)b ? a : b;
  case CUEMU_REDUCE_UMIN: return a < b ? a : b;
  case CUEMU_REDUCE_UMAX: return a > b ? a : b;
  case CUEMU_REDUCE_AND: return a & b;
  case CUEMU_REDUCE_OR: return a | b;
  default: return a ^ b;
  }
}

static uint32_t lanes_holding(const Thread *lanes, uint32_t group, uint64_t value) {
  uint32_t found = 0;
  EACH_BIT(lane, group) found |= (uint32_t)(lanes[lane].request.value == value) << lane;
  return found;
}

/* For the operations that give every lane the same result. */
static uint32_t combined(const Thread *lanes, uint32_t group) {
  const WarpRequest *first = &lanes[__builtin_ctz(group)].request;
  uint32_t ayes = group & ~lanes_holding(lanes, group, 0), result = first->value;
  switch (first->op) {
  case CUEMU_VOTE_BALLOT: return ayes;
  case CUEMU_VOTE_ANY: return ayes != 0;
  case CUEMU_VOTE_ALL: return ayes == group;
  case CUEMU_VOTE_UNI: return ayes == 0 || ayes == group;
  case CUEMU_MATCH_ALL: return lanes_holding(lanes, group, first->value) == group ? group : 0;
  default:
    EACH_BIT(lane, group & (group - 1))
    result = reduce_step(first->op, result, lanes[lane].request.value);
    return result;
  }
}

static void give(Thread *lanes, uint32_t group, uint64_t result) {
  EACH_BIT(lane, group) lanes[lane].request.value = result;
}

static void complete(Block *block, Warp *warp, uint32_t group) {
  Thread *lanes = lanes_of(block, warp);
  uint32_t op = lanes[__builtin_ctz(group)].request.op;
  if (op == CUEMU_WARP_SYNC) {
    if (block->grid->checked)
      check_warp_barrier(warp - block->warps, group, lanes[__builtin_ctz(group)].site);
  } else if (is_shuffle(op)) {
    shuffle(block, lanes, group);
  } else if (op == CUEMU_MATCH_ANY) {
    for (uint32_t rest = group, peers; rest; rest &= ~peers) {
      peers = lanes_holding(lanes, rest, lanes[__builtin_ctz(rest)].request.value);
      give(lanes, peers, peers);
    }
  } else {
    divergence_check_combination(block, &lanes[__builtin_ctz(group)]);
    give(lanes, group, combined(lanes, group));
  }
  /* A reduction is tainted if any lane's value is. After a vote each lane keeps its own taint,
   * since the program may never look at the other lanes' bits. */
  if (op >= CUEMU_REDUCE_ADD) {
    Taint any = 0;
    EACH_BIT(lane, group) any = larger(any, lanes[lane].request.taint);
    EACH_BIT(lane, group) lanes[lane].request.taint = any & ~(Taint)TAINT_COPIED;
  }
  warp->in_operation &= ~group;
  warp->ready |= group;
}

/* The waiting lanes that ask for the same operation as `request`, among the same live lanes. */
static uint32_t partners(Block *block, const Warp *warp, const WarpRequest *request) {
  const Thread *lanes = lanes_of(block, warp);
  uint32_t found = 0;
  EACH_BIT(lane, request->mask & warp->in_operation) {
    const WarpRequest *other = &lanes[lane].request;
    found |= (uint32_t)(other->op == request->op && !((other->mask ^ request->mask) & warp->live))
             << lane;
  }
  return found;
}

static void complete_if_all_here(Block *block, Warp *warp, const WarpRequest *request) {
  uint32_t needed = request->mask & warp->live;
  if (needed & ~warp->in_operation) return;
  if (needed == UINT32_MAX && shuffle_whole_warp(request->op, lanes_of(block, warp))) {
    warp->in_operation = 0;
    warp->ready = UINT32_MAX;
  } else if (partners(block, warp, request) == needed) {
    complete(block, warp, needed);
  }
}

void warp_after_exit(Block *block, Warp *warp) {
  EACH_BIT(lane, warp->in_operation) {
    if (warp->in_operation >> lane & 1)
      complete_if_all_here(block, warp, &lanes_of(block, warp)[lane].request);
  }
}

static Phrase lanes_phrase(uint32_t mask) { return numbers_phrase("lane", &mask, WARP_SIZE); }

static void explain_missing_from_mask(Finding *finding, uint32_t mask, uint32_t lane) {
  finding_explain(finding, CAUSE_WRONG_MASK,
                  "the mask 0x%08x names %s of the warp, and lane %u makes the call with it too",
                  mask, lanes_phrase(mask).text, lane);
  uint32_t width = __builtin_popcount(mask);
  if (width > 1 && !(mask & (mask + 1)) && WARP_SIZE % width == 0)
    finding_advise(
        finding,
        "if the lanes work in groups of %u, pass each group its own mask, 0x%xu << (lane "
        "/ %u * %u), where lane is the thread's number %% 32; if only %s should take "
        "part, keep the others from making the call",
        width, mask, width, width, lanes_phrase(mask).text);
  else
    finding->help =
        "pass the mask of all the lanes that make the call: 0xffffffff for a whole warp, "
        "or what __ballot_sync gives for the condition before the branch";
  finding->mistake = (Mistake){finding->kernel, (uintptr_t)mask << 32 | CAUSE_WRONG_MASK};
}

static void report_missing_from_mask(Block *block, const Thread *thread) {
  Finding *finding = finding_open(KIND_WARP_MASK, SEVERITY_ERROR,
                                  place_in_block(block, thread, thread->site, "warp"), NULL, NULL);
  if (!finding) return;
  finding->message = emu_format("a lane is missing from the mask that it passes");
  finding->places[0].label = emu_format("lane %u, %s, passes 0x%08x", thread->abi.rank % WARP_SIZE,
                                        place_who(&finding->places[0]).text, thread->request.mask);
  explain_missing_from_mask(finding, thread->request.mask, thread->abi.rank % WARP_SIZE);
  finding_close(finding);
}

static void report_never_arrives(Block *block, const Thread *thread, const Thread *absent,
                                 uint32_t missing) {
  Finding *finding = finding_open(
      KIND_WARP_MASK, SEVERITY_ERROR, place_in_block(block, thread, thread->site, "warp"),
      (Place[]){place_in_block(block, absent, absent->site, "wait")}, NULL);
  if (!finding) return;
  Place *here = &finding->places[0], *there = &finding->places[1];
  finding->message = emu_format("lanes in the mask never arrive");
  here->label = emu_format("%s passes 0x%08x, and waits for lanes 0x%08x", place_who(here).text,
                           thread->request.mask, missing);
  there->note = emu_format("lane %u waits here instead", absent->abi.rank % WARP_SIZE);
  if (warp_of(block, absent)->in_operation & lane_bit(absent))
    there->label = emu_format("%s passes 0x%08x", place_who(there).text, absent->request.mask);
  finding_explain(finding, CAUSE_WRONG_MASK,
                  "the mask 0x%08x names %s, but the call%s is not made with it by %s",
                  thread->request.mask, lanes_phrase(thread->request.mask).text,
                  at_line(place_site(here), here).text, lanes_phrase(missing).text);
  finding->mistake =
      (Mistake){finding->kernel, (uintptr_t)thread->request.mask << 32 | CAUSE_WRONG_MASK};
  finding->help = "every lane in the mask must make the same call with the same mask; move the "
                  "call out of the branch, or get the mask from __ballot_sync before it";
  finding_close(finding);
}

bool warps_break_stalemate(Block *block) {
  for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
    if (!warp->in_operation) continue;
    Thread *lanes = lanes_of(block, warp), *first = &lanes[__builtin_ctz(warp->in_operation)];
    uint32_t group = partners(block, warp, &first->request),
             missing = first->request.mask & warp->live & ~group;
    if (missing) report_never_arrives(block, first, &lanes[__builtin_ctz(missing)], missing);
    complete(block, warp, group);
    return true;
  }
  return false;
}

void cuemu_warp_request(uint32_t site) {
  Block *block = current_block;
  Thread *thread = current_thread();
  Warp *warp = warp_of(block, thread);
  thread->site = site;
  if (!(thread->request.mask & lane_bit(thread))) {
    report_missing_from_mask(block, thread);
    return;
  }
  handoff_end(block);
  divergence_note_meeting(block);
  warp->in_operation |= lane_bit(thread);
  complete_if_all_here(block, warp, &thread->request);
  check_thread_pauses();
  if (warp->in_operation & lane_bit(thread))
    thread_wait_and_hand_off(block, thread, HANDOFF_WARP);
  else
    thread_wait(block, thread);
}

unsigned long long __cuemu_warp(unsigned op, unsigned mask, unsigned long long value,
                                unsigned operand, unsigned width) {
  WarpRequest *request = &current_thread()->request;
  *request = (WarpRequest){op, mask, operand, width, cuemu_now.arguments[0], value};
  cuemu_warp_request(cuemu_now.site);
  cuemu_now.results[0] = request->taint;
  return request->value;
}
