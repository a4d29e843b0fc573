#include "emu/observe/banks/requests.h"
#include "base/util.h"
#include "emu/observe/banks/combiner.h"
#include <stdlib.h>
#include <string.h>

enum {
  WORD = 4,
  WIDEST_REQUEST = 16,
  STEPS_PER_DRAIN = 4096,
  MOST_PENDING_STEPS = 1 << 24,
  BUCKETS = 256
};

typedef enum { STEP_LOOP, STEP_GLOBAL, STEP_SHARED } StepKind;

typedef struct {
  uint64_t address; /* for STEP_LOOP, how many jumps in a row */
  uint32_t site, path, tag;
  uint8_t kind, width;
  bool is_store;
} Step;

typedef struct {
  Step *steps;
  uint32_t first, end, capacity;
} Lane;

/* The calls that a thread is in. Path 0 has none. */
typedef struct {
  uint32_t depth, calls[CUEMU_MAX_CALL_DEPTH];
  uint32_t next_in_bucket;
} Path;

struct RequestLog {
  Block *block;
  Path *paths;
  uint32_t path_count, buckets[BUCKETS];
  uint32_t last_warp, steps_logged;
  uint32_t pending[MAX_WARPS];
  Combiner combiners[MAX_WARPS];
  bool overflowed;
  Lane lanes[];
};

