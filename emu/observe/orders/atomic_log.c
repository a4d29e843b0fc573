/* With --order, the report lists every atomic, and which earlier ones happen before it. `cuemu
 * verify` works out from that which other orders there are. */
#include "base/array.h"
#include "base/formats/atomic_log.h"
#include "base/run_options.h"
#include "emu/execute/fibers/block.h"
#include "emu/observe/orders/commuting.h"

typedef struct {
  size_t number;
  const CuemuThread *thread;
} Attempt;

static ARRAY_OF(LoggedAtomic) atomics;
static ARRAY_OF(Stamp) stamps;
/* The waits that have left memory as it was, and whose threads have not entered a loop since. */
static ARRAY_OF(Attempt) attempts;
static bool is_cut;

/* Returns the running thread's attempt, if it has one, and forgets it. */
static LoggedAtomic *take_attempt(void) {
  ARRAY_EACH(attempt, &attempts) {
    if (attempt->thread != cuemu_now.thread) continue;
    LoggedAtomic *atomic = &atomics.items[attempt->number];
    *attempt = attempts.items[--attempts.count];
    return atomic;
  }
  return NULL;
}

static void loop_begins(uint32_t site) {
  (void)site;
  take_attempt();
}

static LoggedAtomic describe(const AtomicEvent *event) {
  const Access *access = event->access;
  uintptr_t address = (uintptr_t)access->address;
  /* One block after another uses the same addresses for its shared memory. */
  bool is_private = access->object->region->kind == MEMORY_SHARED;
  return (LoggedAtomic){
      .thread = {current_block->grid->number, current_block->rank, access->actor.rank},
      .site = stamp_site(access->stamp),
      .owner = is_private ? access->actor.block->actor : 0,
      .word = address / 4,
      .words = (address + access->size + 3) / 4 - address / 4,
      .group = commuting_group(event),
      .is_load = CUEMU_ATOMIC_OP(event->how) == CUEMU_ATOMIC_LOAD,
      .waits = access->site->flags & SITE_ONLY_WAITS};
}

static void applied(const AtomicEvent *event) {
  if ((is_cut = atomics.count == MOST_LOGGED_ATOMICS)) return;
  LoggedAtomic atomic = describe(event), *attempt = take_attempt();
  if (attempt && attempt->site == atomic.site) attempt->is_futile = true;
  for (size_t i = 0; i < stamps.count; i++)
    if (order_of(&event->access->actor, stamps.items[i]) == ORDERED)
      atomic_set_add(&atomic.after, i);
  if (atomic.waits && !event->changes)
    ARRAY_APPEND(&attempts, (Attempt){atomics.count, cuemu_now.thread});
  ARRAY_APPEND(&atomics, atomic);
  ARRAY_APPEND(&stamps, event->access->stamp);
}

static void launched(Grid *grid) { grid->observed = grid->followed = grid->checked; }

/* A process that has no atomics must not answer for another that has. */
static void reports(json_t *report) {
  if (!atomics.count) return;
  json_t *list = json_array();
  ARRAY_EACH(atomic, &atomics) json_array_append_new(list, logged_atomic_json(atomic));
  json_object_set_new(report, "atomics", json_pack("{so sb}", "list", list, "cut", is_cut));
}

__attribute__((constructor(103))) static void start_logging(void) {
  static Observer observer = {.launched = launched, .applied = applied, .loop_begins = loop_begins};
  static Listener listener = {.reports = reports};
  if (!emu_options.order) return;
  observer_add(&observer);
  listener_add(&listener);
}
