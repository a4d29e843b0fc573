/* Carrying out the accesses of checked code that the fast paths have not accepted. Each may let
 * other threads run first, and is shown to the checker and the observers. */
#include "abi/mbarrier.h"
#include "abi/step_log.h"
#include "emu/check/hazards/misuse.h"
#include "emu/execute/fibers/abort.h"
#include "emu/execute/fibers/cluster.h"
#include "emu/execute/fibers/deadlock.h"
#include "emu/execute/fibers/schedule.h"
#include "emu/execute/tasks/observer.h"
#include "emu/execute/tasks/steering.h"
#include "emu/execute/weak/weak_memory.h"
#include "emu/memory/arena.h"
#include "emu/memory/atomic_op.h"
#include "emu/memory/locks.h"
#include <string.h>

/* False if the access must not be carried out. */
static bool resolve(const char *address, const char *origin, uint64_t size, uint32_t site,
                    AccessKind kind, Object *object) {
  Verdict verdict = check_bounds(address, origin, size, site, kind, object);
  if (verdict == VERDICT_ALLOWED && kind_writes(kind) && object->region &&
      object->region->is_read_only) {
    check_write_to_read_only(object, address, site);
    return false;
  }
  if (verdict == VERDICT_MISALIGNED) abort_after_block(current_block, DEVICE_MISALIGNED_ADDRESS);
  if (verdict == VERDICT_ILLEGAL_ADDRESS) abort_after_block(current_block, DEVICE_ILLEGAL_ADDRESS);
  return verdict == VERDICT_ALLOWED || verdict == VERDICT_MISALIGNED;
}

static SpinLock *lock_if_global(const Object *object, const void *address) {
  return object->kind == OBJECT_GLOBAL ? lock_address(address) : NULL;
}

/* Whether the access is volatile, and to memory that other threads can reach. */
static bool is_visible_volatile(const Block *block, const Object *object, uint32_t site) {
  return object->region && block_site(block, site)->flags & SITE_VOLATILE;
}

/* A stale read has been reported as a race, so what follows from its value is not. While the
 * deadlock watch is on, a spin has to see all that there is to see. */
static void maybe_read_stale(const Access *access, CuemuScratch *value) {
  if (!weak_read(access, value->bytes, !watch_is_on())) return;
  for (uint32_t word = 0; word < (access->size + 3) / 4; word++)
    if (!value->taints[word]) value->taints[word] = TAINT_POISONED;
}

/* Describes an access once nothing holds it back any more. */
static Access in_its_turn(const Object *object, const char *address, uint32_t size, uint32_t site,
                          AccessKind kind) {
  for (;; schedule_hold(current_block, site)) {
    Access access = check_describe(object, address, size, site, kind);
    if (!steering.holds_access || !object->region || !steering.holds_access(&access)) return access;
  }
}

static void read_object(Block *block, const Object *object, const char *address, uint32_t size,
                        uint32_t site, CuemuScratch *value) {
  bool is_volatile = is_visible_volatile(block, object, site);
  if (object->region) schedule_before_access(block, site, is_volatile);
  Access access = in_its_turn(object, address, size, site, ACCESS_READ);
  SpinLock *lock = is_volatile ? lock_if_global(object, address) : NULL;
  check_read(&access, value->taints);
  memcpy(value->bytes, address, size);
  if (block->slice.is_weak && object->region) maybe_read_stale(&access, value);
  unlock_address(lock);
  if (object->region && block->grid->observed) NOTIFY(accessed, &access);
  if (is_volatile) schedule_after_poll(block, address, site);
}

