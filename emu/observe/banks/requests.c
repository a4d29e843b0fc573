#include "emu/observe/banks/requests.h"
#include "abi/step_log.h"
#include "base/os.h"
#include "base/util.h"
#include "emu/execute/fibers/handoff.h"
#include "emu/memory/address_space.h"
#include "emu/observe/banks/combiner.h"
#include <stdlib.h>
#include <string.h>

enum { WORD = 4, WIDEST_REQUEST = 16, MOST_PENDING_STEPS = 1 << 24, BUCKETS = 256 };

/* The calls that a thread is in. Path 0 has none. */
typedef struct {
  uint32_t depth, calls[CUEMU_MAX_CALL_DEPTH];
  uint32_t next_in_bucket;
} Path;

/* The memory of a StepLane. It has MOST_PIECES more steps than the lane's limit admits. */
typedef struct {
  Step *steps;
  uint32_t *tags; /* one for each step, if the log has tags */
  uint32_t capacity;
} LaneMemory;

struct RequestLog {
  StepLog steps;
  LaneMemory memory[MAX_THREADS];
  Block *block;
  uint64_t launch; /* that the rules are for, plus 1 */
  bool has_tags, overflowed;
  Path *paths;
  uint32_t path_count, buckets[BUCKETS];
  Combiner combiners[MAX_WARPS];
};

RequestLog *request_log_new(bool has_tags) {
  RequestLog *log = address_space_reserve(sizeof *log, "counting requests");
  log->has_tags = has_tags;
  log->paths = emu_alloc(sizeof(Path));
  log->path_count = 1;
  return log;
}

void request_log_begin(RequestLog *log, Block *block, RequestSink *sink, void *context) {
  if (log->launch && (log->launch != block->launch || log->block != block))
    memset(log->steps.rules, 0, sizeof log->steps.rules);
  log->launch = block->launch;
  log->block = block;
  log->overflowed = false;
  for (uint32_t warp = 0; warp < block->warp_count; warp++) {
    log->combiners[warp].sink = sink;
    log->combiners[warp].context = context;
    log->combiners[warp].tells_repeats = log->has_tags;
  }
  if (!log->has_tags) block->step_log = &log->steps;
}

void request_log_free(RequestLog *log) {
  for (uint32_t rank = 0; rank < MAX_THREADS; rank++) {
    free(log->memory[rank].steps);
    free(log->memory[rank].tags);
  }
  for (uint32_t warp = 0; warp < MAX_WARPS; warp++) combiner_free(&log->combiners[warp]);
  free(log->paths);
  os_unreserve(log, sizeof *log);
}

static uint32_t path_of(RequestLog *log, const CuemuThread *thread) {
  uint32_t depth = smaller(thread->depth, CUEMU_MAX_CALL_DEPTH);
  if (!depth) return 0;
  uint64_t hash = 0;
  for (uint32_t level = 0; level < depth; level++) hash = mix_bits(hash + thread->calls[level]);
  uint32_t *bucket = &log->buckets[hash % BUCKETS];
  size_t bytes = depth * sizeof *thread->calls;
  for (uint32_t at = *bucket; at; at = log->paths[at].next_in_bucket)
    if (log->paths[at].depth == depth && !memcmp(log->paths[at].calls, thread->calls, bytes))
      return at;
  log->paths = emu_resize(log->paths, (log->path_count + 1) * sizeof(Path));
  log->paths[log->path_count] = (Path){.depth = depth, .next_in_bucket = *bucket};
  memcpy(log->paths[log->path_count].calls, thread->calls, bytes);
  return *bucket = log->path_count++;
}

static int compare_positions(const RequestLog *log, StepKey a, StepKey b) {
  if (a.path == b.path) return three_way(a.site, b.site);
  const Path *one = &log->paths[a.path], *other = &log->paths[b.path];
  for (uint32_t level = 0;; level++) {
    int order = three_way(level < one->depth ? one->calls[level] : a.site,
                          level < other->depth ? other->calls[level] : b.site);
    if (order || level >= one->depth || level >= other->depth) return order;
  }
}

const CuemuSite *user_site(const Block *block, uint32_t site, const uint32_t *calls,
                           uint32_t depth) {
  depth = smaller(depth, CUEMU_MAX_CALL_DEPTH);
  for (uint32_t outermost = site;; outermost = calls[--depth]) {
    for (uint32_t at = outermost; at; at = block_site(block, at)->caller)
      if (!(block_site(block, at)->flags & SITE_LIBRARY)) return block_site(block, at);
    if (!depth) return block_site(block, site);
  }
}

/* ---- Playing back ---- */

static StepLane *lanes_in(RequestLog *log, uint32_t warp) {
  return &log->steps.lanes[(size_t)warp * WARP_SIZE];
}

