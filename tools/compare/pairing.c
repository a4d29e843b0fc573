/* Pairing each of our buffers with one of the other side's. Addresses differ, and a library may
 * allocate more buffers on one side. Buffers that both sides pass as the same parameter are paired
 * first. Other buffers of the same kind and size are paired in the order of their allocation. */
#include "tools/compare/comparison.h"
#include "tools/diff/parameters.h"
#include "tools/recording/fields.h"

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
    buffer->was_passed = other->was_passed = false;
    g_queue_delete_link(candidates, link);
    return;
  }
}

static Buffer *buffer_passed(const Recording *recording, const guint8 *bytes) {
  uint64_t address;
  memcpy(&address, bytes, sizeof address);
  Buffer *buffer = buffer_at(recording, address);
  /* On a GPU the next buffer may begin where one ends. */
  return buffer && address != buffer->address + buffer->size ? buffer : NULL;
}

/* Pairs buffers that were passed as the same parameter. This replaces a pairing by order of
 * allocation, but not one from an earlier launch's parameters. */
static void pair_for_good(Buffer *ours, Buffer *theirs) {
  if (!ours || !theirs || !agree_in(ours, theirs, "kind") || !same_name(ours, theirs, NULL)) return;
  if ((ours->partner && ours->was_passed) || (theirs->partner && theirs->was_passed)) return;
  if (ours->partner) ours->partner->partner = NULL;
  if (theirs->partner) theirs->partner->partner = NULL;
  ours->partner = theirs;
  theirs->partner = ours;
  ours->was_passed = theirs->was_passed = true;
}

static void pair_by_parameters(const Sides *sides) {
  const json_t *ours = first_kernel(sides->ours), *theirs = first_kernel(sides->theirs);
  if (parameter_count(ours) != parameter_count(theirs) || is_library_launch(sides->ours)) return;
  for (size_t i = 0; i < parameter_count(ours); i++) {
    g_autoptr(GByteArray) here = parameter_bytes(ours, i);
    g_autoptr(GByteArray) there = parameter_bytes(theirs, i);
    const Type *type = parameter_type(sides->ours->types, ours, i);
    for (uint64_t at = 0; here->len == there->len && at + sizeof(uint64_t) <= here->len;
         at += sizeof(uint64_t)) {
      const Type *scalar = type ? scalar_at(type, &(uint64_t){at}, NULL) : NULL;
      if (!type || (scalar && scalar->kind == TYPE_POINTER))
        pair_for_good(buffer_passed(sides->ours, here->data + at),
                      buffer_passed(sides->theirs, there->data + at));
    }
  }
}

void pair_buffers(const Sides *sides) {
  pair_by_parameters(sides);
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
