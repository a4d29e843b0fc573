/* Going back over what a speculative block has changed in global memory and its shadow. */
#include "abi/cells.h"
#include "emu/check/groups/state.h"

/* Returns the entry that ends at `*end`, and moves that to its start. */
INLINE const LogEntry *entry_before(const UndoLog *log, size_t *end) {
  const LogEntry *entry = (const LogEntry *)(log->bytes + *end) - 1;
  *end -= sizeof *entry + saved_bytes(entry);
  return entry;
}

/* A cell that another block has taken since stays as it is. The two blocks race there, which the
 * next run of this one finds. */
static void restore(const Speculation *speculation, const LogEntry *entry, uint64_t offset,
                    uint32_t width, Stamp old, const char *bytes) {
  Region *region = entry->region;
  if (width == 4 && cell_load(cells_at(region, offset, 4, true)) == SPLIT) {
    for (uint32_t i = 0; i < 4; i++) {
      /* A list belongs to one cell, and all its stamps were past. */
      restore(speculation, entry, offset + i, 1, as_list(old) ? 0 : old, bytes + i);
    }
    return;
  }
  Stamp *cell = cells_at(region, offset, width, entry->are_writes);
  if (!is_blocks_stamp(speculation, cell_load(cell))) return;
  if (entry->are_writes) memcpy(region->fast.base + offset, bytes, width);
  __atomic_store_n(cell, old, __ATOMIC_RELEASE);
}

void log_undo(Speculation *speculation) {
  UndoLog *log = &speculation->log;
  while (log->used) {
    const LogEntry *entry = entry_before(log, &log->used);
    const Stamp *old = (const Stamp *)(log->bytes + log->used);
    for (size_t i = 0; i < entry->count; i++)
      restore(speculation, entry, entry->offset + i * entry->width, entry->width, old[i],
              (const char *)(old + entry->count) + i * entry->width);
  }
}

/* ---- Accesses at the same instant ----
 *
 * Two workers may both test a cell before either has stored its stamp. Each looks again after a
 * fence, so at least one of them sees the other's. */

static bool is_of_other_block(const Speculation *speculation, Stamp held) {
  if (held >= STAMP_TAINTED) return false;
  const ChunkOwner *owner = tick_owner(stamp_tick(held));
  return owner->task == speculation->launch.task->record->serial &&
         owner->actor != speculation->order.actor;
}

SHARES_CELLS INLINE bool has_other_block(const Speculation *speculation, const Stamp *cells,
                                         uint32_t count) {
  Stamp horizon = speculation->horizon, now = speculation->now;
  if (count % STAMPS_PER_VECTOR == 0) {
    Stamps is_plain = ~(Stamps){0};
    for (uint32_t at = 0; at < count; at += STAMPS_PER_VECTOR) {
      Stamps held = *(const Stamps *)(cells + at);
      is_plain &= IS_BELOW(held, horizon) | IS_BELOW(held ^ now, tick_stamp(1));
    }
    if (all_hold(&is_plain)) return false;
  }
  for (uint32_t i = 0; i < count; i++) {
    Stamp held = cell_load(cells + i);
    if (held >= horizon && held - now >= tick_stamp(1) && is_of_other_block(speculation, held))
      return true;
  }
  return false;
}

SHARES_CELLS FOR_EACH_PROCESSOR static bool is_undisturbed(const Speculation *speculation) {
  for (size_t end = speculation->log.used; end;) {
    const LogEntry *entry = entry_before(&speculation->log, &end);
    for (int writes = !entry->are_writes; writes < 2; writes++)
      if (has_other_block(speculation, cells_at(entry->region, entry->offset, entry->width, writes),
                          entry->count))
        return false;
  }
  return true;
}

bool log_is_undisturbed(const Speculation *speculation) { return is_undisturbed(speculation); }
