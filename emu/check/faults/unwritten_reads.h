/* unwritten_reads.h: reads of unwritten global memory that need not be followed any more.
 *
 * All uses of what one site reads from one allocation are one finding. Once a worker has reported
 * more of them in a launch than a report counts, more could change nothing. So its later blocks may
 * run in vectors, which have no taints. Those reads still get every other check. */
#ifndef CUEMU_CHECK_FAULTS_UNWRITTEN_READS_H
#define CUEMU_CHECK_FAULTS_UNWRITTEN_READS_H
#include "emu/report/finding.h"

/* The serial of the launch in which this worker last gave up counting such a read, or 0. */
extern _Thread_local uint32_t unwritten_reads_launch;

/* For a use in the launch with that serial. The region is only compared. */
void unwritten_read_was_used(uint32_t launch, const CuemuSite *site, const Region *region);
/* Only for the launch that unwritten_reads_launch names. */
bool unwritten_read_is_known(const CuemuSite *site, const Region *region);

#endif
