/* Plain and volatile device accesses that the inline checks could not settle. */
#include "emu/check/access.h"
#include "emu/check/faults/fault.h"
#include "emu/check/faults/repeats.h"
#include "emu/check/races/flags.h"
#include "emu/check/taints.h"
#include "emu/execute/fibers/abort.h"
#include "emu/execute/fibers/schedule.h"
#include "emu/execute/tasks/observer.h"
#include <string.h>

SpinLock *access_lock_at(const void *address) {
  static SpinLock locks[256];
  SpinLock *lock = &locks[(uintptr_t)address / 64 % COUNT_OF(locks)];
  spin_lock(lock);
  return lock;
}

static bool is_excused(Thread *thread, uint32_t site) {
  bool excused = thread->excused_site == site;
  thread->excused_site = 0;
  return excused;
}

static bool admit(Block *block, const Object *object, const char *address, uint64_t size,
                  uint32_t site, AccessKind kind) {
  Thread *thread = current_thread();
  bool admitted =
      object_admits(object, address, size, kind == ACCESS_WRITE || kind == ACCESS_ATOMIC_WRITE);
  uint32_t alignment = block_site(block, site)->alignment;
  bool misaligned = alignment && (uintptr_t)address & (alignment - 1);
  if (admitted && !misaligned) return true;
  if (object->kind == OBJECT_UNALLOCATED || object->kind == OBJECT_HOST)
    abort_after_block(block, DEVICE_ILLEGAL_ADDRESS);
  /* A GPU may keep a local variable in registers, where alignment means nothing. */
  if (admitted && object->region) abort_after_block(block, DEVICE_MISALIGNED_ADDRESS);
  if (is_excused(thread, site)) return admitted;
  bool is_freed = object->region && object->region->freed;
  Occurrence occurrence = {
      site,
      ~(object->kind << 3 | is_freed << 2 | object_holds(object, address, size) << 1 | admitted),
      object->variable};
  if (repeats_count(block, occurrence)) return admitted;
  Place place = place_of_thread(block, thread, site, access_name(kind));
  if (admitted)
    fault_misaligned(place, object, address, size, alignment);
  else
    fault_report(place, object, address, size);
  repeats_learn(block, occurrence);
  return admitted;
}

bool access_resolve(Block *block, const char *address, const char *origin, uint64_t size,
                    uint32_t site, AccessKind kind, Object *object) {
  object_locate(block, origin, site, object);
  return admit(block, object, address, size, site, kind);
}

