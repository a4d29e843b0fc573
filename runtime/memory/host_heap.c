/* Finds the block of the host's heap that an address lies in.
 *
 * Each power of two has a table for the blocks whose usable size is between it and the next. Cut
 * the address space into intervals of that many bytes: at most one such block starts in each, so
 * the number of the interval picks the slot. A table wraps around, and a new block then replaces an
 * old one, which goes unchecked.
 *
 * There is no lock, since malloc may be called anywhere, and fork at any time. */
#include "runtime/memory/host_heap.h"
#include <dlfcn.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { SMALLEST_ORDER = 3, ORDERS = 40, SLOTS = 1 << 14 };
/* A freed block stays in its slot, with FREED added to its base, until another replaces it. */
enum { BEING_FILLED = 1, FREED = 1 };

typedef struct {
  _Atomic uintptr_t base; /* or 0, or BEING_FILLED */
  _Atomic uint64_t size;
} Slot;

static Slot tables[ORDERS - SMALLEST_ORDER][SLOTS];

static Slot *slot_at(unsigned order, uintptr_t interval) {
  return &tables[order - SMALLEST_ORDER][interval % SLOTS];
}

HostBuffer host_heap_block_at(const void *address) {
  uintptr_t at = (uintptr_t)address;
  for (unsigned order = SMALLEST_ORDER; order < ORDERS; order++) {
    /* A block is shorter than two intervals, so it may have started two before this one. */
    for (unsigned back = 0; back <= 2; back++) {
      Slot *slot = slot_at(order, (at >> order) - back);
      uintptr_t base = slot->base;
      uint64_t size = slot->size;
      if (base && !(base & FREED) && (at == base || at - base < size) && slot->base == base)
        return (HostBuffer){.base = (const char *)address - (at - base), .size = size};
    }
  }
  return (HostBuffer){0};
}

bool host_heap_has_freed(HostBuffer buffer) {
  uintptr_t base = (uintptr_t)buffer.base;
  for (unsigned order = SMALLEST_ORDER; order < ORDERS; order++) {
    const Slot *slot = slot_at(order, base >> order);
    if (slot->base == base + FREED && slot->size == buffer.size)
      return !host_heap_block_at(buffer.base).base;
  }
  return false;
}

/* A sanitizer has to be the first to see these calls. */
#ifndef __SANITIZE_ADDRESS__

/* NULL for a block that is too small or too large for the tables. */
static Slot *slot_of(void *block) {
  size_t usable = block ? malloc_usable_size(block) : 0;
  unsigned order = 63 - __builtin_clzll(usable | 1);
  if (order < SMALLEST_ORDER || order >= ORDERS) return NULL;
  return slot_at(order, (uintptr_t)block >> order);
}

static void *remember(void *block, size_t size) {
  Slot *slot = slot_of(block);
  if (!slot || atomic_exchange(&slot->base, BEING_FILLED) == BEING_FILLED) return block;
  atomic_store_explicit(&slot->size, size, memory_order_release);
  atomic_store_explicit(&slot->base, (uintptr_t)block, memory_order_release);
  return block;
}

static void forget(void *block) {
  Slot *slot = slot_of(block);
  if (slot)
    atomic_compare_exchange_strong(&slot->base, &(uintptr_t){(uintptr_t)block},
                                   (uintptr_t)block + FREED);
}

/* The definitions that ours hide. */
#define ALLOCATOR(X)                                                                               \
  X(malloc) X(calloc) X(realloc) X(aligned_alloc) X(memalign) X(posix_memalign) X(free)
#define AS_POINTER(function) static __typeof__(function) *real_##function;
ALLOCATOR(AS_POINTER)

/* The first allocation comes before any second thread, which needs one itself. All are looked up at
 * once, since a later dlsym could destroy a message that dlerror is still building. */
static void find_allocator(void) {
  static volatile bool has_begun;
  if (has_begun) return;
  has_begun = true;
#define LOOK_UP(function) real_##function = dlsym(RTLD_NEXT, #function);
  ALLOCATOR(LOOK_UP)
}

#define REAL(function) (find_allocator(), real_##function)
#define REPLACEMENT __attribute__((weak, visibility("default")))

REPLACEMENT void *malloc(size_t size) { return remember(REAL(malloc)(size), size); }

REPLACEMENT void *calloc(size_t count, size_t size) {
  /* Before glibc 2.34, dlsym calls this itself, and can do without the memory. */
  return REAL(calloc) ? remember(real_calloc(count, size), count * size) : NULL;
}

REPLACEMENT void *realloc(void *block, size_t size) {
  forget(block);
  void *moved = REAL(realloc)(block, size);
  /* A call that fails leaves the old block alive. */
  if (!moved && size && block) remember(block, malloc_usable_size(block));
  return remember(moved, size);
}

REPLACEMENT void *aligned_alloc(size_t alignment, size_t size) {
  return remember(REAL(aligned_alloc)(alignment, size), size);
}

REPLACEMENT void *memalign(size_t alignment, size_t size) {
  return remember(REAL(memalign)(alignment, size), size);
}

REPLACEMENT int posix_memalign(void **block, size_t alignment, size_t size) {
  int error = REAL(posix_memalign)(block, alignment, size);
  if (!error) remember(*block, size);
  return error;
}

REPLACEMENT void free(void *block) {
  if (!block) return;
  forget(block);
  REAL(free)(block);
}

#endif
