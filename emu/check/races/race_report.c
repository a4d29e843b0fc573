#include "emu/check/races/race_report.h"
#include "base/run_options.h"
#include "emu/check/carved/carved.h"
#include "emu/check/causes/race.h"
#include "emu/check/faults/async_groups.h"
#include "emu/check/races/flags.h"
#include "emu/check/races/race_rule.h"
#include "emu/check/races/stream_report.h"
#include <stdlib.h>

/* Why a race is only a warning, if it is. */
typedef enum { REAL, SAME_VALUE, ONE_SIDED_FENCE, VOLATILE_FLAG, UNDECIDED } Excuse;

/* A race on a volatile flag, in code whose fence has not run yet. A lock's comes after the flag is
 * read, so only the end of the launch tells whether the flag was used with a fence. */
typedef struct Undecided {
  Access access;
  Object object;
  Stamp earlier;
  Race sides;
  FindingKind kind;
  Place now, before;
  uint64_t count;
  struct Undecided *next;
} Undecided;

/* For each pair of sites. Further flags share the fate of the last one. */
enum { MOST_UNDECIDED_FLAGS = 16 };

static SpinLock undecided_lock;
static _Atomic(Undecided *) undecided;

static bool is_waiting_atomic(const CuemuSite *site) {
  return site->access >= ACCESS_ATOMIC_READ && !(site->flags & SITE_RESULT_UNUSED);
}

static bool is_used_with_fence(const Access *access) {
  const Actor *actor = &access->actor;
  bool has_fenced = !actor->block || actor_thread(actor)->released[CUEMU_SCOPE_BLOCK].strong;
  return (kind_writes(access->kind) && has_fenced) || flag_is_fenced(access->address) ||
         order_is_released_at(actor, access->address);
}

static Excuse find_excuse(const Access *access, const CuemuSite *earlier, bool earlier_writes,
                          Order order, FindingKind kind) {
  bool is_flag = site_is_signal(access->site) && site_is_signal(earlier) &&
                 (access->site->flags | earlier->flags) & SITE_VOLATILE;
  /* Between the host and a kernel, a volatile flag is the documented way to talk. */
  if (is_flag && kind == KIND_STREAM_RACE && region_is_host_visible(access->object->region))
    return VOLATILE_FLAG;
  if (order == WEAKLY_ORDERED) return ONE_SIDED_FENCE;
  if (access->kind == ACCESS_WRITE && earlier_writes && access->keeps_value) return SAME_VALUE;
  if (!is_flag) return REAL;
  /* A volatile that no thread waits for is ordinary data, whatever fences there are. */
  if (!is_waiting_atomic(access->site) && !is_waiting_atomic(earlier) &&
      !flag_is_polled(access->address))
    return REAL;
  if (is_used_with_fence(access)) return VOLATILE_FLAG;
  return kind != KIND_STREAM_RACE && (access->site->flags | earlier->flags) & SITE_NEAR_FENCE
             ? UNDECIDED
             : REAL;
}

static RaceSide side_of(Stamp stamp, uint64_t block, bool writes) {
  return (RaceSide){stamp_site(stamp), writes, stamp & STAMP_ATOMIC, stamp_thread(stamp), block};
}

/* For two accesses of one launch, while the later one is being made. */
static Race race_of(const Access *access, Stamp earlier, bool earlier_writes) {
  const BlockOrder *block = access->actor.block;
  bool updates = stamp_source(&access->actor, earlier)->access == ACCESS_ATOMIC_WRITE;
  Race race = {
      access->actor.task->record,
      {side_of(access->stamp, block->rank, kind_writes(access->kind)),
       side_of(earlier, tick_owner(stamp_tick(earlier))->block, earlier_writes || updates)},
      block->barrier_site,
      access->object->kind == OBJECT_SHARED,
      block->uses_clocks};
  const WarpBarrier *last = &block->warp_barriers[access->actor.rank / WARP_SIZE];
  if (race_reach(&race) == REACH_WARP && last->tick >= block->epoch && last->site)
    race.barrier = last->site;
  return race;
}

