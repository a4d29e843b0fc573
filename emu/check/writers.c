#include "emu/check/writers.h"
#include "abi/cells.h"
#include "base/util.h"
#include "emu/check/order/task_order.h"
#include "emu/check/order/ticks.h"
#include "emu/check/races/hold.h"

static bool is_atomic_write(Stamp stamp) {
  if (!(stamp & STAMP_ATOMIC)) return false;
  const TaskRecord *record = task_record(tick_owner(stamp_tick(stamp))->task);
  return record && record->module &&
         record->module->sites[stamp_site(stamp)].access == ACCESS_ATOMIC_WRITE;
}

/* The latest write in a cell, if it is later than `latest`. */
static Stamp latest_write(Stamp held, bool is_write_cell, Stamp latest) {
  const StampList *list = as_list(held);
  for (uint32_t i = 0; i < (list ? list->stamps.count : 1); i++) {
    Stamp stamp = (list ? list->stamps.items[i] : held) & ~STAMP_TAINTED;
    if (stamp > latest && (is_write_cell || is_atomic_write(stamp))) latest = stamp;
  }
  return latest;
}

static Writer writer_of(Stamp write, Stamp read, Stamp before) {
  Stamp last = latest_write(read, false, latest_write(write, true, before));
  Writer writer = {.tainted = (write & SPLIT) == STAMP_TAINTED};
  if (last == before) return writer;
  const ChunkOwner *owner = tick_owner(stamp_tick(last));
  return (Writer){owner->task, stamp_site(last), stamp_thread(last), writer.tainted, owner->block};
}

unsigned shadow_last_writers(const Region *region, uint64_t offset, uint32_t size,
                             uint64_t first_tick, Writer *writers) {
  const Stamp *writes = region->fast.writes + offset / 4, *reads = region->fast.reads + offset / 4;
  Stamp before = tick_stamp(larger(1, first_tick)) - 1;
  bool recent = false, split = false, found = false;
  for (uint32_t word = 0; word < (size + 3) / 4; word++) {
    cells_bring_up_to_date(region, offset + (uint64_t)4 * word);
    recent |= writes[word] > before || (reads[word] & (STAMP_ATOMIC | STAMP_LIST));
    split |= writes[word] == SPLIT;
  }
  unsigned step = split ? 1 : 4;
  for (uint32_t at = 0; recent && at < size; at += step) {
    Writer *writer = &writers[at / step];
    *writer = writes[at / 4] == SPLIT ? writer_of(region->byte_writes[offset + at],
                                                  region->byte_reads[offset + at], before)
                                      : writer_of(writes[at / 4], reads[at / 4], before);
    found |= writer->serial || writer->tainted;
  }
  return found ? step : 0;
}