RequestLog *request_log_new(Block *block, RequestSink *sink, void *context) {
  RequestLog *log = emu_alloc(sizeof *log + sizeof(Lane) * WARP_SIZE * block->warp_count);
  *log = (RequestLog){block, .paths = emu_alloc(sizeof(Path)), .path_count = 1};
  for (uint32_t warp = 0; warp < block->warp_count; warp++)
    log->combiners[warp] = (Combiner){.sink = sink, .context = context};
  return log;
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

static int compare_positions(const RequestLog *log, const Step *a, const Step *b) {
  if (a->path == b->path) return three_way(a->site, b->site);
  const Path *one = &log->paths[a->path], *other = &log->paths[b->path];
  for (uint32_t level = 0;; level++) {
    int order = three_way(level < one->depth ? one->calls[level] : a->site,
                          level < other->depth ? other->calls[level] : b->site);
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

static Step *next_step(const Lane *lane) { return &lane->steps[lane->first]; }

/* One instruction may reach shared memory in some lanes and global memory in others. */
static uint32_t earliest_lanes(const RequestLog *log, const Lane *lanes, uint32_t candidates) {
  uint32_t group = 0;
  const Step *best = NULL;
  EACH_BIT(lane, candidates) {
    const Step *step = next_step(&lanes[lane]);
    int order = best ? compare_positions(log, step, best) : -1;
    if (!order) order = three_way(step->kind, best->kind);
    if (!order) order = three_way(best->width, step->width);
    if (order < 0) best = step;
    if (order <= 0) group = (order < 0 ? 0 : group) | 1U << lane;
  }
  return group;
}

static void play_jump(RequestLog *log, uint32_t warp, Lane *lanes, uint32_t group) {
  uint64_t jumps = UINT64_MAX;
  combiner_jump(&log->combiners[warp], next_step(&lanes[__builtin_ctz(group)])->site);
  EACH_BIT(lane, group) jumps = smaller(jumps, next_step(&lanes[lane])->address);
  EACH_BIT(lane, group) {
    if (next_step(&lanes[lane])->address -= jumps) continue;
    lanes[lane].first++;
    log->pending[warp]--;
  }
}

static void play_access(RequestLog *log, uint32_t warp, Lane *lanes, uint32_t group) {
  const Step *step = next_step(&lanes[__builtin_ctz(group)]);
  const Path *path = &log->paths[step->path];
  WarpAccess request = {.site = user_site(log->block, step->site, path->calls, path->depth),
                        .variable = block_site(log->block, step->site)->variable,
                        .warp = warp,
                        .lanes = group,
                        .width = step->width,
                        .written_width = step->width,
                        .is_shared = step->kind == STEP_SHARED,
                        .is_store = step->is_store};
  EACH_BIT(lane, group) {
    request.addresses[lane] = next_step(&lanes[lane])->address;
    request.tags[lane] = next_step(&lanes[lane])->tag;
    lanes[lane].first++;
    log->pending[warp]--;
  }
  combiner_add(&log->combiners[warp], &request, block_site(log->block, step->site), step->path);
}

/* Goes on while each of the `running` lanes has told where it goes next. */
static void drain(RequestLog *log, uint32_t warp, uint32_t running) {
  Lane *lanes = &log->lanes[(size_t)warp * WARP_SIZE];
  while (log->pending[warp]) {
    uint32_t known = 0;
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
      known |= (uint32_t)(lanes[lane].first < lanes[lane].end) << lane;
    if (running & ~known) return;
    uint32_t group = earliest_lanes(log, lanes, known);
    bool jumps = next_step(&lanes[__builtin_ctz(group)])->kind == STEP_LOOP;
    (jumps ? play_jump : play_access)(log, warp, lanes, group);
  }
}

static void drain_what_is_certain(RequestLog *log, uint32_t at) {
  const Warp *warp = &log->block->warps[at];
  drain(log, at, warp->live & ~warp->at_barrier);
  if (log->pending[at] < MOST_PENDING_STEPS) return;
  log->overflowed = true;
  drain(log, at, 0);
}

void request_log_flush(RequestLog *log) {
  for (uint32_t warp = 0; warp < log->block->warp_count; warp++) {
    drain(log, warp, 0);
    combiner_flush(&log->combiners[warp]);
  }
}

bool request_log_close(RequestLog *log) {
  request_log_flush(log);
  bool exact = !log->overflowed;
  for (uint32_t rank = 0; rank < log->block->thread_count; rank++) free(log->lanes[rank].steps);
  free(log->paths);
  free(log);
  return exact;
}

/* ---- Logging ---- */

static void append(Lane *lane, Step step) {
  if (lane->end == lane->capacity) {
    uint32_t count = lane->end - lane->first;
    if (count) memmove(lane->steps, next_step(lane), count * sizeof step);
    lane->first = 0;
    lane->end = count;
    if (count >= lane->capacity / 2) {
      lane->capacity = 2 * lane->capacity + 8;
      lane->steps = emu_resize(lane->steps, lane->capacity * sizeof step);
    }
  }
  lane->steps[lane->end++] = step;
}

/* Iterations without an access matter only if the lane goes on to one in the same loop. Dropping
 * the others keeps the log of a long computation short. */
static void log_step(RequestLog *log, Step step) {
  uint32_t rank = cuemu_now.thread->rank, warp = rank / WARP_SIZE;
  if (warp != log->last_warp || ++log->steps_logged % STEPS_PER_DRAIN == 0)
    drain_what_is_certain(log, log->last_warp);
  log->last_warp = warp;
  step.path = path_of(log, cuemu_now.thread);
  Lane *lane = &log->lanes[rank];
  for (; lane->first < lane->end; lane->end--, log->pending[warp]--) {
    Step *last = &lane->steps[lane->end - 1];
    int order = last->kind == STEP_LOOP ? compare_positions(log, last, &step) : 1;
    if (order > 0) break;
    if (order == 0 && step.kind == STEP_LOOP) step.address += last->address;
  }
  append(lane, step);
  log->pending[warp]++;
}

void request_log_loop(RequestLog *log, uint32_t site) {
  log_step(log, (Step){.address = 1, .site = site, .kind = STEP_LOOP});
}

/* A GPU moves a struct in pieces as wide as its alignment, and loads only the words that it uses.
 */
void request_log_access(RequestLog *log, const Access *access, uint32_t tag) {
  const CuemuVariable *variable = access->object->variable;
  if (access->kind >= ACCESS_ATOMIC_READ || (variable && variable->kind == VARIABLE_CONSTANT))
    return;
  bool is_shared = access->object->kind == OBJECT_SHARED;
  Step step = {.address = (uintptr_t)access->address,
               .site = access->site - block_site(log->block, 0),
               .tag = tag,
               .kind = is_shared ? STEP_SHARED : STEP_GLOBAL,
               .width = smaller(larger(1, access->site->alignment), WIDEST_REQUEST),
               .is_store = access->kind == ACCESS_WRITE};
  if (is_shared) step.address -= (uintptr_t)access->object->region->fast.base;
  uint32_t unused = step.width < WORD ? 0 : access->site->combining.unused_words;
  if (unused) step.width = WORD;
  for (uint32_t left = access->size; left; left -= step.width, step.address += step.width) {
    while (step.width > left) step.width /= 2;
    if (!(unused & 1)) log_step(log, step);
    unused >>= 1;
  }
}
