/* Loading the other side's memory into a running program. A patch is an address, a size and that
 * many bytes; one of size 0 lets the program go on. emu/observe/record/record_memory.c reads them.
 */
#include "tools/compare/comparison.h"

typedef struct {
  const Comparison *comparison;
  const Buffer *buffer;
  struct {
    uint64_t address, size;
  } head;
  guint8 bytes[RECORD_CHUNK];
} Patch;

static void send(Patch *patch) {
  fwrite(&patch->head, sizeof patch->head, 1, patch->comparison->patches);
  fwrite(patch->bytes, 1, patch->head.size, patch->comparison->patches);
  patch->head.size = 0;
}

/* Their pointer can be loaded only if it is null, or can be translated to one of our addresses. */
static bool can_be_loaded(const Difference *difference) {
  if (difference->how == HEAP_POINTER || difference->how == OTHER_POINTER) return false;
  return difference->scalar.type->kind != TYPE_POINTER || !difference->theirs ||
         difference->translated != difference->theirs;
}

static bool add_to_patch(const Difference *difference, void *context) {
  Patch *patch = context;
  uint64_t address = patch->buffer->address + difference->scalar.offset,
           size = difference->scalar.type->size;
  if (!can_be_loaded(difference)) return true;
  bool continues = address == patch->head.address + patch->head.size &&
                   patch->head.size + size <= sizeof patch->bytes;
  if (patch->head.size && !continues) send(patch);
  if (!patch->head.size) patch->head.address = address;
  memcpy(patch->bytes + patch->head.size, &difference->translated, size);
  patch->head.size += size;
  return true;
}

static gboolean patch_buffer(void *id, void *item, void *context) {
  (void)id;
  Patch *patch = context;
  patch->buffer = item;
  if (patch->buffer->partner)
    walk_differences(&patch->comparison->sides, patch->buffer, WALK_CHANGES, add_to_patch, patch);
  if (patch->head.size) send(patch);
  return false;
}

void send_patches(const Comparison *comparison, bool all) {
  static Patch patch;
  patch.comparison = comparison;
  /* A library's intermediate results are valid only for the kernels that produced them, which may
   * differ from ours. */
  if (all && !keeps_scratch(comparison->sides.ours))
    g_tree_foreach(comparison->sides.ours->buffers, patch_buffer, &patch);
  send(&patch);
  fflush(comparison->patches);
}
