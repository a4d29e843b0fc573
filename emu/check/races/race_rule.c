#include "emu/check/races/race_rule.h"

static AccessClass class_of_atomic(const CuemuSite *site) {
  return (site->access == ACCESS_ATOMIC_WRITE ? ATOMIC_WRITE : ATOMIC_READ) +
         (site->scope == CUEMU_SCOPE_BLOCK);
}

Newcomer newcomer_for(const Access *access) {
  Region *region = access->object->region;
  bool is_shared = region->kind == MEMORY_SHARED;
  AccessClass class = access->kind == ACCESS_READ    ? PLAIN_READ
                      : access->kind == ACCESS_WRITE ? PLAIN_WRITE
                                                     : class_of_atomic(access->site);
  return (Newcomer){access, region, class, is_shared,
                    is_shared ? tick_stamp(access->actor.block->epoch) : access->actor.task->start};
}

AccessClass class_of_stamp(const Newcomer *newcomer, Stamp earlier) {
  if (!(earlier & STAMP_ATOMIC)) return PLAIN_READ;
  const Actor *actor = &newcomer->access->actor;
  const CuemuSite *site = newcomer->is_shared
                              ? &actor->task->record->module->sites[stamp_site(earlier)]
                              : stamp_source(actor, earlier);
  return site ? class_of_atomic(site) : ATOMIC_WRITE;
}

bool is_of_same_block(const Newcomer *newcomer, Stamp earlier) {
  const BlockOrder *block = newcomer->access->actor.block;
  return newcomer->is_shared || (block && tick_owner(stamp_tick(earlier))->actor == block->actor);
}

static bool writes(AccessClass class) { return class >= ATOMIC_WRITE; }
static bool is_atomic(AccessClass class) { return class != PLAIN_READ && class != PLAIN_WRITE; }
static bool has_block_scope(AccessClass class) {
  return class == BLOCK_ATOMIC_READ || class == BLOCK_ATOMIC_WRITE;
}

static bool conflict(AccessClass a, AccessClass b, bool in_one_block) {
  if (!writes(a) && !writes(b)) return false;
  if (!is_atomic(a) || !is_atomic(b)) return true;
  return (has_block_scope(a) || has_block_scope(b)) && !in_one_block;
}

uint32_t conflicting_classes(const Newcomer *newcomer) {
  uint32_t classes = 0;
  for (AccessClass other = 0; other <= PLAIN_WRITE; other++)
    classes |= (uint32_t)conflict(newcomer->class, other, false) << other;
  return classes;
}

Order race_rule(const Newcomer *newcomer, Stamp earlier, bool is_plain_write) {
  if (earlier < newcomer->horizon) return ORDERED;
  AccessClass class = is_plain_write ? PLAIN_WRITE : class_of_stamp(newcomer, earlier);
  if (!conflict(newcomer->class, class, is_of_same_block(newcomer, earlier))) return ORDERED;
  return order_of(&newcomer->access->actor, earlier);
}
