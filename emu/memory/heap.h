/* heap.h: the memory that malloc and new give out in device code. */
#ifndef CUEMU_HEAP_H
#define CUEMU_HEAP_H
#include "abi/abi.h"
#include "emu/memory/arena.h"

/* NULL if the heap is used up. */
void *heap_allocate(size_t bytes, const CuemuSite *site, bool is_checked);
/* False unless `pointer` is the start of a live allocation. If it was one, `*first_freed_at` says
 * where it was freed; otherwise that is NULL. */
bool heap_free(void *pointer, const CuemuSite *site, const CuemuSite **first_freed_at);
/* Visits each allocation that has not been freed. `visit` must not use the heap. */
void heap_each_live(void (*visit)(Region *));

uint64_t heap_limit(void);
/* False once the heap is in use. */
bool heap_set_limit(uint64_t bytes);
/* Frees everything. No kernel may be running. */
void heap_reset(void);

#endif
