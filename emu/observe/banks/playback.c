#include "emu/observe/banks/playback.h"
#include "base/util.h"
#include "emu/execute/fibers/handoff.h"

enum { MOST_PENDING_STEPS = 1 << 24 };

int compare_steps(const RequestLog *log, StepKey a, StepKey b) {
  if (a.path == b.path) return three_way(a.site, b.site);
  const Path *one = &log->paths[a.path], *other = &log->paths[b.path];
  for (uint32_t level = 0;; level++) {
    int order = three_way(level < one->depth ? one->calls[level] : a.site,
                          level < other->depth ? other->calls[level] : b.site);
    if (order || level >= one->depth || level >= other->depth) return order;
  }
}

static StepLane *lanes_in(RequestLog *log, uint32_t warp) {
  return &log->steps.lanes[(size_t)warp * WARP_SIZE];
}

/* One instruction may reach shared memory in some lanes and global memory in others. */
static uint32_t earliest_lanes(const RequestLog *log, const StepLane *lanes, uint32_t candidates) {
  uint32_t group = 0;
  StepKey best = lanes[__builtin_ctz(candidates)].first->key;
  EACH_BIT(lane, candidates) {
    StepKey key = lanes[lane].first->key;
    int order = key.bits == best.bits ? 0 : compare_steps(log, key, best);
    if (key.bits != best.bits && !order) order = three_way(key.kind, best.kind);
    if (key.bits != best.bits && !order) order = three_way(best.width, key.width);
    if (order < 0) best = key;
    if (order <= 0) group = (order < 0 ? 0 : group) | 1U << lane;
  }
  return group;
}

/* Of the step that lies `ahead` of the next one in each lane of the group. */
static void make_request(RequestLog *log, uint32_t warp, uint32_t group, size_t ahead) {
  const StepLane *lanes = lanes_in(log, warp);
  StepKey key = lanes[__builtin_ctz(group)].first[ahead].key;
  if (key.kind == STEP_OUTCOME) {
    log->outcomes(log->combiners[warp].context, key.site, warp, group);
    return;
  }
  const Path *path = &log->paths[key.path];
  const CuemuSite *site = block_site(log->block, key.site);
  WarpAccess *request = combiner_room(&log->combiners[warp]);
  request->site = user_site(log->block, key.site, path->calls, path->depth);
  request->instruction = key.site;
  request->variable = site->variable;
  request->warp = warp;
  request->lanes = group;
  request->width = request->written_width = key.width;
  request->is_shared = key.kind == STEP_SHARED;
  request->is_store = key.is_store;
  request->is_repeat = false;
  if (group == UINT32_MAX) {
#pragma GCC unroll 32
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
      request->addresses[lane] = lanes[lane].first[ahead].address;
  } else {
    EACH_BIT(lane, group) request->addresses[lane] = lanes[lane].first[ahead].address;
  }
  EACH_BIT(lane, log->has_tags ? group : 0) {
    const LaneMemory *memory = &log->memory[warp * WARP_SIZE + lane];
    request->tags[lane] = memory->tags[lanes[lane].first + ahead - memory->steps];
  }
  if (log->instruction_sink) log->instruction_sink(log->combiners[warp].context, request);
  if (site->access < ACCESS_ATOMIC_READ && !(log->serialised && reads_constant(log, site)))
    combiner_add(&log->combiners[warp], site, key.path);
  else if (log->serialised)
    log->serialised(log->combiners[warp].context, request);
}

static void play_earliest(RequestLog *log, uint32_t warp, uint32_t group) {
  StepLane *lanes = lanes_in(log, warp);
  StepKey key = lanes[__builtin_ctz(group)].first->key;
  if (key.kind != STEP_LOOP) {
    make_request(log, warp, group, 0);
    EACH_BIT(lane, group) lanes[lane].first++;
    return;
  }
  uint64_t jumps = UINT64_MAX;
  combiner_jump(&log->combiners[warp], key.site);
  EACH_BIT(lane, group) jumps = smaller(jumps, lanes[lane].first->address);
  EACH_BIT(lane, group) {
    if (!(lanes[lane].first->address -= jumps)) lanes[lane].first++;
  }
}

/* Whether that step is the same in every lane of a whole warp, apart from an access's address. */
static bool is_uniform(const StepLane *lanes, size_t ahead) {
  const Step *model = &lanes[0].first[ahead];
  uint64_t differences = 0;
#pragma GCC unroll 32
  for (uint32_t lane = 1; lane < WARP_SIZE; lane++)
    differences |= lanes[lane].first[ahead].key.bits ^ model->key.bits;
  if (model->key.kind != STEP_LOOP) return !differences;
#pragma GCC unroll 32
  for (uint32_t lane = 1; lane < WARP_SIZE; lane++)
    differences |= lanes[lane].first[ahead].address ^ model->address;
  return !differences;
}

/* Plays steps for as long as the whole warp stays together. False if there is none. */
static bool play_uniform(RequestLog *log, uint32_t warp) {
  StepLane *lanes = lanes_in(log, warp);
  size_t known = SIZE_MAX, played = 0;
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
    known = smaller(known, lanes[lane].end - lanes[lane].first);
  for (; played < known && is_uniform(lanes, played); played++) {
    StepKey key = lanes[0].first[played].key;
    if (key.kind == STEP_LOOP)
      combiner_jump(&log->combiners[warp], key.site);
    else
      make_request(log, warp, UINT32_MAX, played);
  }
  for (uint32_t lane = 0; played && lane < WARP_SIZE; lane++) lanes[lane].first += played;
  return played;
}

/* Goes on while each of the `running` lanes has told where it goes next. */
static void drain(RequestLog *log, uint32_t warp, uint32_t running) {
  const StepLane *lanes = lanes_in(log, warp);
  for (;;) {
    uint32_t known = 0;
#pragma GCC unroll 32
    for (uint32_t lane = WARP_SIZE; lane-- > 0;)
      known = 2 * known + (lanes[lane].first < lanes[lane].end);
    if (!known || running & ~known) return;
    if (known != UINT32_MAX || !play_uniform(log, warp))
      play_earliest(log, warp, earliest_lanes(log, lanes, known));
  }
}

void play_all(RequestLog *log, uint32_t warp) { drain(log, warp, 0); }

void play_what_is_certain(RequestLog *log, uint32_t at) {
  const Warp *warp = &log->block->warps[at];
  const StepLane *lanes = lanes_in(log, at);
  size_t pending = 0;
  handoff_catch_up(log->block);
  drain(log, at, warp->live & ~warp->at_barrier);
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++) pending += lanes[lane].end - lanes[lane].first;
  if (pending < MOST_PENDING_STEPS) return;
  log->overflowed = true;
  drain(log, at, 0);
}
