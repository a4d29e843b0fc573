/* --trace. A finding may come at a block's last step, so every block that could still be the one
 * to show is recorded, and the best so far is kept. There is one worker; the lock is for the
 * report, which a fault on another thread may start at any time. */
#include "emu/observe/replay/replay.h"
#include "base/formats/report_format.h"
#include "base/output.h"
#include "base/util.h"
#include "emu/execute/tasks/run.h"
#include "emu/observe/banks/bank_model.h"
#include <errno.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_LIMIT = 250000 };
typedef enum { HAS_ERROR, HAS_WARNING, HAS_NOTHING } Interest;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static BlockNote *running;
static Replay *best;
static char *page_path;
static json_t *beside;

/* ---- Which block ---- */

static Interest interest_of(const Replay *replay) {
  Interest interest = HAS_NOTHING;
  for (size_t i = 0; i < replay->findings.count; i++)
    interest = smaller(interest, replay->findings.items[i].finding->severity == SEVERITY_ERROR
                                     ? HAS_ERROR
                                     : HAS_WARNING);
  return interest;
}

static bool beats_best(Interest interest, uint64_t launch, uint64_t rank) {
  if (!best) return true;
  int order = three_way(interest, interest_of(best));
  if (!order) order = three_way(launch, best->launch_number);
  return (order ? order : three_way(rank, best->rank)) < 0;
}

static void launched(Grid *grid) {
  pthread_mutex_lock(&lock);
  if (is_wanted_launch(grid) && beats_best(HAS_ERROR, grid->number, 0))
    grid->observed = grid->followed = true;
  pthread_mutex_unlock(&lock);
}

static void tag_request(void *context, const WarpAccess *request) {
  Replay *replay = context;
  SharedCost cost = shared_cost(request);
  EACH_BIT(lane, request->lanes) {
    ReplayEvent *event = &replay->events.items[request->tags[lane]];
    if (cost.wavefronts <= event->wavefronts) continue; /* another piece of the same struct */
    event->request = request->tags[__builtin_ctz(request->lanes)];
    event->wavefronts = cost.wavefronts;
    event->conflicts = cost.conflicts;
    event->width = request->width;
    if (cost.clashing >> lane & 1) event->flags |= EVENT_CLASHES;
    if (cost.worst_lanes >> lane & 1) event->flags |= EVENT_IN_WORST_GROUP;
  }
}

/* A struct that moves in pieces is one step, which goes with its first piece. */
static void tag_instruction(void *context, const WarpAccess *instruction) {
  Replay *replay = context;
  replay->instruction_count++;
  EACH_BIT(lane, instruction->lanes) {
    ReplayEvent *event = &replay->events.items[instruction->tags[lane]];
    if (!event->instruction) event->instruction = replay->instruction_count;
  }
}

static void block_begins(Block *block) {
  const Grid *grid = block->grid;
  pthread_mutex_lock(&lock);
  if (is_wanted_block(block) && is_wanted_launch(grid) &&
      beats_best(HAS_ERROR, grid->number, block->rank)) {
    Replay *replay = emu_alloc(sizeof *replay);
    *replay = (Replay){.launch = grid->launch,
                       .launch_number = grid->number,
                       .rank = block->rank,
                       .serial = grid->task.record.serial,
                       .log = request_log_new(true)};
    request_log_begin(replay->log, block, tag_request, replay);
    request_log_tell_instructions(replay->log, tag_instruction);
    thread_log_begin(&replay->threads, block);
    note_add(&running, &replay->note, block);
  }
  pthread_mutex_unlock(&lock);
}

static void keep_if_best(Replay *replay) {
  request_log_end(replay->log);
  request_log_free(replay->log);
  thread_log_end(&replay->threads);
  replay->carved = *check_carved_arrays(replay->note.block->checked);
  Replay *loser = replay;
  if (beats_best(interest_of(replay), replay->launch_number, replay->rank)) {
    loser = best;
    best = replay;
  }
  if (!loser) return;
  ARRAY_CLEAR(&loser->events);
  ARRAY_CLEAR(&loser->values);
  ARRAY_CLEAR(&loser->findings);
  thread_log_free(&loser->threads);
  free(loser);
}

static void block_ends(Block *block) {
  pthread_mutex_lock(&lock);
  Replay *replay = note_take(&running, block);
  if (replay) {
    replay->ended = !block->live;
    keep_if_best(replay);
  }
  pthread_mutex_unlock(&lock);
}

