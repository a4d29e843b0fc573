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

/* What the cell of a word would have held, had the line's summaries been spilled. */
static Stamp old_stamp(const LogEntry *entry, const CuemuLine *line, const char *cells,
                       uint32_t word) {
  EACH_BIT(at, line->used) {
    if ((line->are_writes >> at & 1) == entry->are_writes && line->words[at] >> word & 1)
      return summary_stamp(line, at, word);
  }
  return entry->width == LOGS_LINE_AND_CELLS ? ((const Stamp *)cells)[word] : 0;
}

static void restore_line(Speculation *speculation, const LogEntry *entry, const CuemuLine *line) {
  const char *bytes = (const char *)(line + 1),
             *cells = bytes + (entry->are_writes ? LINE_BYTES : 0);
  EACH_BIT(word, entry->count) {
    size_t at = (size_t)4 * word;
    restore(speculation, entry, entry->offset + at, 4, old_stamp(entry, line, cells, word),
            bytes + at);
  }
}

static void restore_cells(Speculation *speculation, const LogEntry *entry, const Stamp *old) {
  for (size_t i = 0; i < entry->count; i++)
    restore(speculation, entry, entry->offset + i * entry->width, entry->width, old[i],
            (const char *)(old + entry->count) + i * entry->width);
}

void log_undo(Speculation *speculation) {
  UndoLog *log = &speculation->log;
  while (log->used) {
    const LogEntry *entry = entry_before(log, &log->used);
    hold_cells(&speculation->hold, entry->region, entry->offset, 0);
    if (entry->width >= LOGS_LINE)
      restore_line(speculation, entry, (const CuemuLine *)log_end(log));
    else
      restore_cells(speculation, entry, log_end(log));
  }
  hold_release(&speculation->hold);
}
