#include "emu/check/races/copy_sources.h"
#include "emu/check/races/hold.h"
#include "abi/cells.h"
#include "emu/report/wording.h"

static bool is_launchs_write(const Actor *actor, Stamp stamp) {
  const TaskRecord *launch = actor->task->record;
  return stamp >= actor->task->start && !(stamp & STAMP_LIST) &&
         tick_owner(stamp_tick(stamp))->task == launch->serial &&
         kind_writes(launch->module->sites[stamp_site(stamp)].access);
}

Stamp source_last_write(const Actor *actor, const Region *region, const char *address) {
  uint64_t at = address - region->fast.base;
  cells_bring_up_to_date(region, at);
  Stamp write = __atomic_load_n(&region->fast.writes[at / 4], __ATOMIC_ACQUIRE);
  bool is_split = write == SPLIT;
  Stamp atomic = cell_load(is_split ? &region->byte_reads[at] : &region->fast.reads[at / 4]);
  if (atomic & STAMP_ATOMIC && is_launchs_write(actor, atomic)) return atomic;
  write = (is_split ? cell_load(&region->byte_writes[at]) : write) & ~STAMP_TAINTED;
  return is_launchs_write(actor, write) ? write : 0;
}

static void report(const Actor *actor, Region *region, const char *address, Stamp write,
                   Stamp copy) {
  const TaskRecord *launch = actor->task->record;
  Object object = object_of_region(region);
  uint32_t named = launch->module->sites[stamp_site(write)].variable;
  if (!object.variable && named) object.variable = &launch->module->variables[named];
  Place now = place_of_stamp(launch, write, "write"), before = place_of_stamp(launch, copy, "read");
  Finding *finding = finding_open_ranked(KIND_GLOBAL_RACE, SEVERITY_ERROR, now, &before,
                                         object_name(&object), INT32_MAX);
  if (!finding) return;
  finding->message =
      emu_format("global memory is overwritten while an asynchronous copy may still read it");
  finding->places[0].label = emu_format("write by %s", place_who(&now).text);
  finding->places[1].note =
      emu_format("%s is still being copied for %s", object_element(&object, address, 1).text,
                 place_who(&before).text);
  Phrase started = at_line(place_site(&before), &now), stored = at_line(place_site(&now), &now);
  finding_explain(finding, CAUSE_ASYNC_NOT_AWAITED,
                  "the copy%s may read its source at any time until it is waited for, and the "
                  "write%s comes before that",
                  started.text, stored.text);
  finding_advise(finding,
                 "wait for the copy before the write%s; other threads need a barrier after that "
                 "wait, unless they wait for its mbarrier too",
                 stored.text);
  finding_close(finding);
}

/* Ticks tell only within one actor. So another's write is blamed only if the block has made none.
 */
void report_changed_source(const Actor *actor, const char *source, uint32_t size, Stamp copy) {
  Region *region = source_region(source, size);
  const char *address = NULL;
  Stamp blamed = 0;
  for (const char *at = source; region && at < source + size; at++) {
    Stamp write = source_last_write(actor, region, at);
    bool is_own = write && tick_owner(stamp_tick(write))->actor == actor->block->actor;
    if (!write || (is_own ? stamp_tick(write) < stamp_tick(copy) : blamed != 0)) continue;
    address = at;
    blamed = write;
    if (is_own) break;
  }
  if (blamed) report(actor, region, address, blamed, copy);
}
