/* pool.h: memory whose life begins and ends in stream order.
 *
 * Its address is known at once. Freeing is a task, which counts as a write, so that work which is
 * not ordered before it is a race. A graph's memory keeps its address from launch to launch. */
#ifndef CUEMU_RUNTIME_POOL_H
#define CUEMU_RUNTIME_POOL_H
#include "emu/memory/arena.h"
#include "runtime/core/api.h"

typedef struct CUmemPoolHandle_st Pool;

/* Held by each node and task that names it, and by the program while it is taken. */
typedef struct Pooled {
  Region *region;
  Pool *pool; /* NULL for the value of a graph's condition */
  atomic_uint holders;
  bool is_taken; /* allocated and not freed, in the order of the calls */
} Pooled;

/* These two give the caller a hold. */
cudaError_t pooled_new_for_graph(size_t bytes, bool is_condition, Pooled **pooled);
cudaError_t pooled_find(const void *pointer, Pooled **pooled);
Pooled *pooled_hold(Pooled *pooled);
void pooled_drop(Pooled *pooled);

/* Each returns a task to submit, or NULL if the memory is in the wrong state for it. */
Task *pooled_take(Pooled *pooled, TaskRecord record);
Task *pooled_give_back(Pooled *pooled, TaskRecord record);
bool pooled_is_taken(const Pooled *pooled);
cudaError_t pooled_free_now(void *pointer);

/* NULL for a graph's memory, and for any that is not stream-ordered. */
Pool *pool_of(const Region *region);
bool pool_reaches(const Region *region, int device);
/* Waits, ordering nothing, for the memory that streams are about to free. */
void pools_await_frees(void);

#endif
