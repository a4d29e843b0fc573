/* Atomics in checked code. The result's taint is left in cuemu_now.results[0]. */
#include "emu/check/access.h"
#include "emu/check/taints.h"
#include "emu/execute/fibers/deadlock.h"
#include "emu/execute/fibers/schedule.h"
#include "emu/execute/tasks/observer.h"
#include "emu/memory/atomic_op.h"
#include "emu/observe/record/record.h"

/* Returns the taint of the value that the atomic found. */
static Taint follow_taints(Block *block, const Access *access, unsigned op, Taint found,
                           Taint operand, uint32_t site) {
  bool replaces = op == CUEMU_ATOMIC_STORE || op == CUEMU_ATOMIC_EXCH;
  if (taint_is_unwritten(found))
    found = origin_of_read(block, access->object, access->address, access->size, site);
  if (op == CUEMU_ATOMIC_LOAD) return found;
  if (access->object->kind == OBJECT_SHARED) {
    if (replaces || (operand && !found)) shadow_mark_written(access, operand);
    return found;
  }
  if (operand) cuemu_taint_used(operand, USE_GLOBAL_STORE, site);
  if (found && !replaces) cuemu_taint_used(found, USE_GLOBAL_STORE, site);
  shadow_mark_written(access, 0);
  return replaces ? found : 0;
}

static bool has_written(uint32_t how, uint64_t old, uint64_t expected) {
  unsigned op = CUEMU_ATOMIC_OP(how);
  return op != CUEMU_ATOMIC_LOAD && (op != CUEMU_ATOMIC_CAS || old == expected);
}

static Signal signal_of(const char *address, uint32_t how, uint32_t order, bool writes,
                        const CuemuSite *site) {
  return (Signal){address,
                  CUEMU_ATOMIC_OP(how) != CUEMU_ATOMIC_STORE,
                  writes,
                  false,
                  CUEMU_ATOMIC_SCOPE(how),
                  order,
                  site->flags & SITE_RESULT_UNUSED};
}

static void finish(Block *block, const char *address, uint32_t site, bool changed, Taint found) {
  if (changed) {
    if (watch_is_on()) cuemu_made_progress();
    schedule_after_signal(block);
  } else if (!(block_site(block, site)->flags & SITE_RESULT_UNUSED)) {
    schedule_after_poll(block, address, site);
  }
  cuemu_now.results[0] = found ? found | TAINT_BYTES : 0;
}

static uint64_t general_atomic(char *address, const char *origin, uint64_t value, uint64_t expected,
                               uint32_t how, uint32_t order, Taint taint, uint32_t site) {
  Block *block = current_block;
  unsigned op = CUEMU_ATOMIC_OP(how), size = CUEMU_ATOMIC_BYTES(how);
  AccessKind kind = op == CUEMU_ATOMIC_LOAD ? ACCESS_ATOMIC_READ : ACCESS_ATOMIC_WRITE;
  Object object;
  bool changed;
  if (!access_resolve(block, address, origin, size, site, kind, &object) ||
      (uintptr_t)address % size) {
    cuemu_now.results[0] = TAINT_POISONED;
    /* A compare-and-swap loop or a lock has to end. */
    return op == CUEMU_ATOMIC_CAS ? expected : 0;
  }
  if (!object.region) {
    cuemu_now.results[0] = 0;
    return atomic_apply(address, value, expected, how, false, &changed);
  }
  schedule_before_access(block, site, false);
  Access access = access_by_thread(block, &object, address, size, site, kind);
  Taint taints[2] = {0}, found = 0;
  SpinLock *lock = access_lock(&object, address);
  uint64_t old = atomic_apply(address, value, expected, how, !lock, &changed);
  if (recording) record_atomic(address, object.kind == OBJECT_SHARED, how, value, old, access.site);
  if (shadow_access(&access, taints) || taint)
    found = follow_taints(block, &access, op, larger(taints[0], taints[1]), taint, site);
  Signal signal = signal_of(address, how, order, has_written(how, old, expected), access.site);
  order_signal(&access.actor, &signal);
  access_unlock(lock);
  if (block->grid->observed) NOTIFY(accessed, &access);
  finish(block, address, site, changed, found);
  return old;
}

uint64_t cuemu_atomic(char *address, const char *origin, uint64_t value, uint64_t expected,
                      uint32_t how, uint32_t order, Taint taint, uint32_t site) {
  uint32_t size = CUEMU_ATOMIC_BYTES(how);
  if (taint || recording || (uintptr_t)address & (size - 1) ||
      !access_try_update(address, origin, size, site))
    return general_atomic(address, origin, value, expected, how, order, taint, site);
  Block *block = current_block;
  bool changed;
  bool is_global = arena_contains(origin);
  SpinLock *lock = is_global && (order != CUEMU_RELAXED || order_has_wide_releases())
                       ? access_lock_at(address)
                       : NULL;
  uint64_t old = atomic_apply(address, value, expected, how, !is_global, &changed);
  if (is_global && !lock && order_has_wide_releases()) lock = access_lock_at(address);
  Signal signal =
      signal_of(address, how, order, has_written(how, old, expected), block_site(block, site));
  order_signal(&(Actor){&block->grid->task, block, current_thread()}, &signal);
  access_unlock(lock);
  finish(block, address, site, changed, 0);
  return old;
}
