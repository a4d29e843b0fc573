/* claims.h: accesses to a whole range of global memory that leave no stamps.
 *
 * An allocation in stream order, or a copy in the default stream, is nearly always followed by all
 * later work, so a stamp on each word would be wasted. Its task claims the range instead, and an
 * access from a task that does not follow it is a race. The fast paths know only stamps, so they
 * are closed while a launch runs that may reach such a range. */
#ifndef CUEMU_CHECK_RACES_CLAIMS_H
#define CUEMU_CHECK_RACES_CLAIMS_H
#include "emu/check/races/access.h"

typedef enum { CLAIM_READ, CLAIM_WRITE, CLAIM_ALLOCATION } ClaimKind;

typedef struct {
  ClaimKind kind;
  const char *start;
  uint64_t size; /* 0 for no claim */
} Claim;

/* Call this when the task is submitted, since its rivals may run before it. */
void claim_add(const TaskRecord *task, Claim claim);
/* Reports the claims that the access races with. */
void claims_check(const Access *access);

/* The allocations whose fast paths one launch has closed. */
typedef ARRAY_OF(const char *) ClosedAllocations;

void claims_close(ClosedAllocations *closed, const TaskOrder *launch, const CuemuKernel *kernel,
                  const char *arguments);
void claims_reopen(ClosedAllocations *closed);

#endif
