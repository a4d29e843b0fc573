#include "emu/check/order/locks.h"

static bool is_unlock(const HeldLock *lock, const Signal *signal) {
  return lock->address == signal->address && signal->writes &&
         (signal->is_volatile || signal->left == lock->free_value);
}

void lock_note_signal(const Actor *actor, const Signal *signal) {
  HeldLock *lock = &actor_thread(actor)->lock;
  if (is_unlock(lock, signal)) {
    lock->address = NULL;
  } else if (signal->order & CUEMU_ACQUIRE) {
    if (lock->address == signal->address)
      lock->acquired_scopes = larger(lock->acquired_scopes, signal->scope + 1);
  } else if (signal->may_lock && signal->left != signal->found) {
    *lock = (HeldLock){signal->address, signal->found, order_next_tick(actor->block), 0, 0, 0};
    actor->block->has_locked = true;
  }
}

void lock_note_fence(const Actor *actor, unsigned scope, unsigned order) {
  ThreadOrder *thread = actor_thread(actor);
  HeldLock *lock = &thread->lock;
  if (!lock->address) return;
  if (order & CUEMU_RELEASE) {
    lock->fenced_at = thread->last_release;
    lock->scopes_before_fence = lock->acquired_scopes;
  }
  if (order & CUEMU_ACQUIRE) lock->acquired_scopes = larger(lock->acquired_scopes, scope + 1);
}

unsigned lock_unguarded_scope(const Actor *actor, const Signal *signal) {
  const ThreadOrder *thread = actor_thread(actor);
  const HeldLock *lock = &thread->lock;
  if (!is_unlock(lock, signal)) return SCOPES;
  /* Across a barrier, other threads may have run the fences for this one. */
  uint64_t synced_at = larger(actor->block->epoch, thread->last_release);
  if (signal->order & CUEMU_RELEASE)
    return synced_at > larger(lock->taken_at, lock->fenced_at) ? SCOPES : lock->acquired_scopes;
  return synced_at == lock->fenced_at ? lock->scopes_before_fence : SCOPES;
}

void lock_weaken(const Actor *actor, History *released) {
  History weakened = {0};
  order_history_before(actor->block, actor->rank, actor_thread(actor)->lock.taken_at, &weakened);
  history_join_weakly(&weakened, released);
  history_clear(released);
  *released = weakened;
}
