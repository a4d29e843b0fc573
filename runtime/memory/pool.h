/* pool.h: stream-ordered allocations (cudaMallocAsync and the memory nodes of graphs).
 *
 * The address is known as soon as the call returns. Freeing is a task that counts as a write to the
 * whole allocation, so any access that is not ordered before it is a stream race. A graph's
 * allocation has the same address in every launch. */
#ifndef CUEMU_RUNTIME_POOL_H
#define CUEMU_RUNTIME_POOL_H
#include "emu/memory/arena.h"
#include "runtime/core/api.h"

typedef struct CUmemPoolHandle_st Pool;

/* One allocation, with a count of references. Each node and task that uses it has one, and so does
 * the program until it frees the memory. */
typedef struct Pooled {
  Region *region;
  Pool *pool; /* NULL for the value of a graph's condition */
  atomic_uint holders;
  bool is_taken; /* allocated and not yet freed, going by the order of API calls */
} Pooled;

/* These two give the caller a reference, to be released with pooled_drop. */
cudaError_t pooled_new_for_graph(size_t bytes, bool is_condition, Pooled **pooled);
cudaError_t pooled_find(const void *pointer, Pooled **pooled);
Pooled *pooled_hold(Pooled *pooled);
void pooled_drop(Pooled *pooled);

/* These return a task that allocates or frees the memory, or NULL if it is already in that
 * state. */
Task *pooled_take(Pooled *pooled, TaskRecord record);
Task *pooled_give_back(Pooled *pooled, TaskRecord record);
bool pooled_is_taken(const Pooled *pooled);
cudaError_t pooled_free_now(void *pointer);

/* NULL for a graph's memory, and for any that is not stream-ordered. */
Pool *pool_of(const Region *region);
bool pool_reaches(const Region *region, int device);
/* Waits until the frees that have been submitted have run. The race checks do not count this wait
 * as synchronisation. */
void pools_await_frees(void);

#endif
