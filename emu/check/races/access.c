#include "emu/check/races/access.h"
#include "emu/check/faults/fault.h"

static const CuemuSite *host_sites[CUEMU_MAX_SITES];
static atomic_uint host_site_count;

/* Two threads may number one site twice, which does no harm. */
uint32_t host_site_number(const CuemuSite *site) {
  if (!site) return 0;
  uint32_t *field = (uint32_t *)&site->number, number = __atomic_load_n(field, __ATOMIC_ACQUIRE);
  if (number || host_site_count >= CUEMU_MAX_SITES / 2) return number;
  number = ++host_site_count;
  host_sites[number] = site;
  __atomic_store_n(field, number, __ATOMIC_RELEASE);
  return number;
}

const TaskRecord *stamp_task(const Actor *actor, Stamp stamp) {
  uint32_t serial = tick_owner(stamp_tick(stamp))->task;
  return serial == actor->task->record->serial ? actor->task->record : task_record(serial);
}

const CuemuSite *stamp_source(const Actor *actor, Stamp stamp) {
  const TaskRecord *task = stamp_task(actor, stamp);
  if (!task) return NULL;
  return task->module ? &task->module->sites[stamp_site(stamp)] : host_sites[stamp_site(stamp)];
}

Place place_of_access(const Access *access) {
  const Actor *actor = &access->actor;
  const char *name = access_name(access->kind);
  if (!actor->block) return place_on_host(access->site, actor->task->record, name);
  return place_of_thread(actor->task->record, actor->block->rank, cuemu_now.thread,
                         stamp_site(access->stamp), name);
}

Place place_of_stamp(const TaskRecord *task, Stamp stamp, const char *access) {
  if (!task->module) return place_on_host(host_sites[stamp_site(stamp)], task, access);
  return place_in_launch(task, tick_owner(stamp_tick(stamp))->block, stamp_thread(stamp),
                         stamp_site(stamp), access);
}
