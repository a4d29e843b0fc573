/* misuse.h: operations on memory that does not support them. */
#ifndef CUEMU_CHECK_HAZARDS_MISUSE_H
#define CUEMU_CHECK_HAZARDS_MISUSE_H
#include "emu/memory/object.h"

/* The running thread updates one of its local variables with an atomic. */
void check_atomic_on_local(const Object *object, const char *address, uint32_t size, uint32_t site);
/* The running thread writes memory that was registered as read-only. */
void check_write_to_read_only(const Object *object, const char *address, uint32_t site);

#endif
