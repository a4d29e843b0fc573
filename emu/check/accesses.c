/* The slow path of device accesses: races and taints, for an access that is within its object. */
#include "base/invariant.h"
#include "emu/check/async_copy.h"
#include "emu/check/async_reads.h"
#include "emu/check/races/flags.h"
#include "emu/check/races/shadow.h"
#include "emu/check/taints.h"
#include "emu/check/visits.h"
#include "emu/memory/segment.h"
#include <string.h>

Access check_describe(const Object *object, const char *address, uint32_t size, uint32_t site,
                      AccessKind kind) {
  CheckedBlock *block = cuemu_now.checked;
  const CuemuSite *source = site_in(block, site);
  Stamp stamp = tick_stamp(block->order.tick) |
                (Stamp)cuemu_now.thread->rank << STAMP_THREAD_SHIFT |
                (kind >= ACCESS_ATOMIC_READ ? STAMP_ATOMIC : 0) | site;
  /* A library's site is reported at the line of whoever called it, so it may be many findings. */
  bool depends_on_caller = source->flags & SITE_LIBRARY && cuemu_now.thread->depth;
  Repeats *repeats = depends_on_caller || block->launch.is_observed ? NULL : &block->repeats;
  return (Access){
      running_actor(block), object, address, size, kind, stamp, source, repeats, false, NULL};
}

void check_poison(CuemuScratch *value, uint32_t size) {
  for (uint32_t word = 0; word < (size + 3) / 4; word++) {
    memcpy(value->bytes + (size_t)4 * word, &(uint32_t){POISON}, 4);
    value->taints[word] = TAINT_POISONED;
  }
}

/* Taints are kept by word, with a bit for each byte. */
static void copy_taints(Taint *to, uint64_t to_offset, const Taint *from, uint64_t from_offset,
                        uint32_t size) {
  for (; (to_offset | from_offset) % 4 == 0 && size >= 4;
       size -= 4, to_offset += 4, from_offset += 4)
    to[to_offset / 4] = from[from_offset / 4];
  for (uint32_t i = 0; i < size; i++, to_offset++, from_offset++) {
    Taint source = from[from_offset / 4], bit = 1U << to_offset % 4, *target = &to[to_offset / 4];
    Taint others = *target & TAINT_BYTES & ~bit;
    if (source >> from_offset % 4 & 1)
      *target = (source & ~(Taint)TAINT_BYTES) | others | bit;
    else
      *target = others ? *target & ~bit : 0;
  }
}

static bool record(const Access *access, Taint *taints) {
  CheckedBlock *block = cuemu_now.checked;
  if (block->copies_in_flight) copies_check(block, access);
  if (block->slow_path_only && kind_writes(access->kind)) async_reads_check(block, access);
  if (block->reads_in_flight) async_reads_follow(block, access);
  if (block->cluster) visits_note_access(block, access);
  if (access->site->flags & SITE_POLL)
    flag_note_access(actor_thread(&access->actor), access->address);
  if (!(access->site->flags & SITE_ASYNC_COPY) || access->object->kind != OBJECT_GLOBAL)
    return shadow_access(access, taints);
  Access store = *access;
  store.stamp = async_reads_stamp_store(block, access->stamp);
  return shadow_access(&store, taints);
}

static void signal_if_volatile(const Access *access) {
  if (!(access->site->flags & SITE_VOLATILE)) return;
  bool writes = kind_writes(access->kind);
  check_signal(&(Signal){access->address, !writes, writes, true, .scope = CUEMU_SCOPE_SYSTEM});
}

/* Replaces each TAINT_UNWRITTEN by a taint that names this read. */
static void name_sources(const Access *access, Taint *taints, Stamp update) {
  bool is_whole = access->site->flags & SITE_WHOLE_COPY;
  for (uint32_t at = 0; at < access->size; at += 4) {
    Taint *taint = &taints[at / 4];
    if (!taint_is_unwritten(*taint)) continue;
    Taint named = is_whole ? taint_of_read(access, at, smaller(4, access->size - at), 0)
                           : taint_of_read(access, 0, access->size, update);
    *taint = named ? (named & ~(Taint)TAINT_BYTES) | (*taint & TAINT_BYTES) : 0;
  }
}

