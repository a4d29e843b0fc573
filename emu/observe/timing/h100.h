/* h100.h: the GPU that is modelled, an H100 SXM5 with 80 GB of HBM3.
 *
 * Sizes and peaks are NVIDIA's. Every other figure was measured by the rows of
 * benchmarks/timing/calibrate.tsv that its comment names, and none is fitted to other kernels. */
#ifndef CUEMU_OBSERVE_TIMING_H100_H
#define CUEMU_OBSERVE_TIMING_H100_H

#define H100_NAME "NVIDIA H100 80GB HBM3"
#define CYCLES_PER_NS 1.98
#define PEAK_DRAM_BYTES_PER_NS 3352.0

enum {
  H100_SMS = 132,
  SM_WARPS = 64,
  SM_BLOCKS = 32,
  SM_SCHEDULERS = 4,
  SCHEDULER_REGISTERS = 16384,
  SM_L1_BYTES = 256 << 10, /* shared memory is a part of it */
  SM_SHARED_BYTES = 228 << 10,
  BLOCK_RESERVED_BYTES = 1 << 10,
  LINE_BYTES = 128,
  LINE_SECTORS = 4,
  H100_SECTOR_BYTES = 32
};

/* Cycles. */
#define L1_LATENCY 38.0      /* latency/l1 */
#define L2_LATENCY 270.0     /* latency/l2 */
#define DRAM_LATENCY 620.0   /* latency/dram */
#define LONE_WARP_ISSUE 1.5  /* between two instructions of a warp; latency/independent */
#define BARRIER_PER_WARP 2.0 /* barrier/ */
#define BLOCK_TURNAROUND                                                                           \
  400.0 /* from a block's end to the start of the next in its place; blocks/ */

/* Nanoseconds. */
#define KERNEL_NS 1300.0      /* launch/ */
#define COLD_KERNEL_NS 2200.0 /* the same under Nsight Compute */
#define BLOCK_NS 0.6          /* between two blocks, on the whole GPU; blocks/ */

/* Cycles of one multiprocessor's path to L2, for each sector and for each line; one_sm_. */
#define SM_READ_SECTOR 0.5
#define SM_WRITE_SECTOR 1.0
#define SM_LINE 1.0
/* Nanoseconds of all of L2, for each sector and for each line; l2_. */
#define L2_READ_SECTOR 0.0058
#define L2_READ_LINE 0.008
#define L2_WRITE_SECTOR 0.0095
#define L2_WRITE_LINE 0.012
/* Up to the first, data stays in L2 from one use to the next; from the second on, none does.
 * resident_ */
#define L2_KEEPS_BYTES 28e6
#define L2_LOSES_BYTES 52e6
/* dram_ */
#define DRAM_READ_BYTES_PER_NS 3100.0
#define DRAM_WRITE_BYTES_PER_NS 2900.0

/* Nanoseconds for each pass of an atomic over a sector: on one sector, and on all of L2; atomic_.
 */
#define ATOMIC_NS 1.2
#define ATOMIC_SPREAD_NS 0.015
/* Wavefronts for each pass of an atomic on shared memory; shared_int/ and shared_float/. */
#define SHARED_ATOMIC_WAVEFRONTS 2.0
#define SHARED_FLOAT_WAVEFRONTS 8.0

/* Two limits hide each other only in part. The time is their norm of this order; in_turn/, once/.
 */
#define OVERLAP_ORDER 3.0

/* transfer/ */
#define TRANSFER_NS 1500.0
#define PINNED_BYTES_PER_NS 50.0
#define PAGEABLE_BYTES_PER_NS 12.0

#endif
