/* activity.h: what some blocks have done, from which their time is modelled. Counts are real
 * numbers, since they may be scaled up from a sample. */
#ifndef CUEMU_OBSERVE_TIMING_ACTIVITY_H
#define CUEMU_OBSERVE_TIMING_ACTIVITY_H
#include "abi/work.h"
#include "base/array.h"

enum { REUSE_DISTANCES = 16 };

typedef enum {
  /* These grow with the instructions that warps execute. */
  N_REQUESTS,   /* to shared and global memory, atomics included */
  N_WAVEFRONTS, /* of the data path that L1 and shared memory have in common */
  N_DIVERGENT_BRANCHES,
  N_GLOBAL_LOADS,
  N_FAR_LOADS, /* that have to wait for L2 or DRAM */
  N_SHARED_ATOMICS,
  N_SHARED_ATOMIC_WAVEFRONTS,
  N_GLOBAL_ATOMICS,
  N_GLOBAL_REDUCTIONS, /* atomics whose result is not used */
  /* These grow with the threads that take part. */
  N_REQUEST_THREADS,
  N_SHARED_LOAD_BYTES,
  N_SHARED_ATOMIC_THREADS,
  N_GLOBAL_ATOMIC_THREADS,
  N_GLOBAL_REDUCTION_THREADS,
  N_GLOBAL_ATOMIC_SECTORS,
  N_GLOBAL_REDUCTION_SECTORS,
  N_ATOMIC_PASSES, /* over a sector in L2; one updates each word at most once */
  N_LOADED_SECTORS,
  N_LOADED_LINES,
  N_FETCHED_SECTORS, /* that their block has not read before */
  N_FETCHED_LINES,   /* the requests to L2 for those */
  N_STORED_SECTORS,
  N_STORED_LINES,
  /* Sectors that their block has read before, fewer than 2^i loads of a warp earlier. */
  N_REUSED,
  N_COUNTS = N_REUSED + REUSE_DISTANCES
} Count;

/* The part of one allocation that was used. A sector counts once for each block that uses it. */
typedef struct {
  uintptr_t base, low, high;
  bool is_on_host;
  double blocks, reach; /* those that use it, and the sum of the bytes that each spans */
  double lines;
  double fetched; /* sectors */
  double read;    /* the same, with the neighbours that DRAM delivers too, if not written before */
  double written; /* sectors */
  double written_bytes; /* however often */
  double updated;       /* sectors, by atomics */
} Footprint;

enum { ATOMIC_BUCKETS = 1024 };

/* Zero is empty. */
typedef struct {
  double blocks;
  double warp_work[WORK_MEASURES], thread_work[WORK_MEASURES];
  double counts[N_COUNTS];
  /* The sum over blocks of the longest chain in each, and that of the slowest block. */
  double chain_cycles, chain_waits, slowest_cycles, slowest_waits;
  ARRAY_OF(Footprint) footprints;
  float *slice_times;   /* the nanoseconds of atomics, by a hash of the slice; NULL for none */
  double busiest_slice; /* its nanoseconds, once activity_complete has run */
} Activity;

void activity_add_footprint(Activity *activity, const Footprint *footprint, double times);
void activity_use_slice(Activity *activity, uint64_t slice, double nanoseconds);
void activity_add(Activity *sum, const Activity *more, double times);
/* For the activity of a whole launch, of whose blocks this share were counted. */
void activity_complete(Activity *activity, double counted_share);
void activity_clear(Activity *activity);
/* Warp instructions, with the requests to memory. */
double activity_instructions(const Activity *activity);

#endif