void cuemu_read(const char *address, const char *origin, uint32_t size, uint32_t site) {
  Block *block = current_block;
  Object object;
  CuemuScratch value; /* other threads may use cuemu_now.read before this one is done */
  if (resolve(address, origin, size, site, ACCESS_READ, &object))
    read_object(block, &object, address, size, site, &value);
  else
    check_poison(&value, size);
  /* One bad byte spoils a whole scalar. */
  Taint spread =
      block_site(block, site)->flags & (SITE_WHOLE_COPY | SITE_ONLY_MOVES) ? 0 : TAINT_BYTES;
  memcpy(cuemu_now.read.bytes, value.bytes, sizeof value.bytes);
  for (uint32_t word = 0; word < (size + 3) / 4; word++)
    cuemu_now.read.taints[word] = value.taints[word] ? value.taints[word] | spread : 0;
}

static void write_object(Block *block, const Object *object, char *address, uint32_t size,
                         uint32_t site, CuemuScratch *value) {
  bool is_volatile = is_visible_volatile(block, object, site);
  if (object->region) schedule_before_access(block, site, is_volatile);
  Access access = in_its_turn(object, address, size, site, ACCESS_WRITE);
  /* Two workers may write the same value, and each has to see the other's whole or not at all. */
  SpinLock *lock = lock_if_global(object, address);
  bool keeps_value = access.keeps_value = memcmp(address, value->bytes, size) == 0;
  access.bytes = (const char *)value->bytes;
  bool lasts = !block->slice.is_weak || !object->region || weak_write(&access);
  check_write(&access, value->taints);
  if (lasts) memcpy(address, value->bytes, size);
  unlock_address(lock);
  if (object->region && block->grid->observed) NOTIFY(accessed, &access);
  if (keeps_value) return;
  cuemu_made_progress();
  if (is_volatile) schedule_after_signal(block);
}

void cuemu_write(char *address, const char *origin, uint32_t size, uint32_t site) {
  CuemuScratch value = cuemu_now.written; /* other threads may use it before this one is done */
  Object object;
  if (resolve(address, origin, size, site, ACCESS_WRITE, &object))
    write_object(current_block, &object, address, size, site, &value);
}

void cuemu_copy(char *to, const char *to_origin, const char *from, const char *from_origin,
                uint64_t size, uint32_t site) {
  if (!size) return;
  Block *block = current_block;
  Object source, target;
  bool readable = resolve(from, from_origin, size, site, ACCESS_READ, &source);
  if (!resolve(to, to_origin, size, site + 1, ACCESS_WRITE, &target)) return;
  bool backwards = (uintptr_t)to - (uintptr_t)from < size;
  for (uint64_t done = 0, count; done < size; done += count) {
    count = smaller(CUEMU_MAX_ACCESS, size - done);
    uint64_t at = backwards ? size - done - count : done;
    CuemuScratch value;
    if (readable)
      read_object(block, &source, from + at, count, site, &value);
    else
      check_poison(&value, count);
    write_object(block, &target, to + at, count, site + 1, &value);
  }
}

void cuemu_fill(char *to, const char *origin, uint32_t byte, uint64_t size, uint32_t site) {
  Object target;
  if (!size || !resolve(to, origin, size, site, ACCESS_WRITE, &target)) return;
  CuemuScratch value = {0};
  memset(value.bytes, (int)byte, sizeof value.bytes);
  for (uint64_t at = 0; at < size; at += CUEMU_MAX_ACCESS)
    write_object(current_block, &target, to + at, smaller(CUEMU_MAX_ACCESS, size - at), site,
                 &value);
}

void cuemu_assigned(const CuemuNamedLocal *local, uint64_t bits, uint32_t is_known) {
  Assignment assignment = {local, bits, is_known};
  if (current_block->grid->observed) NOTIFY(assigned, &assignment);
}

/* ---- Atomics. The result's taint is left in cuemu_now.results[0]. ---- */

