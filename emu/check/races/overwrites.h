/* overwrites.h: host threads that overwrite each other's data on the device.
 *
 * Two tasks are interleaved if the device ran them one after the other, but nothing orders the host
 * threads that submitted them. That is no data race, and correct programs rely on it: threads add
 * to one sum, upload the same table, or look at another's progress.
 *
 * It is a fault when one thread writes a value in one task and reads it in another, and a second
 * thread may put a different value there in between, without having read the first. */
#ifndef CUEMU_CHECK_RACES_OVERWRITES_H
#define CUEMU_CHECK_RACES_OVERWRITES_H
#include "emu/check/races/access.h"

/* The stamp below which a launch's fast paths may accept what they find. */
Stamp horizon_for_overwrites(const TaskOrder *task);
bool stamp_is_interleaved(const Actor *actor, Stamp earlier);
/* For the `size` bytes at `address`, whose cells hold `write` and `read` just before the access. */
void check_overwrite(const Access *access, const char *address, uint32_t size, Stamp write,
                     Stamp read);

#endif
