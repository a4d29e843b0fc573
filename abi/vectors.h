/* fast_abi.h: what the fast engine's code and the machine agree on. It is part of abi.h's version.
 *
 * A block is a list of groups: neighbours along x that run as the lanes of one vector. A group runs
 * until its lanes have returned or reached a barrier. There they join the next list, with a frame
 * of the values that they will need, and that list runs once this one is through. */
#ifndef CUEMU_FAST_ABI_H
#define CUEMU_FAST_ABI_H
#include "abi/groups.h"

enum { FAST_MAX_LANES = 32, FAST_REGISTER_COUNT = CUEMU_DYNAMIC_SHARED_SIZE + 1 };

typedef struct {
  uint32_t lanes;   /* a bit for each that takes part */
  uint32_t barrier; /* the one that it goes on from, counted from 1; 0 at the start */
  struct {
    uint16_t number;  /* chooses its local memory */
    uint16_t x, y, z; /* of lane 0 */
  } place;
} CuemuGroup;

/* See emu/execute/vectors/sums.h. Parameters go by their offset in words of 8 bytes. */
typedef struct {
  uint64_t others;    /* a bit for each parameter that other accesses go through */
  uint32_t parameter; /* that points to the counters */
  uint32_t bytes;     /* of one counter; 0 if there are none */
} CuemuFastSums;

typedef struct {
  char *counters, *pending;
  uint64_t size; /* of both; 0 while additions go straight to memory */
} CuemuPendingSums;

typedef struct {
  uint32_t registers[FAST_REGISTER_COUNT]; /* those that are the same for all its threads */
  uint32_t row_length; /* blockDim.x, times the number of blocks that are fused */
  uint32_t group_count;
  const CuemuGroup *groups;
  const uint32_t *indices[3]; /* threadIdx by rank, for groups that span rows */
  const void *parameters;
  char *shared, *locals;
  CuemuPendingSums sums;
  const CuemuShortcuts *shortcuts; /* for code with checks */
  CuemuGroup *lists[2];            /* each with room for a group per thread */
  char *frames[2];                 /* likewise */
} CuemuFastBlock;

typedef struct {
  void (*run)(const CuemuFastBlock *block); /* NULL if the kernel lacks this form */
  uint32_t lanes;
  uint32_t frame_bytes; /* for one group */
} CuemuFastCode;

typedef enum {
  FORM_VECTORS,
  FORM_ACROSS_ROWS, /* slower, for warps that hold parts of several rows */
  FORM_SCALAR,      /* a thread at a time, which may beat vectors that mostly gather */
  FORM_COUNT
} CuemuFastForm;

enum { FUSES_ANY_WIDTH = -1 };

typedef struct CuemuFastKernel {
  CuemuFastCode forms[FORM_COUNT];
  const char *obstacle; /* why there are none */
  uint32_t local_bytes; /* for one group */
  uint32_t barrier_count;
  uint32_t needs_warps;   /* each group has to be a whole warp */
  uint32_t widest_grid;   /* the largest gridDim.x that the code is right for */
  uint32_t narrowest_row; /* with fewer threads in a row, plain code is faster */
  /* With this blockDim.x, the code sees only `blockIdx.x * blockDim.x + threadIdx.x`, so blocks
   * that are neighbours along x can be fused into one with longer rows. 0 if they never can. */
  int32_t fusing_width;
  uint32_t streams; /* its groups had better go row by row than column by column */
  CuemuFastSums sums;
  /* Only for code with checks. */
  const CuemuViewTable *view_table; /* or NULL */
  uint64_t finest_access;           /* to shared memory: 1, 2 or 4 bytes */
} CuemuFastKernel;

/* From a constructor of each object: LLVM's list, such as "+avx2,-xop,", with a comma at its end.
 */
void cuemu_require_processor(const char *features);
/* A failed assert, or a trap if `condition` is NULL. */
_Noreturn void cuemu_fast_abort(const char *condition, uint32_t rank, uint32_t site);
/* Code with checks calls this when all threads have returned or wait. `arrived` counts the latter.
 */
void cuemu_fast_meet(const CuemuGroup *waiting, uint32_t count, uint32_t arrived);
/* It calls this once if a block has done much work. */
void cuemu_fast_is_long(void);
/* As __cuemu_space. */
uint32_t cuemu_fast_space(const char *pointer);
/* A match or a reduction among the `lanes` of a warp. The results replace the values. */
void cuemu_fast_warp(uint32_t op, uint32_t lanes, const uint32_t *masks, uint64_t *values);

#endif