static Signal signal_of(const char *address, uint32_t how, uint32_t order, uint64_t value,
                        uint64_t expected, uint64_t old, const CuemuSite *site) {
  unsigned op = CUEMU_ATOMIC_OP(how);
  uint64_t left = atomic_combine(how, old, value, expected);
  bool is_mbarrier = site->flags & SITE_MBARRIER, arrives = is_mbarrier && op != CUEMU_ATOMIC_LOAD;
  return (Signal){.address = address,
                  .reads = op != CUEMU_ATOMIC_STORE,
                  .writes = op != CUEMU_ATOMIC_LOAD && (op != CUEMU_ATOMIC_CAS || old == expected),
                  .scope = CUEMU_ATOMIC_SCOPE(how),
                  .order = order,
                  .ignores_result = arrives || site->flags & SITE_RESULT_UNUSED,
                  .may_lock = site->flags & SITE_MAY_LOCK,
                  .found = old,
                  .left = left,
                  .ends_phase = arrives && (old ^ left) >> PARITY_SHIFT & 1,
                  .tests_phase = is_mbarrier && !arrives};
}

static void finish_atomic(Block *block, const char *address, uint32_t site, bool changed,
                          Taint found) {
  if (changed) {
    if (watch_is_on()) cuemu_made_progress();
    schedule_after_signal(block);
  } else if (!(block_site(block, site)->flags & SITE_RESULT_UNUSED)) {
    schedule_after_poll(block, address, site);
  }
  cuemu_now.results[0] = found ? found | TAINT_BYTES : 0;
}

void __cuemu_note_part(unsigned offset, unsigned bytes, int only_stores) {
  current_block->noted_part = (AtomicPart){offset, bytes, only_stores};
}

static uint64_t part_mask(AtomicPart part) {
  return UINT64_MAX >> (64 - 8 * part.size) << 8 * part.offset;
}

static uint64_t bits_in(AtomicPart part, uint64_t word) {
  return (word & part_mask(part)) >> 8 * part.offset;
}

/* An atomic that would change bits outside the noted part is meant for its whole word after all. */
static AtomicPart meant_part(const Block *block, uint32_t site, uint32_t size, uint64_t changes) {
  AtomicPart part = block->noted_part;
  bool is_part = block_site(block, site)->flags & SITE_WIDENED && part.offset + part.size <= size &&
                 !(changes & ~part_mask(part));
  return is_part ? part : (AtomicPart){0, size, false};
}

/* Sequentially consistent loads get the newest value. So do the tests of an mbarrier, which are
 * loads of 8 bytes with the cluster's scope. */
static bool may_load_stale(uint32_t how, uint32_t order) {
  return CUEMU_ATOMIC_OP(how) == CUEMU_ATOMIC_LOAD && order != CUEMU_ACQ_REL && !watch_is_on() &&
         how != CUEMU_ATOMIC_HOW(CUEMU_ATOMIC_LOAD, 8, CUEMU_SCOPE_CLUSTER);
}

/* For an atomic that has been applied. `found` points to the bytes of its result. */
static void weaken_atomic(const Access *access, Signal *signal, char *found, bool may_be_stale) {
  if (signal->writes)
    weak_atomic_write(access, found, signal->reads);
  else if (weak_read(access, found, may_be_stale))
    signal->reads = false; /* the older store has released nothing */
}

