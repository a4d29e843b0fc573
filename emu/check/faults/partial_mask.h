/* partial_mask.h: the report of a shuffle that takes __activemask() for the whole warp. */
#ifndef CUEMU_CHECK_FAULTS_PARTIAL_MASK_H
#define CUEMU_CHECK_FAULTS_PARTIAL_MASK_H
#include "emu/report/finding.h"

/* The finding's first place is the shuffle, which reads from the lane `source`. */
void describe_partial_mask(Finding *finding, uint32_t source);

#endif
