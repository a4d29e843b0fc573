/* arrivals.h: uninitialised memory that reaches the host, whose uses of it we cannot follow. */
#ifndef CUEMU_CHECK_ARRIVALS_H
#define CUEMU_CHECK_ARRIVALS_H
#include "emu/check/races/access.h"

/* Reports the bytes of the range that hold no value, padding aside. `copy` is NULL if host code
 * reads it directly. */
void check_arrival(Place place, const TaskRecord *copy, Region *region, const char *start,
                   uint64_t size);

#endif