static uint64_t slow_atomic(char *address, const char *origin, uint64_t value, uint64_t expected,
                            uint32_t how, uint32_t order, Taint taint, uint32_t site) {
  Block *block = current_block;
  unsigned op = CUEMU_ATOMIC_OP(how), size = CUEMU_ATOMIC_BYTES(how);
  AccessKind kind = op == CUEMU_ATOMIC_LOAD ? ACCESS_ATOMIC_READ : ACCESS_ATOMIC_WRITE;
  Object object;
  bool changed;
  AtomicPart part = meant_part(block, site, size, value ^ expected);
  char *meant = address + part.offset;
  if (!resolve(meant, origin, part.size, site, kind, &object) || (uintptr_t)address % size) {
    cuemu_now.results[0] = TAINT_POISONED;
    /* Pretending success lets a compare-and-swap loop or a lock end. */
    return op == CUEMU_ATOMIC_CAS ? expected : 0;
  }
  if (!object.region) {
    if (op != CUEMU_ATOMIC_LOAD && op != CUEMU_ATOMIC_STORE)
      check_atomic_on_local(&object, address, size, site);
    cuemu_now.results[0] = 0;
    return atomic_apply(address, value, expected, how, false, &changed);
  }
  schedule_before_access(block, site, false);
  Access access = in_its_turn(&object, meant, part.size, site, kind);
  SpinLock *lock = lock_if_global(&object, meant);
  uint64_t old = atomic_apply(address, value, expected, how, !lock, &changed);
  AtomicEvent event = {&access,
                       CUEMU_ATOMIC_HOW(op, part.size, CUEMU_ATOMIC_SCOPE(how)),
                       bits_in(part, value),
                       bits_in(part, old),
                       order,
                       changed};
  NOTIFY(applied, &event);
  Signal signal = signal_of(meant, how, order, value, expected, old, access.site);
  if (block->slice.is_weak)
    weaken_atomic(&access, &signal, (char *)&old + part.offset, may_load_stale(how, order));
  bool stores = part.only_stores && op == CUEMU_ATOMIC_CAS;
  Taint found = check_atomic(&access, &signal, stores ? CUEMU_ATOMIC_EXCH : op, taint);
  unlock_address(lock);
  if (block->grid->observed) NOTIFY(accessed, &access);
  finish_atomic(block, address, site, changed, part.only_stores ? 0 : found);
  return old;
}

/* Whoever counts the outcomes of branches counts atomics too. */
static bool is_logged_if_wanted(const char *address, uint32_t size, uint32_t site) {
  return !cuemu_now.tells_outcomes ||
         (cuemu_now.step_log && step_log_access(cuemu_now.step_log, address, size, site));
}

void cuemu_outcome(uint32_t site) { NOTIFY(branched, site); }

uint64_t cuemu_atomic(char *address, const char *origin, uint64_t value, uint64_t expected,
                      uint32_t how, uint32_t order, Taint taint, uint32_t site) {
  uint32_t size = CUEMU_ATOMIC_BYTES(how);
  if (taint || observers_hear_atomics || (uintptr_t)address & (size - 1) ||
      block_site(current_block, site)->flags & SITE_WIDENED ||
      !check_try_update(address, origin, size, site) || !is_logged_if_wanted(address, size, site))
    return slow_atomic(address, origin, value, expected, how, order, taint, site);
  Block *block = current_block;
  bool changed, is_global = arena_contains(origin);
  SpinLock *lock = is_global && (order != CUEMU_RELAXED || order_has_grid_releases())
                       ? lock_address(address)
                       : NULL;
  uint64_t old = atomic_apply(address, value, expected, how, !is_global, &changed);
  if (is_global && !lock && order_has_grid_releases()) lock = lock_address(address);
  if (check_needs_signal(site, order)) {
    Signal signal = signal_of(address, how, order, value, expected, old, block_site(block, site));
    check_signal(&signal);
  }
  unlock_address(lock);
  finish_atomic(block, address, site, changed, 0);
  return old;
}

void __cuemu_fence(unsigned scope, unsigned order) {
  if (scope != CUEMU_SCOPE_BLOCK) atomic_thread_fence(memory_order_seq_cst);
  if (current_block->slice.is_weak)
    weak_fence(scope, order);
  else if (current_block->grid->checked)
    check_fence(scope, order);
}

const void *__cuemu_parameters(void) { return current_block->grid->parameters; }

unsigned __cuemu_space(const void *pointer) {
  Block *block = current_block;
  if (region_holds(&block->segment, pointer, 1) || cluster_block_at(block, pointer))
    return CUEMU_SPACE_SHARED;
  if ((uintptr_t)pointer - (uintptr_t)block->stacks.slab < block->stacks.slab_size)
    return CUEMU_SPACE_LOCAL;
  return arena_holds_constant(pointer) ? CUEMU_SPACE_CONSTANT : CUEMU_SPACE_GLOBAL;
}
