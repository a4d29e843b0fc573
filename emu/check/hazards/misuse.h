/* misuse.h: operations on memory that does not support them. A GPU gives no error for these. */
#ifndef CUEMU_CHECK_HAZARDS_MISUSE_H
#define CUEMU_CHECK_HAZARDS_MISUSE_H
#include "emu/memory/object.h"

/* The running thread updates one of its local variables with an atomic. */
void check_atomic_on_local(const Object *object, const char *address, uint32_t size, uint32_t site);

#endif
