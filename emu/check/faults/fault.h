/* fault.h: accesses that have no right to the memory that they touch. */
#ifndef CUEMU_FAULT_H
#define CUEMU_FAULT_H
#include "emu/check/causes/indices.h"

/* Reports an access that the object does not admit. */
void fault_report(Place place, const Object *object, const char *address, uint64_t size);
/* A part of fault_report. `index` is NULL unless a thread makes the access. */
void fault_out_of_bounds(Place place, const Object *object, const char *address, uint64_t size,
                         const WrongIndex *index);
void fault_misaligned(Place place, const Object *object, const char *address, uint32_t size,
                      uint32_t alignment);
void fault_device_pointer(Place place, const Object *object, const char *address, uint64_t size);
/* A copy of `size` bytes from `offset` on leaves a buffer in ordinary host memory. */
void fault_host_buffer(Place place, uint64_t size, uint64_t offset, uint64_t buffer_size,
                       const CuemuSite *allocated_at);
/* Only the first `mapped` bytes of a copy's host side exist. */
void fault_unmapped_on_host(Place place, uint64_t size, uint64_t mapped);
/* The destination starts `distance` bytes after the source. */
void fault_overlapping_copy(Place place, int64_t distance, uint64_t size);
/* CUDA's memory is given to free or delete. */
void fault_wrong_release(Place place, const Object *object);
/* This is a warning. */
void fault_symbol_on_host(Place place, const char *name);

/* "read", "write" or "atomic". */
const char *access_name(AccessKind kind);
/* For an access to a cluster partner's shared memory that is not ordered before that block's end.
 */
void fault_ended_block(Place place, const Object *object, const char *address, uint64_t size);

#endif