/* Advice for the races whose reason is not a missing order between two plain statements. */
static const char *special_advice(const Access *access, Stamp earlier, const Race *race) {
  const char *overlap = carving_race_advice(access->address, access->size, access->stamp, earlier);
  if (overlap) return overlap;
  /* A wait for asynchronous work counts as an access, at a site that makes none itself. */
  if (race->is_shared && (!access->site->access || !stamp_source(&access->actor, earlier)->access))
    return "asynchronous work lasts until its own thread has waited for it; other threads need a "
           "barrier after that wait";
  return NULL;
}

static bool explain_bulk_store(Finding *finding, const Access *access, Stamp earlier) {
  if (finding->kind != KIND_GLOBAL_RACE || access->stamp & earlier & STAMP_ATOMIC ||
      !(stamp_source(&access->actor, earlier)->flags & SITE_ASYNC_COPY))
    return false;
  explain_pending_bulk_store(finding);
  return true;
}

/* `race` is all zeros for a stream race. */
static void describe(Finding *finding, const Access *access, Stamp earlier, const Race *race,
                     Excuse excuse) {
  static const char *const messages[] = {
      [SAME_VALUE] = "unordered writes to %s memory, whose values were equal in this run",
      [ONE_SIDED_FENCE] =
          "accesses to %s memory are ordered only by a volatile flag, or by a fence on one side",
      [VOLATILE_FLAG] = "a volatile flag in %s memory is used to synchronise"};
  static const char *const helps[] = {
      [SAME_VALUE] = "if other input can make the values differ, any one of them may win; if they "
                     "are always equal, let one thread write, or use an atomic",
      [ONE_SIDED_FENCE] =
          "this works on current GPUs; the memory model also wants an atomic flag, "
          "and a __threadfence() in every thread that has read it or taken the lock",
      [VOLATILE_FLAG] =
          "this works on current GPUs; the memory model wants atomics, such as cuda::atomic_ref"};
  Place *now = &finding->places[0], *before = &finding->places[1];
  bool streams = finding->kind == KIND_STREAM_RACE;
  const char *space = finding->kind == KIND_SHARED_RACE ? "shared" : "global";
  if (excuse)
    finding->message = emu_format(messages[excuse], space);
  else if (streams)
    finding->message = emu_format("data race between %s and %s", now->task ? now->task : "the host",
                                  before->task ? before->task : "the host");
  else
    finding->message = emu_format("data race on %s memory", space);
  now->label = emu_format("%u-byte %s by %s", access->size, now->access, place_who(now).text);
  const char *verb = *before->access == 'r'   ? "read"
                     : *before->access == 'w' ? "written"
                                              : "accessed atomically";
  Phrase element = object_element(access->object, access->address, access->size);
  const char *relation = streams ? "with no wait in between" : "with nothing to order the two";
  if (!streams && !excuse && !explain_bulk_store(finding, access, earlier))
    finding->help = special_advice(access, earlier, race);
  if (!streams && !excuse && !finding->help) relation = explain_race(finding, race, element.text);
  if (!streams && finding->cause)
    advise_if_copy_is_async(finding, access->site, stamp_source(&access->actor, earlier));
  before->note =
      emu_format("%s was %s by %s, %s", element.text, verb, place_who(before).text, relation);
  const Region *region = access->object->region;
  if (!object_name(access->object) && region->allocated_at)
    finding_add_note(finding, place_on_host(region->allocated_at, NULL, "allocation"),
                     "it was allocated here");
  if (excuse && finding->severity == SEVERITY_ERROR)
    finding->help = "the memory model lets this thread see an old value; use an atomic flag, and a "
                    "__threadfence() in every thread that has read it or taken the lock";
  else if (excuse)
    finding->help = helps[excuse];
  else if (streams)
    explain_stream_race(finding, access, earlier);
}

/* A GPU may keep a stale copy of plain data, though it seldom does. */
static bool is_error(const Access *access, Stamp earlier, Excuse excuse) {
  if (excuse != ONE_SIDED_FENCE || !emu_options.strict) return excuse == REAL;
  return !site_is_signal(access->site) && !site_is_signal(stamp_source(&access->actor, earlier));
}

