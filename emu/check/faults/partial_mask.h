/* partial_mask.h: the report of a warp operation that takes __activemask() for the whole warp. */
#ifndef CUEMU_CHECK_FAULTS_PARTIAL_MASK_H
#define CUEMU_CHECK_FAULTS_PARTIAL_MASK_H
#include "emu/report/finding.h"

/* The finding's first place is the shuffle, which reads from the lane `source`. */
void describe_partial_mask(Finding *finding, uint32_t source);
/* The same for a "vote" or a "reduction" among the lanes of `mask`. */
void describe_partial_result(Finding *finding, const char *noun, uint32_t mask);

#endif
