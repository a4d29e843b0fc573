/* operand.h: the device memory that a routine reads and writes, as the checks see it.
 *
 * An operand is a set of elements: `start` plus any multiple, below its count, of each axis's
 * stride. The checks see just those elements, and not the gaps between them. Findings stand at the
 * user's call, and use the names of its arguments. */
#ifndef CUEMU_LIBRARIES_OPERAND_H
#define CUEMU_LIBRARIES_OPERAND_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_AXES = 4 };

typedef enum {
  OPERAND_UNUSED = 0, /* it is not checked, so its pointer may be anything */
  OPERAND_READ = 1,
  OPERAND_WRITTEN = 2,
  OPERAND_UPDATED = OPERAND_READ | OPERAND_WRITTEN
} OperandUse;

typedef struct {
  const char *count_name; /* such as "n"; empty for a fixed count; NULL ends the axes */
  int64_t count;
  const char *stride_name; /* such as "lda"; NULL if no argument gives the stride */
  int64_t stride;          /* in elements; it may be 0 or negative */
} Axis;

/* Which part of the first two axes belongs to the operand. The first axis runs down a column. */
typedef enum { PART_ALL, PART_UPPER, PART_LOWER, PART_ABOVE_DIAGONAL, PART_BELOW_DIAGONAL } Part;

typedef struct {
  const char *name; /* of the argument, such as "A" */
  const void *start;
  uint32_t element_size;
  OperandUse use;
  Axis axes[MAX_AXES]; /* the innermost first; without any, it is one element */
  Part part;
  const char *if_on_host; /* the help for a pointer to the host's memory, or NULL for the usual */
  const char *if_unset;   /* more help for an uninitialised element, or NULL */
  const char *if_partly_set; /* the help if its first element is initialised, or NULL */
  const char *if_short;      /* the help for too small an allocation, or NULL for the usual */
  uint32_t alignment;        /* what a GPU needs of `start`, or 0 for the usual */
  bool is_copied;            /* operands_copy sets this, and records the accesses itself */
} Operand;

/* For a RoutineBody, before it touches the operands. Checks and records all of their reads, and
 * then all of their writes. If it returns false some operand is out of reach, which has been
 * reported, and the routine must touch none. */
bool operands_use(const Operand *operands, size_t count);
/* Copies the elements of `from` to `to`, which has the same counts. Uninitialised values stay so.
 * It takes the place of operands_use. */
void operands_copy(Operand to, Operand from);

#endif
