/* threads.h: what a replay keeps of each thread besides its steps: the values of its variables, and
 * the reads of global memory that its writes to shared memory come from. */
#ifndef CUEMU_REPLAY_THREADS_H
#define CUEMU_REPLAY_THREADS_H
#include "base/array.h"
#include "emu/execute/fibers/block.h"
#include "emu/execute/tasks/observer.h"

/* A variable has this value from this step on. */
typedef struct {
  Assignment assignment;
  uint32_t step, thread;
} LocalValue;

typedef struct {
  const char *base, *name; /* the name may be NULL */
  uint64_t size;
  uint32_t element_size;
  uint32_t columns; /* of a variable with two dimensions; else 0 */
} GlobalArray;

/* The value that a step writes comes from these bytes of a global array. */
typedef struct {
  uint64_t offset;
  uint32_t step, array;
  uint8_t size;
  bool is_copy;
} Inflow;

typedef struct {
  struct ThreadState *states; /* by rank, while the block runs */
  uint32_t count;
  uint64_t clock; /* orders reads and writes */
  ARRAY_OF(LocalValue) values;
  ARRAY_OF(GlobalArray) arrays;
  ARRAY_OF(Inflow) inflows;
} ThreadLog;

void thread_log_begin(ThreadLog *log, const Block *block);
/* Frees all but the three lists. */
void thread_log_end(ThreadLog *log);
void thread_log_free(ThreadLog *log);

/* The remaining ones are about the running thread. */
void thread_log_assignment(ThreadLog *log, const Assignment *assignment);
/* Keeps the last value of each variable that it has set since the previous call. */
void thread_log_step(ThreadLog *log, uint32_t step);
void thread_log_global_read(ThreadLog *log, const Block *block, const Access *read);
void thread_log_shared_write(ThreadLog *log, const Block *block, const Access *write,
                             uint32_t step);

#endif
