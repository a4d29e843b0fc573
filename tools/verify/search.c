/* For each trace, and each atomic t that conflicts with an earlier one d and need not have followed
 * it, the search reverses the two. The plan for that is all of the trace that does not follow d,
 * and then t. A plan is skipped if a known trace begins with it.
 *
 * This reaches every trace T. Take the known trace that shares the largest beginning P with T, and
 * the atomic t that T has next. Its thread makes t in the known trace too, but after some
 * conflicting atomics outside P. Reversing t with the last of them keeps P, and leaves fewer. In
 * the end a trace begins with P and t, which is more than P.
 *
 * A wait counts as its last try alone, since the others leave no mark. Putting it just one atomic
 * earlier may make it fail, so it is reversed with every earlier conflict. The first write outside
 * P is one of those, and before that one it finds what it finds in T. */
#include "tools/verify/search.h"
#include "base/formats/report_format.h"
#include "base/util.h"
#include "tools/verify/trace.h"

/* The events in `kept`, in the order of the trace, and then `last` unless that is NULL. */
typedef struct {
  const Trace *trace;
  AtomicSet kept;
  const Event *last;
  uint64_t last_id;
} Plan;

typedef struct {
  Trace *trace;
  GHashTable *ids;
} Known;

struct Search {
  GPtrArray *known;       /* of Known, in the order of discovery */
  GHashTable *signatures; /* of those */
  GHashTable *holders;    /* by the id of an event: an array of the Known that have it */
  GHashTable *tried;      /* the signatures of plans */
  GHashTable *awaited;
  size_t trace_at, later, earlier; /* the next reversal to consider */
  Plan plan;                       /* that is being run */
  Trace *to_repeat;                /* without its futile tries */
  bool has_begun, is_blind;
  const char *gap;
};

#define KEY(hash) GSIZE_TO_POINTER(hash)

static void free_known(void *data) {
  Known *known = data;
  trace_free(known->trace);
  g_hash_table_unref(known->ids);
  g_free(known);
}

Search *search_new(void) {
  Search *search = g_new0(Search, 1);
  search->known = g_ptr_array_new_with_free_func(free_known);
  search->signatures = g_hash_table_new(NULL, NULL);
  search->holders = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  search->tried = g_hash_table_new(NULL, NULL);
  search->awaited = g_hash_table_new(NULL, NULL);
  return search;
}

void search_free(Search *search) {
  if (search->to_repeat) trace_free(search->to_repeat);
  g_ptr_array_unref(search->known);
  g_hash_table_unref(search->signatures);
  g_hash_table_unref(search->holders);
  g_hash_table_unref(search->tried);
  g_hash_table_unref(search->awaited);
  g_free(search);
}

unsigned search_orders(const Search *search) { return search->known->len; }
const char *search_gap(const Search *search) { return search->gap; }
bool search_is_blind(const Search *search) { return search->is_blind; }

static void note_gap(Search *search, const char *gap) {
  if (!search->gap) search->gap = gap;
}

/* ---- Plans ---- */

static bool is_reversible(const Trace *trace, size_t earlier, size_t later) {
  const Event *events = trace->events, *last = &events[later];
  if (!events_conflict(&events[earlier], last) || atomic_set_has(&last->forced, earlier))
    return false;
  for (size_t i = earlier + 1; i < later && !last->atomic.waits; i++)
    if (events_conflict(&events[i], last) && atomic_set_has(&events[i].preceding, earlier))
      return false;
  return true;
}

static Plan reversal(const Trace *trace, size_t earlier, size_t later) {
  Plan plan = {.trace = trace, .last = &trace->events[later]};
  for (size_t i = 0; i < trace->count; i++)
    if (i != earlier && !atomic_set_has(&trace->events[i].preceding, earlier))
      atomic_set_add(&plan.kept, i);
  plan.last_id = trace_id_after(trace, &plan.kept, plan.last);
  return plan;
}

static bool has_kept_events(GHashTable *ids, const Plan *plan) {
  for (size_t i = 0; plan->trace && i < plan->trace->count; i++)
    if (atomic_set_has(&plan->kept, i) &&
        !g_hash_table_contains(ids, KEY(plan->trace->events[i].id)))
      return false;
  return true;
}

static bool is_needed(Search *search, const Plan *plan) {
  uint64_t signature = mix_bits(plan->last_id);
  for (size_t i = 0; i < plan->trace->count; i++)
    if (atomic_set_has(&plan->kept, i)) signature += mix_bits(plan->trace->events[i].id);
  if (!g_hash_table_add(search->tried, KEY(signature))) return false;
  const GPtrArray *holders = g_hash_table_lookup(search->holders, KEY(plan->last_id));
  for (guint i = 0; holders && i < holders->len; i++)
    if (has_kept_events(((const Known *)holders->pdata[i])->ids, plan)) return false;
  return true;
}

