/* wmma_layout.h: which lane holds which element of a WMMA fragment, as on compute capability 9.0,
 * and how a warp multiplies them. This header is both C and CUDA C++. */
#ifndef CUEMU_WMMA_LAYOUT_H
#define CUEMU_WMMA_LAYOUT_H
#include "primitives.h"
#include "qualifiers.h"

/* A matrix is cut into tiles of 8 by 4 * `run`. Each lane holds `run` neighbours from each tile.
 * `outer` counts the rows of A or the columns of B, and `inner` goes along the other side.
 * Tiles are taken along the inner side, singly or two abreast. */
#define CUEMU_WMMA_ABREAST(is_b, outer) ((outer) == 8 || ((is_b) && (outer) == 16) ? 1 : 2)

CUEMU_HOST_DEVICE unsigned __cuemu_place_outer(unsigned lane, unsigned at, unsigned inner,
                                               unsigned run, unsigned abreast) {
  unsigned tile = at / run, along = inner / (4 * run);
  return lane / 4 + 8 * (tile % abreast + abreast * (tile / (abreast * along)));
}

CUEMU_HOST_DEVICE unsigned __cuemu_place_inner(unsigned lane, unsigned at, unsigned inner,
                                               unsigned run, unsigned abreast) {
  unsigned tile = at / run, along = inner / (4 * run);
  return (lane % 4 + 4 * (tile / abreast % along)) * run + at % run;
}

/* Each lane writes its element number i of a matrix at 32 * i + lane from that matrix's start in
 * the warp's scratch, its taint TAINTS further on, and 1 at PENDING + lane. When all have, any of
 * them has it multiplied. */
enum {
  CUEMU_WMMA_A = 0,
  CUEMU_WMMA_B = 512,
  CUEMU_WMMA_SUMS = 1024,
  CUEMU_WMMA_PENDING = 1280,
  CUEMU_WMMA_TAINTS = 1312,
  CUEMU_WMMA_SCRATCH = CUEMU_WMMA_TAINTS + CUEMU_WMMA_PENDING
};

/* The product has 256 elements, so M (8, 16 or 32) and the operands' `run` (1, 2 or 4) say all. */
#define CUEMU_WMMA_SHAPE(m, run) ((m) / 16 * 3 + (run) / 2)
enum { CUEMU_WMMA_SHAPES = 16, CUEMU_WMMA_HALF_OPERANDS = 16, CUEMU_WMMA_HALF_SUMS = 32 };

/* The rows of a tile have to be aligned. `is_needed`: an H100 faults otherwise, in shared memory.
 */
enum { CUEMU_WMMA_ALIGNMENT = 16 };
CUEMU_PRIMITIVE void __cuemu_note_misaligned_tile(__SIZE_TYPE__ address, unsigned stride_bytes,
                                                  int is_needed);

CUEMU_PRIMITIVE float *__cuemu_mma_scratch(void *block, unsigned warp);
/* `how` is a shape, with any of the flags. */
CUEMU_PRIMITIVE void __cuemu_mma_multiply(float *scratch, unsigned how);

#endif