void check_read(const Access *access, Taint *taints) {
  const Object *object = access->object;
  if (!object->region) {
    memset(taints, 0, round_up(access->size, 4));
    if (object->taints)
      copy_taints(taints, 0, object->taints, access->address - object->base, access->size);
    return;
  }
  Stamp update = taint_last_update(access, access->address);
  bool is_tainted = record(access, taints);
  signal_if_volatile(access);
  if (is_tainted) name_sources(access, taints, update);
}

void check_write(Access *access, Taint *taints) {
  const Object *object = access->object;
  if (!object->region) {
    if (object->taints)
      copy_taints(object->taints, access->address - object->base, taints, 0, access->size);
    return;
  }
  /* Two pieces of garbage are equal only by accident. */
  if (access->keeps_value && taints_hold_garbage(taints, access->size)) access->keeps_value = false;
  if (object->kind == OBJECT_GLOBAL) taints_store_globally(access, taints);
  record(access, taints);
  signal_if_volatile(access);
}

/* Returns the taint of the value that the atomic found. */
static Taint follow_atomic_taints(const Access *access, unsigned op, Taint found, Taint operand) {
  bool replaces = op == CUEMU_ATOMIC_STORE || op == CUEMU_ATOMIC_EXCH;
  uint32_t site = stamp_site(access->stamp);
  bool was_unwritten = taint_is_unwritten(found);
  if (was_unwritten)
    found = taint_of_read(access, 0, access->size, taint_last_update(access, access->address));
  if (op == CUEMU_ATOMIC_LOAD) return found;
  if (access->object->kind == OBJECT_SHARED) {
    if (replaces)
      shadow_set_written(access, operand);
    else if (!was_unwritten)
      shadow_set_written(access, (found ? found : operand) & ~(Taint)TAINT_COPIED);
    return found;
  }
  if (operand) cuemu_taint_used(operand, USE_GLOBAL_STORE, site);
  if (found && !replaces) cuemu_taint_used(found, USE_GLOBAL_STORE, site);
  shadow_set_written(access, 0);
  return replaces ? found : 0;
}

Taint check_atomic(const Access *access, const Signal *signal, unsigned op, Taint operand) {
  Taint taints[2] = {0}, found = 0;
  if (record(access, taints) || operand)
    found = follow_atomic_taints(access, op, larger(taints[0], taints[1]), operand);
  check_signal(signal);
  return found;
}

bool check_is_being_copied(const Access *access) { return copies_find(cuemu_now.checked, access); }

bool access_initialises(const Access *access) {
  if (access->kind != ACCESS_ATOMIC_WRITE) return access->kind == ACCESS_WRITE;
  const CuemuRegion *segment = &access->object->region->fast;
  return access->object->region != cuemu_now.checked->launch.segment ||
         segment->writes[(access->address - segment->base) / 4] >=
             tick_stamp(access->actor.block->first_tick);
}

/* ---- Holding the fast paths against the slow one ---- */

bool cuemu_rules_accept(const char *address, const char *origin, uint32_t size, uint32_t site,
                        AccessKind kind) {
  CheckedBlock *block = cuemu_now.checked;
  Object object;
  object_locate(block, origin, site, &object);
  if (!object.region || !object_admits(&object, address, size, kind_writes(kind)) ||
      !is_aligned(site_in(block, site), address))
    return false;
  Access access = check_describe(&object, address, size, site, kind);
  Hold hold = {0};
  bool finds_nothing = shadow_finds_nothing(&hold, &access);
  hold_release(&hold);
  return finds_nothing && !copies_find(block, &access);
}

void cuemu_assert_accepted(bool rules_accept, const char *address, const char *origin,
                           uint32_t size, uint32_t site, AccessKind kind) {
  INVARIANT(rules_accept);
  Object object;
  object_locate(cuemu_now.checked, origin, site, &object);
  Access access = check_describe(&object, address, size, site, kind);
  /* In global memory, another worker may have replaced the stamp already. */
  INVARIANT(object.kind != OBJECT_SHARED || shadow_remembers(&access));
}