static void open_race(const Access *access, Stamp earlier, const Race *race, Place now,
                      Place before, FindingKind kind, Excuse excuse) {
  Severity severity = is_error(access, earlier, excuse) ? SEVERITY_ERROR : SEVERITY_WARNING;
  Finding *finding = finding_open_ranked(kind, severity, now, &before, object_name(access->object),
                                         race->launch && !excuse ? race_rank(race) : 0);
  if (!finding) return;
  describe(finding, access, earlier, race, excuse);
  finding_close(finding);
}

static void put_off(const Access *access, Stamp earlier, const Race *sides, Place before,
                    FindingKind kind) {
  static Region ended_segment;
  spin_lock(&undecided_lock);
  Undecided *race = undecided;
  for (unsigned alike = 0; race; race = race->next) {
    if (race->access.actor.task == access->actor.task && race->access.site == access->site &&
        stamp_site(race->earlier) == stamp_site(earlier) &&
        (race->access.address == access->address || ++alike == MOST_UNDECIDED_FLAGS))
      break;
  }
  if (!race) {
    race = emu_alloc(sizeof *race);
    *race = (Undecided){*access,  *access->object,         earlier, *sides,
                        kind,     place_of_access(access), before,  0,
                        undecided};
    race->access.object = &race->object;
    if (kind == KIND_SHARED_RACE) race->object.region = &ended_segment;
    undecided = race;
  }
  race->count++;
  spin_unlock(&undecided_lock);
}

void races_decide(const TaskOrder *launch) {
  if (!undecided) return;
  spin_lock(&undecided_lock);
  Undecided *others = NULL;
  for (Undecided *race = undecided, *next; race; race = next) {
    next = race->next;
    if (race->access.actor.task != launch) {
      race->next = others;
      others = race;
      continue;
    }
    open_race(&race->access, race->earlier, &race->sides, race->now, race->before, race->kind,
              flag_is_fenced(race->access.address) ? VOLATILE_FLAG : REAL);
    if (finding_last_counted()) finding_add_occurrences(finding_last_counted(), race->count - 1);
    free(race);
  }
  undecided = others;
  spin_unlock(&undecided_lock);
}

static bool is_in_own_block(const Access *access, Stamp earlier) {
  Newcomer newcomer = newcomer_for(access);
  return is_of_same_block(&newcomer, earlier);
}

void report_race(const Access *access, Stamp earlier, bool earlier_writes, Order order) {
  const TaskRecord *record = stamp_task(&access->actor, earlier);
  if (!record) return;
  FindingKind kind = record != access->actor.task->record    ? KIND_STREAM_RACE
                     : access->object->kind == OBJECT_SHARED ? KIND_SHARED_RACE
                                                             : KIND_GLOBAL_RACE;
  if (kind != KIND_STREAM_RACE && is_in_own_block(access, earlier) &&
      carving_explains_race(access->address, access->size, access->stamp, earlier,
                            earlier_writes && kind_writes(access->kind)))
    return;
  Excuse excuse =
      find_excuse(access, stamp_source(&access->actor, earlier), earlier_writes, order, kind);
  Repeats *repeats = kind == KIND_STREAM_RACE ? NULL : access->repeats;
  uint64_t thread = repeats ? access_thread(access) : 0;
  Race race = kind == KIND_STREAM_RACE ? (Race){0} : race_of(access, earlier, earlier_writes);
  Occurrence occurrence = {stamp_site(access->stamp),
                           race_reach(&race) << 26 | kind << 24 | excuse << 20 |
                               stamp_site(earlier),
                           access->object->variable};
  if (repeats_count(repeats, thread, occurrence)) return;
  Place before = place_of_stamp(record, earlier,
                                earlier & STAMP_ATOMIC ? "atomic"
                                : earlier_writes       ? "write"
                                                       : "read");
  if (excuse == UNDECIDED) {
    put_off(access, earlier, &race, before, kind);
    return;
  }
  open_race(access, earlier, &race, place_of_access(access), before, kind, excuse);
  repeats_learn(repeats, thread, occurrence);
}