/* ---- Recording ---- */

static bool is_full(const Replay *replay) {
  return replay->events.count == emu_options.trace_limit;
}

static bool add_event(Replay *replay, EventKind kind, uint32_t site) {
  if (is_full(replay)) {
    replay->left_out++;
    return false;
  }
  ARRAY_RESERVE(&replay->events, 1);
  const CuemuThread *thread = cuemu_now.thread;
  if (thread && replay->note.block == current_block)
    thread_log_step(&replay->threads, replay->events.count);
  replay->events.items[replay->events.count] = (ReplayEvent){
      .site =
          site && thread ? user_site(replay->note.block, site, thread->calls, thread->depth) : NULL,
      .request = replay->events.count,
      .thread = thread ? thread->rank : 0,
      .kind = kind};
  replay->events.count++;
  return true;
}

static void add_value(Replay *replay, const Access *access) {
  ARRAY_RESERVE(&replay->values, access->size);
  memcpy(replay->values.items + replay->values.count, access->address, access->size);
  replay->values.count += access->size;
}

static void record_access(Replay *replay, const Access *access) {
  const Block *block = replay->note.block;
  EventKind kind = access->kind == ACCESS_WRITE          ? EVENT_WRITE
                   : access->kind == ACCESS_ATOMIC_WRITE ? EVENT_ATOMIC
                                                         : EVENT_READ;
  if (!add_event(replay, kind, access->site - block_site(block, 0))) return;
  ReplayEvent *event = &replay->events.items[replay->events.count - 1];
  event->offset = access->address - block->segment.fast.base;
  event->size = access->size;
  event->flags = (access->site->flags & SITE_FLOATING ? EVENT_FLOATING : 0) |
                 (access->site->flags & SITE_WHOLE_COPY ? EVENT_WHOLE_COPY : 0) |
                 (replay->next_access_races ? EVENT_RACES : 0) |
                 (access_initialises(access) ? EVENT_INITIALISES : 0);
  if (kind != EVENT_READ) add_value(replay, access);
  if (kind == EVENT_WRITE)
    thread_log_shared_write(&replay->threads, block, access, replay->events.count - 1);
  request_log_access(replay->log, access, replay->events.count - 1);
}

/* Locks, until `leave`. NULL if the block is not being recorded. */
static Replay *enter(const Block *block) {
  pthread_mutex_lock(&lock);
  return block ? note_find(&running, block) : NULL;
}

static void leave(void) { pthread_mutex_unlock(&lock); }

static void accessed(const Access *access) {
  Replay *replay = enter(current_block);
  if (replay && access->object->kind == OBJECT_GLOBAL && access->kind == ACCESS_READ &&
      !is_full(replay))
    thread_log_global_read(&replay->threads, current_block, access);
  if (replay && access->object->region == &current_block->segment) record_access(replay, access);
  if (replay) replay->next_access_races = false;
  leave();
}

static void assigned(const Assignment *assignment) {
  Replay *replay = enter(current_block);
  if (replay && !is_full(replay)) thread_log_assignment(&replay->threads, assignment);
  leave();
}

static void looped(uint32_t site) {
  Replay *replay = enter(current_block);
  if (replay && !is_full(replay)) request_log_loop(replay->log, site);
  leave();
}

/* Only a warp's last lane makes a step. */
static void arrived(Block *block) {
  const Thread *thread = current_thread();
  const Warp *warp = warp_of(block, thread);
  Replay *replay = enter(block);
  if (replay) thread_log_step(&replay->threads, replay->events.count);
  if (replay && warp->at_barrier == warp->live) add_event(replay, EVENT_ARRIVAL, thread->site);
  leave();
}

static void barrier_opens(Block *block) {
  Replay *replay = enter(block);
  if (replay) {
    request_log_flush(replay->log);
    add_event(replay, EVENT_BARRIER, block->barrier.site);
  }
  leave();
}

