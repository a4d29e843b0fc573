/* walk.h: finding the scalars in which two buffers differ. */
#ifndef CUEMU_DIFF_WALK_H
#define CUEMU_DIFF_WALK_H
#include "tools/diff/values.h"
#include "tools/diff/views.h"

/* Our side is the emulator's, if there is one: it knows the types, the names and the writers. */
typedef struct {
  Recording *ours, *theirs;
  Tolerance tolerance;
} Sides;

typedef enum {
  ROUNDED, /* within the tolerance */
  UNEQUAL, /* beyond it */
  SMALL,   /* beyond it, but within the tolerance of the larger values nearby */
  HEAP_POINTER,
  OTHER_POINTER /* to code, to the host or to nothing that is recorded; or a handle */
} Mismatch;

typedef struct {
  Scalar scalar;
  Mismatch how;
  uint64_t ours, theirs;
  uint64_t translated; /* `theirs`; for a pointer into a buffer, what it would be on our side */
  Distance distance;   /* of floats */
  uint64_t writer;     /* the store that wrote our value; see writer_site */
  bool we_changed_it;
} Difference;

/* Memory that was never written is zero in the emulator's recording and arbitrary on a GPU, so
 * WALK_INPUTS skips the places where we hold zero. */
typedef enum { WALK_CHANGES, WALK_INPUTS, WALK_INPUTS_AND_ZEROS } WalkOver;

/* Returns whether to go on. */
typedef bool DifferenceVisitor(const Difference *difference, void *context);

/* Visits, in rising order, the differences between our `buffer` and its partner: in what the
 * current launch wrote on either side, or in what we held before it. Padding, copies of
 * never-written bytes, and pointers to the same place are no difference. */
void walk_differences(const Sides *sides, const Buffer *buffer, WalkOver over,
                      DifferenceVisitor *visit, void *context);
/* Whether the current launch changed any of the buffer's bytes from `offset` on. */
bool is_changed_from(const Buffer *buffer, uint64_t offset);

#endif
