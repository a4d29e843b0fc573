/* memory.h: allocations. */
#ifndef CUEMU_RUNTIME_MEMORY_H
#define CUEMU_RUNTIME_MEMORY_H
#include "emu/arena.h"
#include "runtime/api.h"

cudaError_t memory_allocate(void **pointer, size_t bytes, MemoryKind kind, unsigned flags);
/* No work may be running. */
void memory_free_all(void);

#endif
