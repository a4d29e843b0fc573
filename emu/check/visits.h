/* visits.h: accesses to the shared memory of another block of the cluster.
 *
 * That memory ends with its block, so each visit has to come before the end under every schedule.
 * A visit after the end fails the check of its bounds. The others are kept, and are judged when the
 * block ends. A visit is in time if one of these holds:
 *
 * - It happens before something that a thread of the owner did.
 * - The owner has passed a cluster barrier that the visitor reached afterwards. A relaxed arrival
 *   will do, since it orders no memory but does keep the owner alive.
 * - It is an atomic or volatile write, and the owner has since read that address in such a way. */
#ifndef CUEMU_CHECK_VISITS_H
#define CUEMU_CHECK_VISITS_H
#include "emu/check/state.h"

void visits_begin(CheckedBlock *block);
void visits_free(CheckedBlock *block);

/* These three are about the running thread, which belongs to `block`. */
void visits_note_access(CheckedBlock *block, const Access *access);
void visits_note_arrival(CheckedBlock *block);
void visits_note_pass(CheckedBlock *block);

/* Reports the visits to the block that could have come too late. */
void visits_check_exit(CheckedBlock *block);

#endif
