/* fault.h: accesses that have no right to the memory that they touch. */
#ifndef CUEMU_FAULT_H
#define CUEMU_FAULT_H
#include "emu/check/causes/indices.h"
#include "emu/check/faults/pointer_fault.h"

/* Reports an access that the object does not admit. */
void fault_report(Place place, const Object *object, const char *address, uint64_t size);
/* A part of fault_report. `index` is NULL unless a thread makes the access. */
void fault_out_of_bounds(Place place, const Object *object, const char *address, uint64_t size,
                         const WrongIndex *index);
/* Another part, for a pointer to no object that the access may touch. `source` may be NULL. */
void fault_invalid_pointer(Place place, const Object *object, const char *address, uint64_t size,
                           const PointerSource *source);
void fault_misaligned(Place place, const Object *object, const char *address, uint32_t size,
                      uint32_t alignment);
/* A pointer that was computed from the object, and lies in another allocation, is stored. */
void fault_far_pointer(Place place, const Object *object, const char *pointer);
void fault_device_pointer(Place place, const Object *object, const char *address, uint64_t size);
/* CUDA's memory is given to free or delete. */
void fault_wrong_release(Place place, const Object *object);
/* This is a warning. */
void fault_symbol_on_host(Place place, const char *name);

/* Labels the first place with the access and who made it. Takes over `detail`. */
void label_access(Finding *finding, uint64_t size, char *detail);
/* Adds notes on where the region, which may be NULL, was freed and allocated. */
void note_history(Finding *finding, const Region *region);
/* "read", "write" or "atomic". */
const char *access_name(AccessKind kind);
/* For an access to a cluster partner's shared memory that is not ordered before that block's end.
 */
void fault_ended_block(Place place, const Object *object, const char *address, uint64_t size);

#endif
