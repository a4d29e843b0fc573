/* copy_fault.h: the faults of the host's copies and memsets. */
#ifndef CUEMU_CHECK_FAULTS_COPY_FAULT_H
#define CUEMU_CHECK_FAULTS_COPY_FAULT_H
#include "emu/report/finding.h"

/* A copy of `size` bytes from `start` on leaves the live allocation that it begins in. */
void fault_copy_overrun(Place place, const Object *object, const char *start, uint64_t size);
/* The same for a buffer in ordinary host memory. `allocated_at` may be NULL. */
void fault_host_buffer(Place place, const Object *buffer, const char *start, uint64_t size,
                       const CuemuSite *allocated_at);
/* Only the first `mapped` bytes of a copy's host side exist. */
void fault_unmapped_on_host(Place place, uint64_t size, uint64_t mapped);
/* The destination starts `distance` bytes after the source. */
void fault_overlapping_copy(Place place, int64_t distance, uint64_t size);
/* For a copy that goes beyond the `filled` bytes of a std::vector, and stays within its capacity.
 */
void fault_beyond_vector(Place place, uint64_t filled, uint64_t offset, uint64_t size);
/* For a copy that takes a std::vector of vectors for one piece of memory. */
void fault_nested_vectors(Place place, uint64_t filled, uint64_t offset, uint64_t size);
/* The host's side of a copy has been freed. `allocated_at` may be NULL. */
void fault_freed_on_host(Place place, uint64_t size, const CuemuSite *allocated_at, bool is_vector);

#endif
