/* Reads that synchronisation does order after a write, and that may still miss it, because the
 * program has promised that no other thread writes there. */
#include "abi/cells.h"
#include "abi/hazards.h"
#include "emu/check/races/hold.h"
#include "emu/check/state.h"

/* The last plain write to `address`, if a thread of this launch made it; else 0. */
static Stamp write_of_launch(CheckedBlock *block, const Object *object, const char *address) {
  const Region *region = object->region;
  uint64_t offset = address - region->fast.base;
  cells_bring_up_to_date(region, offset);
  Stamp write = cell_load(&region->fast.writes[offset / 4]);
  if (write == SPLIT) write = cell_load(&region->byte_writes[offset]);
  if (write & STAMP_LIST) return 0; /* several threads wrote, which has been reported */
  write &= ~STAMP_TAINTED;
  bool is_earlier_block = object->kind == OBJECT_SHARED && region == block->launch.segment &&
                          write < tick_stamp(block->order.first_tick);
  if (!stamp_site(write) || is_earlier_block) return 0;
  return tick_owner(stamp_tick(write))->task == block->launch.task->record->serial ? write : 0;
}

static bool is_by_running_thread(const CheckedBlock *block, Stamp write) {
  return stamp_thread(write) == cuemu_now.thread->rank &&
         tick_owner(stamp_tick(write))->block == block->order.rank;
}

/* An unordered write is an ordinary race, and is reported as one. */
static bool is_ordered_write_of_another(CheckedBlock *block, Stamp write) {
  Actor actor = running_actor(block);
  return write && !is_by_running_thread(block, write) && order_of(&actor, write) != UNORDERED;
}

static bool locate_live(const char *address, const char *origin, uint32_t site, Object *object) {
  object_locate(cuemu_now.checked, origin, site, object);
  return object->region && object_admits(object, address, 1, false);
}

/* Returns NULL if the finding has been described before. `write` may be 0. */
static Finding *open_finding(const Object *object, const char *address, uint32_t site,
                             Stamp write) {
  CheckedBlock *block = cuemu_now.checked;
  FindingKind kind = object->kind == OBJECT_SHARED ? KIND_SHARED_RACE : KIND_GLOBAL_RACE;
  Finding *finding = finding_open(kind, SEVERITY_ERROR, place_of_running(block, site, "read"), NULL,
                                  object_name(object));
  if (!finding) return NULL;
  finding->places[0].label = emu_format(
      "read of %s by %s", object_element(object, address, site_in(block, site)->alignment).text,
      place_who(&finding->places[0]).text);
  if (!write) return finding;
  Place writer = place_of_stamp(block->launch.task->record, write, "write");
  finding_add_note(finding, writer, "another thread wrote it here")->label =
      emu_format("write by %s", place_who(&writer).text);
  return finding;
}

/* Without another thread's write, an atomic has changed the value, unless the thread itself wrote
 * through some other pointer. */
static bool is_stale(CheckedBlock *block, Stamp write, uint32_t reuse) {
  bool is_from_reused_site = stamp_site(write) == (reuse & REUSE_SITE);
  if (reuse & REUSE_SKIPPED)
    return is_from_reused_site && is_ordered_write_of_another(block, write);
  if (write && is_by_running_thread(block, write)) return is_from_reused_site;
  return !write || is_ordered_write_of_another(block, write);
}

static bool may_have_atomics(const Object *object, const char *address) {
  const CuemuRegion *region = &object->region->fast;
  return cell_load(&region->reads[(address - region->base) / 4]) & (STAMP_ATOMIC | STAMP_LIST);
}

bool cuemu_stale_read(const char *address, const char *origin, uint32_t reuse, const char *name,
                      uint32_t site) {
  CheckedBlock *block = cuemu_now.checked;
  Object object;
  if (!locate_live(address, origin, site, &object)) return false;
  Stamp write = write_of_launch(block, &object, address);
  if (!is_stale(block, write, reuse)) return false;
  /* An atomic leaves the write cell as it is, so that may hold a write from before the kept value.
   */
  if (write && (is_by_running_thread(block, write) || may_have_atomics(&object, address)))
    write = 0;
  Finding *finding = open_finding(&object, address, site, write);
  if (!finding) return true;
  finding->message = emu_format(
      "a read through the __restrict__ pointer '%s' may miss another thread's write", name);
  if (!(reuse & REUSE_SKIPPED))
    finding_add_note(finding, place_of_running(block, reuse & REUSE_SITE, "access"),
                     "the compiler may keep the value that the reading thread had here");
  finding_explain(finding, CAUSE_RESTRICT_EXCHANGE,
                  "threads exchange values through '%s', but its __restrict__ lets the compiler "
                  "assume that no other thread writes there, even across a barrier or a fence",
                  name);
  finding_advise(finding, "remove __restrict__ from '%s'", name);
  finding->mistake = (Mistake){finding->kernel, (uintptr_t)name};
  finding_close(finding);
  return true;
}

void cuemu_non_coherent_read(const char *address, const char *origin, uint32_t site) {
  CheckedBlock *block = cuemu_now.checked;
  Object object;
  if (!locate_live(address, origin, site, &object)) return;
  Stamp write = write_of_launch(block, &object, address);
  if (!is_ordered_write_of_another(block, write)) return;
  Finding *finding = open_finding(&object, address, site, write);
  if (!finding) return;
  finding->message =
      emu_format("a read through the read-only cache may miss another thread's write");
  finding->help = "__ldg and ld.global.nc are only for memory that the whole launch leaves "
                  "unchanged; use a plain read here";
  finding_close(finding);
}
