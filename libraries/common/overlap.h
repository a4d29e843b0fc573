/* overlap.h: results that share memory with a routine's other operands, or with themselves.
 *
 * A GPU's threads read and write a routine's elements in no fixed order, so that is a race. */
#ifndef CUEMU_LIBRARIES_OVERLAP_H
#define CUEMU_LIBRARIES_OVERLAP_H
#include "libraries/common/operand.h"

/* For operands that have passed operands_use. What a routine updates in place must be one operand.
 */
void operands_check_overlap(const Operand *operands, size_t count);
/* For a batch whose results have the shape of `member`, and start where the array `starts` says. */
void results_check_overlap(const Operand *member, const char *array_name, const void *const *starts,
                           size_t count);

#endif
