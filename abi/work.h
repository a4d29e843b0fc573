/* work.h: what a GPU would execute, as the compiler estimates it for --counters.
 *
 * The entry of a function and each outcome of a branch have a site, and the work of the code that
 * runs because of them. A warp's work is the sum over the sites that it passes. Loads and stores of
 * shared and global memory are no part of it, since they are counted as requests. */
#ifndef CUEMU_WORK_H
#define CUEMU_WORK_H
#include <stdint.h>

typedef enum {
  /* Instructions, by the pipe that executes them. */
  WORK_FP32,
  WORK_FP64,
  WORK_FP16,
  WORK_INTEGER,
  WORK_SFU,
  WORK_TENSOR,
  WORK_LOAD_STORE,
  WORK_CONTROL,
  WORK_PIPES,
  /* Some of those instructions again, by what they do. */
  WORK_FP32_ADDS = WORK_PIPES,
  WORK_FP32_MULTIPLIES,
  WORK_FP32_FMAS,
  WORK_FP64_ADDS,
  WORK_FP64_MULTIPLIES,
  WORK_FP64_FMAS,
  WORK_TENSOR_FLOPS, /* of the whole warp */
  WORK_BRANCHES,
  WORK_BARRIERS,
  WORK_SHUFFLES,
  /* The longest chain of instructions that wait for each other: the loads from global memory in it,
   * whose time depends on the caches, and the cycles of all the rest. */
  WORK_WAITS,
  WORK_CYCLES,
  WORK_MEASURES
} WorkMeasure;

typedef struct {
  float of[WORK_MEASURES];
} Effort;

typedef struct CuemuWork {
  uint32_t site;
  uint32_t outcome; /* the sites of one branch's outcomes are consecutive, from outcome 0 */
  Effort work;
} CuemuWork;

/* What an atomic does, as far as that decides its time. */
typedef enum {
  ATOMIC_ON_INTEGER,
  ATOMIC_ON_REAL,
  ATOMIC_ADDS_ONE,  /* shared memory counts the lanes that have the same address */
  ATOMIC_AGGREGATED /* nvcc can tell that all lanes have, and lets one act for all */
} AtomicKind;

static inline void work_add(Effort *sum, const Effort *more, float times) {
  for (int i = 0; i < WORK_MEASURES; i++) sum->of[i] += times * more->of[i];
}

static inline float work_instructions(const Effort *work) {
  float sum = 0;
  for (int pipe = 0; pipe < WORK_PIPES; pipe++) sum += work->of[pipe];
  return sum;
}

#endif
