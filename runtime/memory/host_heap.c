/* Finds the block of the host's heap that an address lies in.
 *
 * Each power of two has a table for the blocks whose usable size is between it and the next. Cut
 * the address space into intervals of that many bytes: at most one such block starts in each, so
 * the number of the interval picks the slot. A table wraps around, and a new block then replaces an
 * old one, which goes unchecked. The allocator's main heap has tables to itself, so that what it
 * loses does not depend on where the system has put the other heaps.
 *
 * There is no lock, since malloc may be called anywhere, and fork at any time. */
#include "runtime/memory/host_heap.h"
#include "base/os.h"
#include "base/util.h"
#include <dlfcn.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { SMALLEST_ORDER = 3, ORDERS = 40, SLOTS = 1 << 14 };
/* A freed block stays in its slot, with FREED added to its base, until another replaces it. */
enum { BEING_FILLED = 1, FREED = 1 };

typedef struct {
  _Atomic uintptr_t base; /* or 0, or BEING_FILLED */
  _Atomic uint64_t size;
} Slot;

static Slot tables[2][ORDERS - SMALLEST_ORDER][SLOTS];
/* A bit for each order in which a live block of the main heap has been replaced. */
static _Atomic uint64_t lossy_orders;
static uintptr_t first_break; /* where the main heap starts */

/* No block is as long as this range, which therefore leaves the main heap all the room it needs. */
static bool is_near_main_heap(uintptr_t address) { return !((address - first_break) >> ORDERS); }

/* Of the interval that is `back` before that of the address. */
static Slot *slot_at(unsigned order, uintptr_t address, unsigned back) {
  Slot *table = tables[is_near_main_heap(address)][order - SMALLEST_ORDER];
  return &table[((address >> order) - back) % SLOTS];
}

static unsigned order_of_size(size_t size) { return 63 - __builtin_clzll(size | 1); }

/* `state` is FREED or 0. */
static HostBuffer find_block(const void *address, uintptr_t state) {
  uintptr_t at = (uintptr_t)address;
  for (unsigned order = SMALLEST_ORDER; order < ORDERS; order++) {
    /* A block is shorter than two intervals, so it may have started two before this one. */
    for (unsigned back = 0; back <= 2; back++) {
      Slot *slot = slot_at(order, at, back);
      uintptr_t held = slot->base, base = held - state;
      uint64_t size = slot->size;
      if (base && (held & FREED) == state && (at == base || at - base < size) && slot->base == held)
        return (HostBuffer){.base = (const char *)address - (at - base), .size = size};
    }
  }
  return (HostBuffer){0};
}

HostBuffer host_heap_block_at(const void *address) { return find_block(address, 0); }

/* Outside the main heap, anything may have been mapped in the place of a freed block. */
bool host_heap_is_freed_at(const void *address, size_t size) {
  bool may_be_in_lost_block = lossy_orders >> order_of_size(size);
  return !may_be_in_lost_block && first_break <= (uintptr_t)address &&
         (uintptr_t)address < (uintptr_t)sbrk(0) && find_block(address, FREED).base &&
         !find_block(address, 0).base;
}

bool host_heap_has_freed(HostBuffer buffer) {
  uintptr_t base = (uintptr_t)buffer.base;
  for (unsigned order = SMALLEST_ORDER; order < ORDERS; order++) {
    const Slot *slot = slot_at(order, base, 0);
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
  unsigned order = order_of_size(usable);
  if (order < SMALLEST_ORDER || order >= ORDERS) return NULL;
  return slot_at(order, (uintptr_t)block, 0);
}

static void note_loss(void *block) {
  uint64_t bit = (uint64_t)1 << order_of_size(malloc_usable_size(block));
  if (is_near_main_heap((uintptr_t)block) && !(lossy_orders & bit)) lossy_orders |= bit;
}

static void *remember(void *block, size_t size) {
  Slot *slot = slot_of(block);
  if (!slot) return block;
  uintptr_t replaced = atomic_exchange(&slot->base, BEING_FILLED);
  if (replaced == BEING_FILLED || (replaced && !(replaced & FREED))) note_loss(block);
  if (replaced == BEING_FILLED) return block;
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
  X(malloc)                                                                                        \
  X(calloc) X(realloc) X(aligned_alloc) X(memalign) X(posix_memalign) X(valloc) X(pvalloc) X(free)
#define AS_POINTER(function) static __typeof__(function) *real_##function;
ALLOCATOR(AS_POINTER)

/* The first allocation comes before any second thread, which needs one itself. All are looked up at
 * once, since a later dlsym could destroy a message that dlerror is still building. */
static void find_allocator(void) {
  static volatile bool has_begun;
  if (has_begun) return;
  has_begun = true;
  first_break = (uintptr_t)sbrk(0);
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

REPLACEMENT void *valloc(size_t size) { return remember(REAL(valloc)(size), size); }

REPLACEMENT void *pvalloc(size_t size) {
  return remember(REAL(pvalloc)(size), round_up(size, os_page_size()));
}

REPLACEMENT void free(void *block) {
  if (!block) return;
  forget(block);
  REAL(free)(block);
}

#endif
