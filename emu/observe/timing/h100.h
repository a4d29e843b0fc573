/* h100.h: the GPU that is modelled, an H100 SXM5 with 80 GB of HBM3.
 *
 * Sizes and peaks are NVIDIA's. Every other figure comes from the rows of
 * benchmarks/timing/calibrate.tsv that its comment names. */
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

/* Latencies, in cycles. */
#define L1_LATENCY 40.0        /* latency/l1 */
#define L2_LATENCY 292.0       /* latency/l2 */
#define DRAM_LATENCY 696.0     /* latency/dram */
#define LONE_WARP_ISSUE 2.0    /* from one instruction to the next; latency/independent */
#define BARRIER_PER_WARP 2.1   /* barrier/ */
#define BLOCK_TURNAROUND 330.0 /* until the next block has a block's place; blocks/ */

/* Nanoseconds. */
#define KERNEL_NS 1100.0      /* launch/hundred_long */
#define COLD_KERNEL_NS 2150.0 /* launch/one, under Nsight Compute */
#define BLOCK_NS 0.6          /* from one block's start to the next, on the whole GPU; blocks/ */

/* Cycles of L1. */
#define LEAST_GLOBAL_WAVEFRONTS 1.65 /* l1/1 */
#define LINES_PER_WAVEFRONT 4.0      /* l1/33 */
#define CONSTANT_WAVEFRONTS 2.0      /* for each address; constant/ */
#define SHARED_SWAP_WAVEFRONTS 5.0   /* for a pass of a compare-and-swap loop; shared_float/1024 */
#define SHARED_RETRY_WAVEFRONTS 1.25 /* and for each other warp in its way; shared_float/ */

/* Nanoseconds of all of L2; l2_read/ and l2_write/. A multiprocessor's own path to L2 takes a cycle
 * for each line and for each written sector; one_sm_. */
#define L2_READ_SECTOR 0.0047
#define L2_READ_LINE 0.0069
#define L2_WRITE_SECTOR 0.0086
#define L2_WRITE_LINE 0.0083
/* Data stays in L2 while the first amount passes, and none outlasts the second; resident_. */
#define L2_KEEPS_BYTES 30e6
#define L2_LOSES_BYTES 44e6
/* What it holds of data that all multiprocessors use at random; gather/16. */
#define L2_SHARED_BYTES 21e6

#define DRAM_BYTES_PER_NS 3190.0          /* dram_read/1, dram_write/1 */
#define DRAM_TURNING_BYTES_PER_NS 13400.0 /* on top, where reads and writes mix; dram_copy/1 */
#define DRAM_LEAST_LINE_BYTES                                                                      \
  90.0 /* a line takes as long as this many; dram_write/32, gather/128 */

/* Nanoseconds for a pass of an atomic over a sector. A slice of L2 makes one pass at a time. */
#define SLICE_BYTES 512               /* that are neighbours in one slice; atomic_random/256 */
#define ATOMIC_NS 0.735               /* atomic_random/1 */
#define DEPENDENT_REAL_ATOMIC_NS 1.77 /* on the same sector; atomic_float/1 */
#define ATOMIC_SPREAD_NS 0.012        /* with all slices at work; atomic_random/1048576 */

/* transfer/ */
#define TRANSFER_NS 1800.0
#define PINNED_BYTES_PER_NS 51.0
#define PAGEABLE_UP_BYTES_PER_NS 11.5
#define PAGEABLE_DOWN_BYTES_PER_NS 6.8

#endif