static bool find_reversal(Search *search) {
  for (; search->trace_at < search->known->len; search->trace_at++, search->later = 0) {
    const Trace *trace = ((const Known *)search->known->pdata[search->trace_at])->trace;
    for (; search->later < trace->count; search->later++, search->earlier = 0) {
      while (search->earlier < search->later) {
        size_t earlier = search->earlier++;
        if (!is_reversible(trace, earlier, search->later)) continue;
        search->plan = reversal(trace, earlier, search->later);
        if (is_needed(search, &search->plan)) return true;
      }
    }
  }
  return false;
}

static void append_turn(GString *text, const Event *event) {
  ThreadName thread = event->atomic.thread;
  g_string_append_printf(text, "%s%llu.%llu.%llu", text->len ? "," : "",
                         (unsigned long long)thread.launch, (unsigned long long)thread.block,
                         (unsigned long long)thread.rank);
}

static char *plan_text(const Plan *plan) {
  GString *text = g_string_new("");
  for (size_t i = 0; plan->trace && i < plan->trace->count; i++)
    if (atomic_set_has(&plan->kept, i)) append_turn(text, &plan->trace->events[i]);
  if (plan->last) append_turn(text, plan->last);
  if (!text->len) g_string_assign(text, "any");
  return g_string_free(text, false);
}

char *search_next(Search *search) {
  search->plan = (Plan){.trace = search->to_repeat};
  for (size_t i = 0; search->to_repeat && i < search->to_repeat->count; i++)
    atomic_set_add(&search->plan.kept, i);
  if (search->has_begun && !search->to_repeat && !find_reversal(search)) return NULL;
  search->has_begun = true;
  return plan_text(&search->plan);
}

/* ---- Learning ---- */

static GHashTable *ids_of(const Trace *trace) {
  GHashTable *ids = g_hash_table_new(NULL, NULL);
  for (size_t i = 0; i < trace->count; i++) g_hash_table_add(ids, KEY(trace->events[i].id));
  return ids;
}

static bool follows_plan(const Trace *trace, const Plan *plan) {
  g_autoptr(GHashTable) ids = ids_of(trace);
  return has_kept_events(ids, plan) &&
         (!plan->last || g_hash_table_contains(ids, KEY(plan->last_id)) ||
          (plan->last->atomic.waits && trace->had_futile));
}

static void remember(Search *search, Trace *trace) {
  Known *known = g_new(Known, 1);
  *known = (Known){trace, ids_of(trace)};
  g_ptr_array_add(search->known, known);
  g_hash_table_add(search->signatures, KEY(trace->signature));
  for (size_t i = 0; i < trace->count; i++) {
    gpointer id = KEY(trace->events[i].id);
    if (!g_hash_table_contains(search->holders, id))
      g_hash_table_insert(search->holders, id, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(search->holders, id), known);
  }
  if (trace->mixes_sizes) note_gap(search, "atomics of different sizes overlap");
  if (trace->may_be_weak)
    note_gap(search, "weak memory may allow more orders than were run, because atomics on several "
                     "words depend on each other");
}

/* The ids of all that is known were made under the old rule for what commutes. */
static void start_over(Search *search) {
  g_hash_table_remove_all(search->holders);
  g_hash_table_remove_all(search->signatures);
  g_hash_table_remove_all(search->tried);
  g_ptr_array_set_size(search->known, 0);
  search->trace_at = search->later = search->earlier = 0;
  search->plan = (Plan){0};
}

void search_learn(Search *search, const json_t *report) {
  const json_t *log = json_object_get(report, "atomics");
  guint awaited = g_hash_table_size(search->awaited);
  Trace *trace = json_is_false(json_object_get(log, "cut"))
                     ? trace_new(json_object_get(log, "list"), search->awaited)
                     : NULL,
        *repeated = g_steal_pointer(&search->to_repeat);
  if (g_hash_table_size(search->awaited) != awaited) start_over(search);
  if (!trace) {
    note_gap(search, "a run makes more atomics than a search can take");
    search->is_blind = !search->known->len;
  } else if (!json_is_true(json_object_get(report, "order_followed")) ||
             !follows_plan(trace, &search->plan) ||
             (repeated && search->plan.trace && trace->had_futile)) {
    note_gap(search, "the program did not follow an order that it was given; its threads may wait "
                     "for each other in other ways, or its input may change from run to run");
  } else if (g_hash_table_contains(search->signatures, KEY(trace->signature))) {
    /* It differs from a known one only in its futile tries. */
  } else if (trace->had_futile) {
    search->to_repeat = g_steal_pointer(&trace);
  } else {
    remember(search, g_steal_pointer(&trace));
  }
  if (trace) trace_free(trace);
  if (repeated) trace_free(repeated);
}
