/* memory.h: allocations. */
#ifndef CUEMU_RUNTIME_MEMORY_H
#define CUEMU_RUNTIME_MEMORY_H
#include "emu/memory/arena.h"
#include "runtime/core/device.h"

/* A region's flags are the program's own, and above them these. Its `device` is a context's number.
 */
enum {
  REGION_PROGRAM_FLAGS = 0xff,
  REGION_POOLED = 1 << 8, /* see pool.h */
  REGION_IN_GRAPH = 1 << 9,
  REGION_RESERVED = 1 << 10, /* by cuMemAddressReserve */
  REGION_ARRAY = 1 << 11
};

static inline int region_device(const Region *region) {
  return (int)(region->device % MAX_DEVICES);
}

static inline bool region_is_pinned(const Region *region) {
  return region->kind == MEMORY_PINNED || region->kind == MEMORY_REGISTERED;
}

/* In the current context, or in the one with that number. */
cudaError_t memory_allocate(void **pointer, size_t bytes, MemoryKind kind, unsigned flags);
cudaError_t memory_allocate_in(unsigned context, void **pointer, size_t bytes, MemoryKind kind,
                               unsigned flags);
void memory_free(Region *region, const CuemuSite *site);
void managed_forget(const Region *region);
void memory_report_leak(Region *region, const char *help);
/* No work may be using that context's memory. */
void memory_free_context(unsigned number);
/* What cudaDeviceReset does. */
void device_reset(int device);

#endif
