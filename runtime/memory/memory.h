/* memory.h: allocations. */
#ifndef CUEMU_RUNTIME_MEMORY_H
#define CUEMU_RUNTIME_MEMORY_H
#include "emu/memory/arena.h"
#include "runtime/core/device.h"

/* The low byte of Region.flags holds the flags that the program passed, and the higher bits hold
 * these. Region.device holds the number of the allocation's context. */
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

/* These allocate in the current context, or in the context with the given number. */
cudaError_t memory_allocate(void **pointer, size_t bytes, MemoryKind kind, unsigned flags);
cudaError_t memory_allocate_in(unsigned context, void **pointer, size_t bytes, MemoryKind kind,
                               unsigned flags);
void memory_free(Region *region, const CuemuSite *site);
void managed_forget(const Region *region);
void memory_report_leak(Region *region, const char *help);
/* Frees all allocations of a context. The caller must have waited for the work that uses them. */
void memory_free_context(unsigned number);
/* What cudaDeviceReset does. */
void device_reset(int device);
/* The current call was given this pointer and has failed, which explains why the memory may later
 * be found unwritten. */
void memory_note_failed_call(const void *pointer);

#endif