/* One instruction may reach shared memory in some lanes and global memory in others. */
static uint32_t earliest_lanes(const RequestLog *log, const StepLane *lanes, uint32_t candidates) {
  uint32_t group = 0;
  StepKey best = lanes[__builtin_ctz(candidates)].first->key;
  EACH_BIT(lane, candidates) {
    StepKey key = lanes[lane].first->key;
    int order = key.bits == best.bits ? 0 : compare_positions(log, key, best);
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
  const Path *path = &log->paths[key.path];
  const CuemuSite *site = block_site(log->block, key.site);
  WarpAccess *request = combiner_room(&log->combiners[warp]);
  request->site = user_site(log->block, key.site, path->calls, path->depth);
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
  combiner_add(&log->combiners[warp], site, key.path);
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

static void drain_what_is_certain(RequestLog *log, uint32_t at) {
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

void request_log_flush(RequestLog *log) {
  for (uint32_t warp = 0; warp < log->block->warp_count; warp++) {
    drain(log, warp, 0);
    combiner_flush(&log->combiners[warp]);
  }
  for (uint32_t rank = 0; rank < log->block->thread_count; rank++) {
    StepLane *lane = &log->steps.lanes[rank];
    lane->first = lane->end = log->memory[rank].steps;
    lane->ceiling = UINT32_MAX;
  }
}

bool request_log_end(RequestLog *log) {
  request_log_flush(log);
  if (!log->has_tags) log->block->step_log = NULL;
  return !log->overflowed;
}

/* ---- Logging ---- */

static void make_room(RequestLog *log, uint32_t rank) {
  StepLane *lane = &log->steps.lanes[rank];
  LaneMemory *memory = &log->memory[rank];
  if (memory->steps) drain_what_is_certain(log, rank / WARP_SIZE);
  size_t read = lane->first - memory->steps, count = lane->end - lane->first;
  if (count) memmove(memory->steps, lane->first, count * sizeof(Step));
  if (count && log->has_tags) memmove(memory->tags, memory->tags + read, count * sizeof(uint32_t));
  if (count >= memory->capacity / 2) {
    memory->capacity = 2 * count + MOST_PIECES;
    memory->steps = emu_resize(memory->steps, (memory->capacity + MOST_PIECES) * sizeof(Step));
    if (log->has_tags) memory->tags = emu_resize(memory->tags, memory->capacity * sizeof(uint32_t));
  }
  lane->first = memory->steps;
  lane->end = lane->first + count;
  lane->limit = lane->first + memory->capacity;
}

/* Iterations without an access matter only if the lane goes on to one in the same loop. Dropping
 * the others keeps the log of a long computation short. */
static void log_step(RequestLog *log, Step step, uint32_t tag) {
  uint32_t rank = cuemu_now.thread->rank;
  StepLane *lane = &log->steps.lanes[rank];
  for (; lane->first < lane->end; lane->end--) {
    const Step *last = lane->end - 1;
    int order = last->key.kind == STEP_LOOP ? compare_positions(log, last->key, step.key) : 1;
    if (order > 0) break;
    if (order == 0 && step.key.kind == STEP_LOOP) step.address += last->address;
  }
  if (lane->end >= lane->limit) make_room(log, rank);
  if (log->has_tags) log->memory[rank].tags[lane->end - log->memory[rank].steps] = tag;
  *lane->end++ = step;
  lane->ceiling = step.key.kind != STEP_LOOP ? UINT32_MAX : step.key.path ? 0 : step.key.site;
}

void request_log_loop(RequestLog *log, uint32_t site) {
  log_step(log, (Step){{.site = site, .path = path_of(log, cuemu_now.thread)}, 1}, 0);
}

static void make_rule(RequestLog *log, const Access *access, Step step, uint32_t unused) {
  uint32_t count = access->size / step.key.width,
           pieces = ((1ULL << smaller(count, 32)) - 1) & ~unused;
  if (step.key.path || access->size % step.key.width || count > MOST_PIECES) return;
  const Region *region = access->object->region;
  bool is_shared = step.key.kind == STEP_SHARED;
  log->steps.rules[step.key.site % STEP_RULES] =
      (StepRule){step.key,
                 (uintptr_t)(is_shared ? region->fast.base : access->object->base),
                 is_shared ? SHARED_WINDOW : access->object->size,
                 (uintptr_t)access->address - step.address,
                 access->size,
                 pieces};
}

/* A GPU moves a struct in pieces as wide as its alignment, and loads only the words that it uses.
 */
void request_log_access(RequestLog *log, const Access *access, uint32_t tag) {
  const CuemuVariable *variable = access->object->variable;
  if (access->kind >= ACCESS_ATOMIC_READ) return;
  bool is_shared = access->object->kind == OBJECT_SHARED;
  Step step = {{.site = access->site - block_site(log->block, 0),
                .path = path_of(log, cuemu_now.thread),
                .kind = is_shared ? STEP_SHARED : STEP_GLOBAL,
                .width = smaller(larger(1, access->site->alignment), WIDEST_REQUEST),
                .is_store = access->kind == ACCESS_WRITE},
               (uintptr_t)access->address};
  if (is_shared) step.address -= (uintptr_t)access->object->region->fast.base;
  uint32_t unused = step.key.width < WORD ? 0 : access->site->combining.unused_words;
  if (unused) step.key.width = WORD;
  if (variable && variable->kind == VARIABLE_CONSTANT) unused = UINT32_MAX;
  make_rule(log, access, step, unused);
  if (unused == UINT32_MAX) return;
  for (uint32_t left = access->size; left; left -= step.key.width, step.address += step.key.width) {
    while (step.key.width > left) step.key.width /= 2;
    if (!(unused & 1)) log_step(log, step, tag);
    unused >>= 1;
  }
}
