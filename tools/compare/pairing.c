/* Which buffer of one side is which of the other. Addresses differ, and a library may allocate more
 * on one side, so buffers of one kind and size pair up in the order of their allocation. */
#include "tools/compare/comparison.h"
#include "tools/compare/fields.h"

typedef bool Matcher(const Buffer *ours, const Buffer *theirs, const Recording *recording);

static bool agree_in(const Buffer *ours, const Buffer *theirs, const char *key) {
  return field_is(ours->record, key, text_field(theirs->record, key));
}

static bool same_symbol(const Buffer *ours, const Buffer *theirs, const Recording *recording) {
  (void)recording;
  return ours->size == theirs->size && agree_in(ours, theirs, "symbol");
}

/* Compilers disagree on the symbols of a file's own variables. */
static bool same_name(const Buffer *ours, const Buffer *theirs, const Recording *recording) {
  (void)recording;
  return ours->size == theirs->size && agree_in(ours, theirs, "name");
}

static bool is_needed_now(const Buffer *ours, const Buffer *theirs, const Recording *recording) {
  return ours->viewed_in == recording->launch_count && agree_in(ours, theirs, "name");
}

static gboolean collect_single(void *id, void *item, void *singles) {
  (void)id;
  const Buffer *buffer = item;
  if (!buffer->partner && !field_is(buffer->record, "kind", "heap"))
    g_queue_push_tail(singles, item);
  return false;
}

static void find_partner(Buffer *buffer, GQueue *candidates, Matcher *matches,
                         const Recording *recording) {
  for (GList *link = candidates->head; link; link = link->next) {
    Buffer *other = link->data;
    if (!agree_in(buffer, other, "kind") || !matches(buffer, other, recording)) continue;
    buffer->partner = other;
    other->partner = buffer;
    g_queue_delete_link(candidates, link);
    return;
  }
}

void pair_buffers(const Sides *sides) {
  static Matcher *const matchers[] = {same_symbol, same_name, is_needed_now};
  GQueue ours = G_QUEUE_INIT, theirs = G_QUEUE_INIT;
  g_tree_foreach(sides->ours->buffers, collect_single, &ours);
  g_tree_foreach(sides->theirs->buffers, collect_single, &theirs);
  for (size_t i = 0; i < G_N_ELEMENTS(matchers); i++)
    for (GList *link = ours.head; link; link = link->next)
      if (!((Buffer *)link->data)->partner)
        find_partner(link->data, &theirs, matchers[i], sides->ours);
  g_queue_clear(&ours);
  g_queue_clear(&theirs);
}
