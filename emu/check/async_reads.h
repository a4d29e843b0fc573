/* async_reads.h: shared memory that a bulk store or a wgmma has yet to read.
 *
 * The executor makes the reads at once. Until the thread waits for their group, any write to those
 * bytes races with them, even one by the same thread or after a barrier. The wait counts as a last
 * read, so other threads need a barrier after it. While a block has such reads in flight, all its
 * accesses take the slow path. See __cuemu_note_async_read in cuemu/primitives.h. */
#ifndef CUEMU_CHECK_ASYNC_READS_H
#define CUEMU_CHECK_ASYNC_READS_H
#include "emu/check/faults/async_groups.h"
#include "emu/check/order/products.h"
#include "emu/check/state.h"

/* Reports a write to bytes that are still being read, in this block or another of its cluster. */
void async_reads_check(CheckedBlock *block, const Access *write);
/* Learns where bulk stores put their bytes. It needs every access while reads are in flight. */
void async_reads_follow(CheckedBlock *block, const Access *access);
/* The thread's copies to peers last for the current phase of this mbarrier, until a thread of the
 * cluster sees it end. */
void async_reads_attach(CheckedBlock *block, const void *barrier);
void async_reads_end_phase(CheckedBlock *block, const void *barrier, unsigned parity);
/* The stamp for a bulk store's access to global memory; see order/bulk_writes.h. */
Stamp async_reads_stamp_store(CheckedBlock *block, Stamp own);
/* These three are about the running thread. The second leaves the work's own numbers at 0. */
const GroupHistory *async_reads_groups(CheckedBlock *block, unsigned reader);
PendingWork async_reads_work(CheckedBlock *block, unsigned reader);
ProductQueue *async_reads_products(CheckedBlock *block);
/* Whether the block has overwritten the operands of a wgmma in flight. */
bool async_reads_are_disturbed(const CheckedBlock *block);
void async_reads_end(CheckedBlock *block);
void async_reads_free(CheckedBlock *block);

#endif
