/* groups.h: the checks of vector code, which cover a group of consecutive threads at a time.
 *
 * These checks report nothing. They accept what is certainly right, and give the block up at the
 * first doubt. The machine then undoes what the block has done, and runs it again on fibers, whose
 * checks decide. So none of these functions returns if it has a doubt. */
#ifndef CUEMU_ABI_GROUPS_H
#define CUEMU_ABI_GROUPS_H
#include "abi/abi.h"

typedef enum {
  GROUP_READ,
  GROUP_WRITE,
  GROUP_UPDATE,          /* a relaxed atomic on shared memory */
  GROUP_DEFERRED_UPDATE, /* one on global memory; see cuemu_defer_atomic */
  GROUP_STABLE,          /* a read or an update of shared memory that is known not to race */
  GROUP_CARVED, /* comes with an access to a carved array; `site` is the number of its name */
  GROUP_ESCAPE  /* no access: a pointer is stored or passed on, and loses its origin */
} GroupAccessKind;

enum { NO_VIEW = 0xff };

/* It fits a register, as the next one does. */
typedef struct {
  uint32_t site;
  uint8_t size, alignment;
  uint8_t view; /* of its origin, or NO_VIEW */
  uint8_t kind; /* GroupAccessKind */
} CuemuGroupAccess;

/* Bit N of the mask stands for the thread with the rank `first + N`. The mask is not empty. */
typedef struct {
  uint32_t first, mask;
} CuemuThreads;

/* Thread N's address is `start + N * stride`. The stride fits 32 bits, except for this one,
 * with which `start` points to 32 addresses. */
#define SCATTERED INT64_MIN

/* What lets compiled code leave a check out. */
typedef struct {
  /* An aligned read of these bytes of a view needs none. */
  struct {
    const char *base;
    uint64_t size;
  } inputs[CUEMU_MAX_VIEWS];
  /* Nor does a stable access within an array that the block has written whole. The entry for the
   * array's offset, divided by SHARED_GAP, then equals `block`. */
  int32_t block, filled_by[SHARED_WINDOW / SHARED_GAP];
} CuemuShortcuts;

/* `array` is `limit` bytes long. */
void cuemu_check_shared(CuemuGroupAccess access, CuemuThreads threads, const char *start,
                        int64_t stride, const char *array, uint64_t limit);
/* `origin` may point into any kind of memory. */
void cuemu_check_any(CuemuGroupAccess access, CuemuThreads threads, const char *start,
                     int64_t stride, const char *origin);
/* A relaxed atomic on global memory whose result is unused. Other workers would see it at once, and
 * so it could not be undone. It is therefore carried out when the block has ended. */
void cuemu_defer_atomic(char *address, uint64_t value, uint64_t expected, uint32_t how);
/* A read through the read-only cache, which is right if the launch never writes that view. */
void cuemu_check_never_written(uint32_t view);
/* For a warp operation whose mask is not simply that of a whole, active warp. Each array has an
 * entry for each lane; `sources` is NULL unless it is a shuffle. */
void cuemu_check_warp(uint32_t active, const uint32_t *masks, const uint32_t *sources);
/* All lanes of the warp that starts with this rank have called __syncwarp. */
void cuemu_check_warp_barrier(uint32_t rank);
void cuemu_check_block_barrier(void);
_Noreturn void cuemu_give_up(void);

#endif
