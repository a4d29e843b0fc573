/* products.h: the wgmma instructions that one thread has issued and not yet waited for. */
#ifndef CUEMU_CHECK_ORDER_PRODUCTS_H
#define CUEMU_CHECK_ORDER_PRODUCTS_H
#include "abi/mma.h"
#include "base/array.h"
#include <string.h>

/* All that it takes to compute one thread's share of a product again. */
typedef struct {
  MmaShape shape;
  uint64_t a, b; /* descriptors */
  bool adds;
  uint32_t rows[2][MMA_MOST_WORDS]; /* the thread's two of A, as they were first read */
} ProductInputs;

typedef struct {
  char *address; /* NULL if the register is no variable's */
  uint32_t before, after;
} Accumulator;

typedef struct {
  ProductInputs inputs;
  uint32_t site;
  uint32_t group, waits_before; /* how many commits and waits came before it */
  uint32_t count;               /* of its accumulators, which follow those of the one before */
  uintptr_t lowest, highest;    /* of their addresses */
} Product;

/* Oldest first. */
typedef struct {
  ARRAY_OF(Product) products;
  ARRAY_OF(Accumulator) accumulators;
} ProductQueue;

/* Drops those that are older than the `newest` of `commits` groups. */
static inline void products_wait(ProductQueue *queue, uint32_t commits, uint32_t newest) {
  size_t count = 0, accumulators = 0;
  while (count < queue->products.count && commits - queue->products.items[count].group > newest)
    accumulators += queue->products.items[count++].count;
  if (!count) return;
  queue->products.count -= count;
  queue->accumulators.count -= accumulators;
  memmove(queue->products.items, queue->products.items + count,
          queue->products.count * sizeof(Product));
  memmove(queue->accumulators.items, queue->accumulators.items + accumulators,
          queue->accumulators.count * sizeof(Accumulator));
}

#endif
