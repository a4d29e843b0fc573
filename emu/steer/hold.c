/* --hold and --until: one access of a race waits until the other has been made.
 *
 * A thread is held each time that it comes to its line, until the other thread has made an access
 * to the same word that races with it, or until nothing else can run. A copy or the host's own code
 * lets all other work go first. */
#include "base/run_options.h"
#include "emu/execute/fibers/block.h"
#include "emu/execute/tasks/observer.h"
#include "emu/execute/tasks/steering.h"
#include <string.h>

/* Other threads that keep writing may yet be waiting for the one that is held. */
enum { LONGEST_HOLD = 1 << 16, REMEMBERED_WORDS = 1 << 14 };

typedef struct {
  uint32_t line;
  char access[8];
  bool has_thread;
  CuemuDim block, thread;
} Side;

static Side held, awaited;
static struct {
  uintptr_t word;
  Stamp stamp;
} made[REMEMBERED_WORDS]; /* by the awaited thread at its line */
static const CuemuThread *waiting;
static unsigned turns, idle_turns;
static bool has_met;

static bool is_same_dim(CuemuDim a, CuemuDim b) { return memcmp(&a, &b, sizeof a) == 0; }

static bool is_of(const Side *side, const Access *access) {
  if (!side->has_thread || !is_same_dim(cuemu_now.thread->index, side->thread) ||
      !is_same_dim(cuemu_now.block_index, side->block))
    return false;
  /* A report knows all the calls that led to the later access, but not to the earlier one. */
  Place whole = place_of_access(access),
        inlined = place_of_stamp(access->actor.task->record, access->stamp, NULL);
  return strcmp(whole.access, side->access) == 0 &&
         (place_site(&whole)->line == side->line || place_site(&inlined)->line == side->line);
}

#define EACH_WORD(word, access)                                                                    \
  for (uintptr_t word = (uintptr_t)(access)->address / 4;                                          \
       4 * word < (uintptr_t)(access)->address + (access)->size; word++)

static void accessed(const Access *access) {
  if (access->kind == ACCESS_WRITE && waiting) idle_turns = 0;
  if (!is_of(&awaited, access)) return;
  EACH_WORD(word, access) {
    made[word % REMEMBERED_WORDS].word = word;
    made[word % REMEMBERED_WORDS].stamp = access->stamp;
  }
}

static bool races_with_awaited(const Access *access) {
  EACH_WORD(word, access) {
    if (made[word % REMEMBERED_WORDS].word == word &&
        order_of(&access->actor, made[word % REMEMBERED_WORDS].stamp) != ORDERED)
      return true;
  }
  return false;
}

static bool holds_access(const Access *access) {
  if ((waiting && waiting != cuemu_now.thread) || !is_of(&held, access)) return false;
  bool meets = races_with_awaited(access);
  has_met |= meets;
  /* The idle turns stay counted, so the next hold ends at once unless something happens first. */
  bool holds = !meets && idle_turns < STEERING_PATIENCE && turns < LONGEST_HOLD;
  idle_turns += holds;
  turns = holds ? turns + 1 : 0;
  waiting = holds ? cuemu_now.thread : NULL;
  return holds;
}

static bool holds_host(const CuemuSite *site) { return site && site->line == held.line; }
static bool holds_task(const Task *task) { return holds_host(task->record.call_site); }

static void block_changes(Block *block) {
  (void)block;
  idle_turns = 0;
}

static void launched(Grid *grid) { grid->observed = grid->followed = grid->checked; }
static void reports(json_t *report) {
  if (has_met) json_object_set_new(report, "held", json_true());
}

static bool parse_dim(const char **text, CuemuDim *dim) {
  uint32_t *parts[] = {&dim->x, &dim->y, &dim->z};
  for (size_t i = 0; i < COUNT_OF(parts); i++) {
    if (**text != (i ? ',' : ':') || !strspn(++*text, "0123456789")) return false;
    *parts[i] = strtoul(*text, (char **)text, 10);
  }
  return true;
}

static Side parse_side(const char *text) {
  Side side = {0};
  if (!text) emu_fail("--hold and --until go together");
  side.line = strtoul(text, (char **)&text, 10);
  size_t length = *text == ':' ? strcspn(++text, ":") : 0;
  if (length && length < sizeof side.access) memcpy(side.access, text, length);
  text += length;
  side.has_thread = parse_dim(&text, &side.block) && parse_dim(&text, &side.thread);
  if (*text || side.has_thread != (length > 0) || (side.has_thread && !*side.access) || !side.line)
    emu_fail("--hold and --until take LINE or LINE:ACCESS:BLOCK:THREAD, such as "
             "14:write:0,0,0:31,0,0");
  return side;
}

__attribute__((constructor(103))) static void start_holding(void) {
  static Observer observer = {.launched = launched,
                              .block_begins = block_changes,
                              .block_ends = block_changes,
                              .accessed = accessed,
                              .barrier_opens = block_changes};
  static Listener listener = {.reports = reports};
  if (!emu_options.hold && !emu_options.until) return;
  if (emu_options.fast || emu_options.order)
    emu_fail("--hold does not work with %s", emu_options.fast ? "--fast" : "--order");
  held = parse_side(emu_options.hold);
  awaited = parse_side(emu_options.until);
  steering = held.has_thread ? (Steering){.holds_access = holds_access}
                             : (Steering){.holds_task = holds_task, .holds_host = holds_host};
  observer_add(&observer);
  listener_add(&listener);
}
