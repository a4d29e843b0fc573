/* residence.h: where a GPU would keep each part of a managed allocation, for the modelled timeline.
 *
 * The driver moves granules of 64 KiB. A fault also fetches the rest of the largest aligned group
 * of granules, up to 2 MiB, of which it makes more than half resident. Going through 2 MiB in order
 * thus takes six faults, as nvprof shows on GPUs. All devices count as one side. */
#ifndef CUEMU_MEMORY_RESIDENCE_H
#define CUEMU_MEMORY_RESIDENCE_H
#include "emu/memory/region.h"

typedef enum { SIDE_NONE /* nothing has touched it yet */, SIDE_HOST, SIDE_DEVICE } Side;

typedef struct {
  uint64_t faults;
  uint64_t bytes; /* that came from the other side */
} Migration;

/* Both make a range of a managed region resident on `side`, and add what that took to `total`. */
void residence_fault(Region *region, uint64_t offset, uint64_t size, Side side, Migration *total);
void residence_prefetch(Region *region, uint64_t offset, uint64_t size, Side side,
                        Migration *total);

/* An access by host code. Its faults add up until they are taken. */
void residence_host_touches(Region *region, const void *address, uint64_t size);
Migration residence_take_host_faults(void);

#endif
