#include "tools/verify/trace.h"
#include "base/util.h"
#include "tools/common/files.h"

static bool overlap(const LoggedAtomic *a, const LoggedAtomic *b) {
  return a->owner == b->owner && a->word < b->word + b->words && b->word < a->word + a->words;
}

bool events_conflict(const Event *a, const Event *b) {
  return overlap(&a->atomic, &b->atomic) &&
         (!a->atomic.group || a->atomic.group != b->atomic.group);
}

uint64_t trace_id_after(const Trace *trace, const AtomicSet *earlier, const Event *event) {
  uint64_t sum = 0;
  for (size_t i = 0; i < trace->count; i++)
    if (atomic_set_has(earlier, i) && events_conflict(&trace->events[i], event))
      sum += trace->events[i].name;
  return mix_bits(mix_bits(sum) ^ event->name) + event->atomic.site;
}

static void name_event(const Trace *trace, Event *event) {
  ThreadName thread = event->atomic.thread;
  uint64_t made = 0;
  for (const Event *other = trace->events; other < event; other++)
    made += is_same_thread(other->atomic.thread, thread);
  event->name =
      mix_bits(mix_bits(mix_bits(mix_bits(thread.launch + 1) + thread.block) + thread.rank) + made);
}

/* A wait may end after some of the updates and not after others, in a way that taking them away one
 * at a time would never reach. */
static void separate_awaited_updates(Trace *trace, GHashTable *awaited) {
  Event *end = trace->events + trace->count;
  for (const Event *wait = trace->events; wait < end; wait++) {
    for (const Event *event = trace->events; wait->atomic.waits && event < end; event++)
      if (event->atomic.group && !event->atomic.is_load && overlap(&event->atomic, &wait->atomic))
        g_hash_table_add(awaited, GUINT_TO_POINTER(event->atomic.site));
  }
  for (Event *event = trace->events; event < end; event++)
    if (!event->atomic.is_load &&
        g_hash_table_contains(awaited, GUINT_TO_POINTER(event->atomic.site)))
      event->atomic.group = 0;
}

static void add_with_past(AtomicSet *set, size_t at, const AtomicSet *past) {
  atomic_set_add(set, at);
  atomic_set_join(set, past);
}

/* Weak memory keeps each word coherent: an atomic comes after those on its word that happen before
 * it, and after all that came before those. If every interleaving puts a conflicting atomic first
 * for no such reason, but because of other words, then a GPU need not. `coherent` has, for each
 * event, what precedes it for that reason or by conflicts on its word. */
static void order_event(Trace *trace, size_t at, AtomicSet *coherent) {
  Event *event = &trace->events[at];
  AtomicSet known = {0};
  for (size_t i = 0; i < at; i++) {
    const Event *other = &trace->events[i];
    if (!atomic_set_has(&event->atomic.after, i)) continue;
    add_with_past(&event->forced, i, &other->preceding);
    if (overlap(&other->atomic, &event->atomic)) add_with_past(&known, i, &coherent[i]);
  }
  event->preceding = event->forced;
  coherent[at] = known;
  for (size_t i = 0; i < at; i++) {
    const Event *other = &trace->events[i];
    if (!events_conflict(other, event)) continue;
    trace->mixes_sizes |=
        other->atomic.word != event->atomic.word || other->atomic.words != event->atomic.words;
    trace->may_be_weak |= atomic_set_has(&event->forced, i) && !atomic_set_has(&known, i);
    add_with_past(&event->preceding, i, &other->preceding);
    add_with_past(&coherent[at], i, &coherent[i]);
  }
}

static bool read_events(Trace *trace, const json_t *list) {
  trace->events = g_new0(Event, json_array_size(list) + 1);
  EACH_JSON(item, list) {
    LoggedAtomic *atomic = &trace->events[trace->count].atomic;
    if (item_at >= MOST_LOGGED_ATOMICS || !logged_atomic_parse(item, atomic)) return false;
    trace->had_futile |= atomic->is_futile;
    trace->count += !atomic->is_futile;
  }
  return true;
}

Trace *trace_new(const json_t *list, GHashTable *awaited) {
  Trace *trace = g_new0(Trace, 1);
  if (!read_events(trace, list)) {
    trace_free(trace);
    return NULL;
  }
  separate_awaited_updates(trace, awaited);
  g_autofree AtomicSet *coherent = g_new(AtomicSet, trace->count + 1);
  AtomicSet earlier = {0};
  for (size_t at = 0; at < trace->count; at++) {
    Event *event = &trace->events[at];
    name_event(trace, event);
    event->id = trace_id_after(trace, &earlier, event);
    trace->signature += mix_bits(event->id);
    atomic_set_add(&earlier, at);
    if (!trace->had_futile) order_event(trace, at, coherent);
  }
  return trace;
}

void trace_free(Trace *trace) {
  g_free(trace->events);
  g_free(trace);
}
