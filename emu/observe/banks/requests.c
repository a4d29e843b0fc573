#include "emu/observe/banks/requests.h"
#include "base/os.h"
#include "base/util.h"
#include "emu/memory/address_space.h"
#include "emu/observe/banks/playback.h"
#include <stdlib.h>
#include <string.h>

enum { WORD = 4, WIDEST_REQUEST = 16 };

RequestLog *request_log_new(bool has_tags) {
  RequestLog *log = address_space_reserve(sizeof *log, "counting requests");
  log->has_tags = has_tags;
  log->paths = emu_alloc(sizeof(Path));
  log->path_count = 1;
  return log;
}

static void forget_visits(RequestLog *log) {
  ARRAY_EACH(site, &log->visited) {
    free(log->visits.items[*site]);
    log->visits.items[*site] = NULL;
  }
  log->visited.count = 0;
}

void request_log_begin(RequestLog *log, Block *block, RequestSink *sink, void *context) {
  if (log->launch && (log->launch != block->launch || log->block != block)) {
    memset(log->steps.rules, 0, sizeof log->steps.rules);
    forget_visits(log);
  }
  ARRAY_EACH(site, &log->visited)
  memset(log->visits.items[*site], 0, block->thread_count * sizeof(uint32_t));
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

void request_log_tell_instructions(RequestLog *log, RequestSink *sink) {
  log->instruction_sink = sink;
}

void request_log_count_work(RequestLog *log, RequestSink *serialised, OutcomeSink *outcomes,
                            uint32_t most_visits) {
  log->serialised = serialised;
  log->outcomes = outcomes;
  log->steps.most_visits = most_visits;
  log->block->tells_outcomes = true;
}

static uint32_t *visits_of(RequestLog *log, uint32_t site) {
  if (!log->outcomes) return NULL;
  while (log->visits.count <= site) ARRAY_APPEND(&log->visits, NULL);
  if (!log->visits.items[site]) {
    log->visits.items[site] = emu_alloc(log->block->thread_count * sizeof(uint32_t));
    ARRAY_APPEND(&log->visited, site);
  }
  return log->visits.items[site];
}

const uint32_t *request_log_visits(const RequestLog *log, uint32_t site) {
  return log->visits.items[site];
}

/* Counts a visit by the running thread, and returns whether it has to be logged too. */
static bool visit(RequestLog *log, uint32_t site) {
  uint32_t *visits = visits_of(log, site);
  return !visits || visits[cuemu_now.thread->rank]++ < log->steps.most_visits;
}

void request_log_free(RequestLog *log) {
  forget_visits(log);
  ARRAY_CLEAR(&log->visits);
  ARRAY_CLEAR(&log->visited);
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

const CuemuSite *user_site(const Block *block, uint32_t site, const uint32_t *calls,
                           uint32_t depth) {
  depth = smaller(depth, CUEMU_MAX_CALL_DEPTH);
  for (uint32_t outermost = site;; outermost = calls[--depth]) {
    for (uint32_t at = outermost; at; at = block_site(block, at)->caller)
      if (!(block_site(block, at)->flags & SITE_LIBRARY)) return block_site(block, at);
    if (!depth) return block_site(block, site);
  }
}

void request_log_flush(RequestLog *log) {
  for (uint32_t warp = 0; warp < log->block->warp_count; warp++) {
    play_all(log, warp);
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
  if (log->outcomes) log->block->tells_outcomes = false;
  return !log->overflowed;
}

static void make_room(RequestLog *log, uint32_t rank) {
  StepLane *lane = &log->steps.lanes[rank];
  LaneMemory *memory = &log->memory[rank];
  if (memory->steps) play_what_is_certain(log, rank / WARP_SIZE);
  size_t read = lane->first - memory->steps, count = lane->end - lane->first;
  if (memory->steps) memmove(memory->steps, lane->first, count * sizeof(Step));
  if (memory->tags) memmove(memory->tags, memory->tags + read, count * sizeof(uint32_t));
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
    int order = last->key.kind == STEP_LOOP ? compare_steps(log, last->key, step.key) : 1;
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

void request_log_outcome(RequestLog *log, uint32_t site) {
  StepKey key = {.site = site, .path = path_of(log, cuemu_now.thread), .kind = STEP_OUTCOME};
  if (!key.path)
    log->steps.rules[site % STEP_RULES] =
        (StepRule){key, .span = 1, .pieces = 1, .visits = visits_of(log, site)};
  if (visit(log, site)) log_step(log, (Step){key, 0}, 0);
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
                 pieces,
                 visits_of(log, step.key.site)};
}

/* A GPU moves a struct in pieces as wide as its alignment, and loads only the words that it uses.
 */
void request_log_access(RequestLog *log, const Access *access, uint32_t tag) {
  const CuemuVariable *variable = access->object->variable;
  if (access->kind >= ACCESS_ATOMIC_READ && !log->instruction_sink && !log->serialised) return;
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
  if (variable && variable->kind == VARIABLE_CONSTANT &&
      !(log->serialised && reads_constant(log, access->site)))
    unused = UINT32_MAX;
  make_rule(log, access, step, unused);
  if (unused == UINT32_MAX || !visit(log, step.key.site)) return;
  for (uint32_t left = access->size; left; left -= step.key.width, step.address += step.key.width) {
    while (step.key.width > left) step.key.width /= 2;
    if (!(unused & 1)) log_step(log, step, tag);
    unused >>= 1;
  }
}
