#include "emu/check/races/race_rule.h"

static AccessClass class_of_atomic(const CuemuSite *site, bool is_on_host) {
  return (site->access == ACCESS_ATOMIC_WRITE ? ATOMIC_WRITE : ATOMIC_READ) +
         (is_on_host ? ON_HOST : site->scope);
}

Newcomer newcomer_for(const Access *access) {
  Region *region = access->object->region;
  bool is_shared = region->kind == MEMORY_SHARED;
  AccessClass class = access->kind == ACCESS_READ ? PLAIN_READ
                      : access->kind == ACCESS_WRITE
                          ? PLAIN_WRITE
                          : class_of_atomic(access->site, !access->actor.task->record->module);
  return (Newcomer){access, region, class, is_shared,
                    is_shared ? tick_stamp(access->actor.block->epoch) : access->actor.task->start};
}

AccessClass class_of_stamp(const Newcomer *newcomer, Stamp earlier) {
  if (!(earlier & STAMP_ATOMIC)) return PLAIN_READ;
  const Actor *actor = &newcomer->access->actor;
  const TaskRecord *task = newcomer->is_shared ? actor->task->record : stamp_task(actor, earlier);
  if (task && task->module)
    return class_of_atomic(&task->module->sites[stamp_site(earlier)], false);
  const CuemuSite *site = stamp_source(actor, earlier);
  return site ? class_of_atomic(site, true) : ATOMIC_WRITE + CUEMU_SCOPE_SYSTEM;
}

bool is_of_same_block(const Newcomer *newcomer, Stamp earlier) {
  const BlockOrder *block = newcomer->access->actor.block;
  return newcomer->is_shared || (block && tick_owner(stamp_tick(earlier))->actor == block->actor);
}

/* The narrowest scope that includes both threads, if both are a kernel's. */
static unsigned scope_between(const Newcomer *newcomer, Stamp earlier) {
  const BlockOrder *block = newcomer->access->actor.block;
  if (newcomer->is_shared) return CUEMU_SCOPE_BLOCK;
  return block ? order_scope_between(block, tick_owner(stamp_tick(earlier))->actor)
               : CUEMU_SCOPE_SYSTEM;
}

static bool writes(AccessClass class) { return class >= ATOMIC_WRITE; }
static unsigned scope_of(AccessClass atomic) { return (atomic - ATOMIC_READ) % ATOMIC_CLASSES; }

bool scope_includes(const Newcomer *newcomer, Stamp earlier) {
  return scope_of(newcomer->class) >= scope_between(newcomer, earlier);
}

static bool conflict(AccessClass a, AccessClass b, unsigned needed_scope) {
  if (!writes(a) && !writes(b)) return false;
  if (!class_is_atomic(a) || !class_is_atomic(b)) return true;
  if (larger(scope_of(a), scope_of(b)) == ON_HOST) needed_scope = CUEMU_SCOPE_SYSTEM;
  return smaller(scope_of(a), scope_of(b)) < needed_scope;
}

bool conflicts_with_any(const Newcomer *newcomer, uint32_t classes) {
  unsigned farthest = newcomer->is_shared                        ? CUEMU_SCOPE_BLOCK
                      : newcomer->region->kind == MEMORY_CLUSTER ? CUEMU_SCOPE_CLUSTER
                      : tasks_use_other_devices()                ? CUEMU_SCOPE_SYSTEM
                                                                 : CUEMU_SCOPE_DEVICE;
  EACH_BIT(other, classes) {
    if (conflict(newcomer->class, other, farthest)) return true;
  }
  return false;
}

Order race_rule(const Newcomer *newcomer, Stamp earlier, bool is_plain_write) {
  if (earlier < newcomer->horizon) return ORDERED;
  AccessClass class = is_plain_write ? PLAIN_WRITE : class_of_stamp(newcomer, earlier);
  if (!conflict(newcomer->class, class, scope_between(newcomer, earlier))) return ORDERED;
  return order_of(&newcomer->access->actor, earlier);
}