static void poison(CuemuScratch *value, uint32_t size) {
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

static void name_origins(Block *block, const Access *access, uint32_t site, Taint *taints) {
  bool whole = access->site->flags & SITE_WHOLE_COPY;
  for (uint32_t at = 0; at < access->size; at += 4) {
    Taint *taint = &taints[at / 4];
    if (!taint_is_unwritten(*taint)) continue;
    Taint origin = whole
                       ? origin_of_read(block, access->object, access->address + at,
                                        smaller(4, access->size - at), site)
                       : origin_of_read(block, access->object, access->address, access->size, site);
    *taint = origin ? (origin & ~(Taint)TAINT_BYTES) | (*taint & TAINT_BYTES) : 0;
  }
}

static void read_visible(Block *block, const Object *object, const char *address, uint32_t size,
                         uint32_t site, CuemuScratch *value) {
  bool is_volatile = block_site(block, site)->flags & SITE_VOLATILE;
  schedule_before_access(block, site, is_volatile);
  Access access = access_by_thread(block, object, address, size, site, ACCESS_READ);
  if (access.site->flags & SITE_POLL) flag_note_access(access.actor.thread, address);
  SpinLock *lock = is_volatile ? access_lock(object, address) : NULL;
  bool tainted = shadow_access(&access, value->taints);
  memcpy(value->bytes, address, size);
  if (is_volatile)
    order_signal(&access.actor, &(Signal){address, .reads = true, .is_volatile = true,
                                          .scope = CUEMU_SCOPE_SYSTEM});
  access_unlock(lock);
  if (block->grid->observed) NOTIFY(accessed, &access);
  if (tainted) name_origins(block, &access, site, value->taints);
  if (is_volatile) schedule_after_poll(block, address, site);
}

static void read_object(Block *block, const Object *object, const char *address, uint32_t size,
                        uint32_t site, CuemuScratch *value) {
  if (object->region) {
    read_visible(block, object, address, size, site, value);
    return;
  }
  memcpy(value->bytes, address, size);
  memset(value->taints, 0, sizeof value->taints);
  if (object->taints) copy_taints(value->taints, 0, object->taints, address - object->base, size);
}

void cuemu_read(const char *address, const char *origin, uint32_t size, uint32_t site) {
  Block *block = current_block;
  Object object;
  CuemuScratch value; /* other threads may run before this one is done */
  if (access_resolve(block, address, origin, size, site, ACCESS_READ, &object))
    read_object(block, &object, address, size, site, &value);
  else
    poison(&value, size);
  Taint spread = block_site(block, site)->flags & SITE_WHOLE_COPY ? 0 : TAINT_BYTES;
  memcpy(cuemu_now.read.bytes, value.bytes, sizeof value.bytes);
  for (uint32_t word = 0; word < (size + 3) / 4; word++)
    cuemu_now.read.taints[word] = value.taints[word] ? value.taints[word] | spread : 0;
}

/* A scalar that goes to global memory is used. A whole object only passes its taints on. */
static void settle_global_taints(const CuemuSite *source, uint32_t site, uint32_t size,
                                 Taint *taints) {
  bool whole = source->flags & SITE_WHOLE_COPY;
  Taint used = 0;
  for (Taint *taint = taints; taint < taints + (size + 3) / 4; taint++) {
    if (whole && taint_is_of_local(*taint)) *taint = 0; /* its number is the module's own */
    if (whole && (*taint | TAINT_BYTES) != TAINT_POISONED) continue;
    used = larger(used, *taint);
    *taint = 0;
  }
  if (used) cuemu_taint_used(used, USE_GLOBAL_STORE, site);
}

static void write_visible(Block *block, const Object *object, char *address, uint32_t size,
                          uint32_t site, CuemuScratch *value) {
  const CuemuSite *source = block_site(block, site);
  bool is_volatile = source->flags & SITE_VOLATILE;
  if (object->kind == OBJECT_GLOBAL) settle_global_taints(source, site, size, value->taints);
  schedule_before_access(block, site, is_volatile);
  Access access = access_by_thread(block, object, address, size, site, ACCESS_WRITE);
  if (source->flags & SITE_POLL) flag_note_access(access.actor.thread, address);
  /* Two workers may write the same value, and each has to see the other's whole or not at all. */
  SpinLock *lock = access_lock(object, address);
  access.keeps_value = memcmp(address, value->bytes, size) == 0;
  shadow_access(&access, value->taints);
  memcpy(address, value->bytes, size);
  if (is_volatile)
    order_signal(&access.actor, &(Signal){address, .writes = true, .is_volatile = true,
                                          .scope = CUEMU_SCOPE_SYSTEM});
  access_unlock(lock);
  if (block->grid->observed) NOTIFY(accessed, &access);
  if (access.keeps_value) return;
  cuemu_made_progress();
  if (is_volatile) schedule_after_signal(block);
}

static void write_object(Block *block, const Object *object, char *address, uint32_t size,
                         uint32_t site, CuemuScratch *value) {
  if (object->region) {
    write_visible(block, object, address, size, site, value);
    return;
  }
  if (memcmp(address, value->bytes, size) != 0) cuemu_made_progress();
  memcpy(address, value->bytes, size);
  if (object->taints) copy_taints(object->taints, address - object->base, value->taints, 0, size);
}

void cuemu_write(char *address, const char *origin, uint32_t size, uint32_t site) {
  Block *block = current_block;
  CuemuScratch value = cuemu_now.written; /* other threads may run before this one is done */
  Object object;
  if (access_resolve(block, address, origin, size, site, ACCESS_WRITE, &object))
    write_object(block, &object, address, size, site, &value);
}

void cuemu_copy(char *to, const char *to_origin, const char *from, const char *from_origin,
                uint64_t size, uint32_t site) {
  if (!size) return;
  Block *block = current_block;
  Object source, target;
  bool readable = access_resolve(block, from, from_origin, size, site, ACCESS_READ, &source);
  if (!access_resolve(block, to, to_origin, size, site + 1, ACCESS_WRITE, &target)) return;
  bool backwards = (uintptr_t)to - (uintptr_t)from < size;
  for (uint64_t done = 0, count; done < size; done += count) {
    count = smaller(CUEMU_MAX_ACCESS, size - done);
    uint64_t at = backwards ? size - done - count : done;
    CuemuScratch value;
    if (readable)
      read_object(block, &source, from + at, count, site, &value);
    else
      poison(&value, count);
    write_object(block, &target, to + at, count, site + 1, &value);
  }
}

void cuemu_fill(char *to, const char *origin, uint32_t byte, uint64_t size, uint32_t site) {
  Block *block = current_block;
  Object target;
  if (!size || !access_resolve(block, to, origin, size, site, ACCESS_WRITE, &target)) return;
  CuemuScratch value = {0};
  memset(value.bytes, (int)byte, sizeof value.bytes);
  for (uint64_t at = 0; at < size; at += CUEMU_MAX_ACCESS)
    write_object(block, &target, to + at, smaller(CUEMU_MAX_ACCESS, size - at), site, &value);
}

void cuemu_local_fault(int64_t offset, uint32_t size, uint32_t site) {
  Block *block = current_block;
  const CuemuSite *source = block_site(block, site);
  const CuemuVariable *variable = &block->grid->launch.module->variables[source->variable];
  /* Only distances matter, so any aligned address can stand for the variable's. */
  Object object = {variable->kind == VARIABLE_LITERAL ? OBJECT_READ_ONLY : OBJECT_LOCAL,
                   block->stacks.slab,
                   variable->size,
                   NULL,
                   NULL,
                   variable};
  admit(block, &object, (const char *)((uintptr_t)object.base + offset), size, site,
        source->access);
  poison(&cuemu_now.read, size);
}
