/* transfers.h: the accesses of copies and memsets. */
#ifndef CUEMU_CHECK_TRANSFERS_H
#define CUEMU_CHECK_TRANSFERS_H
#include "emu/check/order/task_order.h"

/* Records the accesses of the running task, and leaves the moving of bytes to the caller. A
 * range outside device-visible memory is ignored. `from` is NULL for a memset. */
void range_transfer(TaskOrder *task, const void *to, const void *from, uint64_t size);
/* Records a read that may leave some bytes unused, so that uninitialised ones are no finding. */
void range_read_in_part(TaskOrder *task, const char *from, uint64_t size);
/* As range_transfer, for a memset, which repeats `value`. */
void range_fill(TaskOrder *task, const void *to, uint64_t size, const void *value,
                uint32_t value_size);

/* Reports a range that leaves its allocation or has been freed.
 * Ordinary host memory is always in order. */
bool range_is_in_order(const void *start, uint64_t size, bool writes, const TaskRecord *call);

/* An array, a variable or a heap block in ordinary host memory. */
typedef struct {
  const char *base; /* NULL if it is unknown */
  uint64_t size;
  const CuemuSite *allocated_at; /* or NULL */
  const void *vector;            /* the std::vector whose storage it is or was, or NULL */
} HostBuffer;

/* The buffer that the compiler saw `start` come from, as one side of the copy at `call`. */
HostBuffer host_buffer_described(const void *start, bool writes, const CuemuSite *call);

#endif