/* A race is found just before its second access is told of, which then is its step. */
static void record_finding(Replay *replay, const Finding *finding) {
  bool is_race = finding->kind == KIND_SHARED_RACE;
  replay->next_access_races |= is_race;
  for (size_t i = 0; i < replay->findings.count; i++)
    if (replay->findings.items[i].finding == finding) return;
  ARRAY_RESERVE(&replay->findings, 1);
  replay->findings.items[replay->findings.count++] =
      (ReplayFinding){finding, replay->events.count + replay->left_out};
  if (!is_race && add_event(replay, EVENT_FINDING, 0))
    replay->events.items[replay->events.count - 1].site = place_site(finding->places);
}

/* A deadlock is found while no thread runs. */
static Replay *replay_named_by(const Place *place) {
  for (BlockNote *note = running; note && place->has_thread; note = note->next) {
    Replay *replay = (Replay *)note;
    CuemuDim index = dim_unrank(replay->launch.grid_dim, replay->rank);
    if (replay->serial == place->serial && !memcmp(&index, &place->block, sizeof index))
      return replay;
  }
  return NULL;
}

static void occurred(const Finding *finding) {
  if (finding->suppressed) return;
  Replay *replay = enter(current_block);
  if (finding->kind == KIND_DEADLOCK) replay = replay_named_by(finding->places);
  if (replay) record_finding(replay, finding);
  leave();
}

/* ---- The beginning and the end ---- */

static void tell_what_was_saved(void) {
  CuemuDim index = dim_unrank(best->launch.grid_dim, best->rank);
  fprintf(stderr, "cuemu: '%s' replays block (%u,%u,%u) of launch %llu, %s\n", emu_options.trace,
          index.x, index.y, index.z, (unsigned long long)best->launch_number,
          best->launch.kernel->name);
  if (best->left_out)
    fprintf(stderr, "cuemu: it keeps the first %zu steps and leaves out %llu; see --trace-limit\n",
            best->events.count, (unsigned long long)best->left_out);
}

static void reports(json_t *report) {
  pthread_mutex_lock(&lock);
  while (running) keep_if_best(note_take(&running, running->block));
  bool saved = best && replay_save(best, beside, page_path);
  if (saved)
    tell_what_was_saved();
  else if (best)
    fprintf(stderr, "cuemu: error: cannot write '%s': %s\n", emu_options.trace, strerror(errno));
  else
    fprintf(stderr, "cuemu: error: '%s' was not written, since no checked block %s\n",
            emu_options.trace,
            emu_options.trace_kernel || emu_options.trace_launch || emu_options.trace_block
                ? "matched the --trace options; --verbose lists the launches"
                : "ran");
  listener_failed |= !saved;
  json_object_set_new(report, "trace", json_text(saved ? page_path : NULL));
  pthread_mutex_unlock(&lock);
}

static void read_options(void) {
  const char *path = emu_options.trace;
  if (emu_options.fast) emu_fail("--trace needs the checked engine; leave out --fast");
  /* In "--trace app.cu" the user meant to name the program. */
  if (fnmatch("*.htm", path, FNM_CASEFOLD) && fnmatch("*.html", path, FNM_CASEFOLD))
    emu_fail("--trace takes the name of a file that ends in .html, not '%s'", path);
  output_check(path, OUTPUT_PAGE);
  if (!report_can_be_saved(path)) emu_fail("cannot write '%s': %s", path, strerror(errno));
  read_wanted_options();
  if (emu_options.trace_beside) beside = replay_load(emu_options.trace_beside);
  if (!emu_options.trace_limit) emu_options.trace_limit = DEFAULT_LIMIT;
  /* The program may change its directory. */
  char *directory = *path == '/' ? NULL : get_current_dir_name();
  page_path = directory ? emu_format("%s/%s", directory, path) : emu_format("%s", path);
  free(directory);
}

__attribute__((constructor(103))) static void start_tracing(void) {
  static Observer observer = {.launched = launched,
                              .block_begins = block_begins,
                              .block_ends = block_ends,
                              .accessed = accessed,
                              .assigned = assigned,
                              .looped = looped,
                              .arrived = arrived,
                              .barrier_opens = barrier_opens};
  static Listener listener = {.occurred = occurred, .reports = reports};
  if (emu_options.trace) {
    read_options();
    emu_options.jobs = 1;
    observer_add(&observer);
    listener_add(&listener);
  } else if (emu_options.trace_kernel || emu_options.trace_launch || emu_options.trace_block ||
             emu_options.trace_limit || emu_options.trace_beside) {
    emu_fail("the --trace-... options need --trace=FILE.html");
  }
}
