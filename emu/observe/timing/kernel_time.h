/* kernel_time.h: how long an H100 would take over a launch. docs/timing.md explains the model. */
#ifndef CUEMU_OBSERVE_TIMING_KERNEL_TIME_H
#define CUEMU_OBSERVE_TIMING_KERNEL_TIME_H
#include "emu/observe/timing/caches.h"

/* The name in JSON, and that for people. The pipes come first, in the order of WorkMeasure. */
#define EACH_UNIT(X)                                                                               \
  X(FP32, "fp32", "FP32 arithmetic")                                                               \
  X(FP64, "fp64", "FP64 arithmetic")                                                               \
  X(FP16, "fp16", "FP16 arithmetic")                                                               \
  X(INTEGER, "integer", "integer arithmetic")                                                      \
  X(SFU, "sfu", "special functions")                                                               \
  X(TENSOR, "tensor", "tensor cores")                                                              \
  X(ISSUE, "issue", "instruction issue")                                                           \
  X(BARRIERS, "barriers", "barriers")                                                              \
  X(L1, "l1", "L1 and shared memory")                                                              \
  X(L2, "l2", "L2 bandwidth")                                                                      \
  X(DRAM, "dram", "DRAM bandwidth")                                                                \
  X(PCIE, "pcie", "PCIe bandwidth")                                                                \
  X(ATOMICS, "atomics", "global atomics")                                                          \
  X(BLOCKS, "blocks", "starting blocks")
#define EACH_LIMIT(X)                                                                              \
  EACH_UNIT(X) X(LATENCY, "latency", "latency") X(LAUNCH, "launch", "the launch itself")

typedef enum {
#define AS_LIMIT(name, key, text) LIMIT_##name,
  EACH_LIMIT(AS_LIMIT)
#undef AS_LIMIT
      LIMITS,
  UNITS = LIMIT_LATENCY
} Limit;

typedef struct {
  double nanoseconds;
  Limit limit;
  float utilisation[UNITS]; /* of the whole GPU's peak */
  float active;             /* the share of the time in which a multiprocessor has a block */
  float achieved_occupancy;
  Flow flow;
} Timing;

/* `contents` is NULL for a launch that Nsight Compute measures, with empty caches. */
Timing kernel_time(const Activity *launch, const Occupancy *occupancy, L2Contents *contents);
const char *limit_key(Limit limit);
const char *limit_text(Limit limit);

#endif
