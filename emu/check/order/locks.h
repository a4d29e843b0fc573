/* locks.h: locks that are taken without an acquire.
 *
 * Such a thread's critical section is ordered before the next owner's, but not after the previous
 * one's. The fault would therefore stay hidden whenever that thread got the lock first. So its
 * unlock passes on what it did under the lock only weakly, which gives the same warning in either
 * order.
 *
 * An atomic takes a lock if it tests and sets a word, and its thread later puts the old value back.
 * One that elects a thread, or moves a state on, does not. */
#ifndef CUEMU_CHECK_ORDER_LOCKS_H
#define CUEMU_CHECK_ORDER_LOCKS_H
#include "emu/check/order/signals.h"

/* Call these after the atomic or the fence has had its other effects. */
void lock_note_signal(const Actor *actor, const Signal *signal);
void lock_note_fence(const Actor *actor, unsigned scope, unsigned order);

/* If the signal is an unlock, returns the narrowest scope for which the critical section had no
 * acquire. Returns SCOPES if there is none. Call it before the signal releases anything. */
unsigned lock_unguarded_scope(const Actor *actor, const Signal *signal);
/* Makes the critical section weak in what the unlock passes on. */
void lock_weaken(const Actor *actor, History *released);

#endif
