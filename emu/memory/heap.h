/* heap.h: the memory that malloc and new give out in device code. */
#ifndef CUEMU_HEAP_H
#define CUEMU_HEAP_H
#include <stdbool.h>
#include <stdint.h>

uint64_t heap_limit(void);
/* False once the heap is in use. */
bool heap_set_limit(uint64_t bytes);
/* Frees everything. No kernel may be running. */
void heap_reset(void);

#endif
