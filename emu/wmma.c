/* The tensor cores. Every product of two operands is exact in float, so the result does not depend
 * on whether the processor fuses. */
#include "cuemu/wmma_layout.h"
#include "emu/util.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { LANES = 32, MOST_WARPS = 32, PRODUCT_SIZE = 256, OPERAND_SIZE = 512, SHAPES = 9 };

/* For each element, row after row, its position in the scratch. */
typedef struct {
  unsigned m, n, k;
  uint16_t a[OPERAND_SIZE], b[OPERAND_SIZE], product[PRODUCT_SIZE];
} Shape;

typedef struct Scratch {
  struct Scratch *next;
  void *block;
  float warps[MOST_WARPS][CUEMU_WMMA_SCRATCH];
} Scratch;

static Shape shapes[SHAPES];
static pthread_key_t cleanup;
static _Thread_local Scratch *scratches; /* one for each block that this worker keeps resident */

static void locate(uint16_t *positions, unsigned start, unsigned outer, unsigned inner,
                   unsigned run, bool is_b, bool transposed) {
  unsigned abreast = CUEMU_WMMA_ABREAST(is_b, outer);
  for (unsigned i = 0; i < outer * inner; i++) {
    unsigned across = __cuemu_place_outer(i % LANES, i / LANES, inner, run, abreast),
             along = __cuemu_place_inner(i % LANES, i / LANES, inner, run, abreast);
    positions[transposed ? along * outer + across : across * inner + along] = start + i;
  }
}

static void release(void *first) {
  for (Scratch *scratch = first, *next; scratch; scratch = next) {
    next = scratch->next;
    free(scratch);
  }
}

static void start(void) {
  pthread_key_create(&cleanup, release);
  for (unsigned m = 8; m <= 32; m *= 2) {
    for (unsigned run = 1; run <= 4; run *= 2) {
      Shape *shape = &shapes[CUEMU_WMMA_SHAPE(m, run)];
      unsigned n = PRODUCT_SIZE / m, k = run == 1 ? 8 : 16;
      *shape = (Shape){.m = m, .n = n, .k = k};
      locate(shape->a, CUEMU_WMMA_A, m, k, run, false, false);
      locate(shape->b, CUEMU_WMMA_B, n, k, run, true, true);
      locate(shape->product, CUEMU_WMMA_PRODUCT, larger(m, n), smaller(m, n), 2, false, n > m);
    }
  }
}

static __attribute__((noinline)) Scratch *add_scratch(void *block) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start);
  Scratch *scratch = emu_alloc(sizeof *scratch);
  scratch->block = block;
  scratch->next = scratches;
  pthread_setspecific(cleanup, scratch);
  return scratches = scratch;
}

float *__cuemu_mma_scratch(void *block, unsigned warp) {
  Scratch *scratch = scratches;
  while (scratch && scratch->block != block) scratch = scratch->next;
  return (scratch ? scratch : add_scratch(block))->warps[warp];
}

typedef float Row __attribute__((vector_size(8 * sizeof(float))));

#ifdef __x86_64__
#define FOR_EACH_PROCESSOR __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define FOR_EACH_PROCESSOR
#endif
#define UNROLLED _Pragma("GCC unroll 8")

/* Eight rows by eight columns at a time, which keeps the sums in registers. */
FOR_EACH_PROCESSOR static void multiply(const Shape *shape, float *scratch) {
  unsigned m = shape->m, n = shape->n, k = shape->k;
  for (unsigned column = 0; column < n; column += 8) {
    Row b[16];
    for (unsigned at = 0; at < k; at++) {
      const uint16_t *from = &shape->b[at * n + column];
      b[at] = (Row){scratch[from[0]], scratch[from[1]], scratch[from[2]], scratch[from[3]],
                    scratch[from[4]], scratch[from[5]], scratch[from[6]], scratch[from[7]]};
    }
    for (unsigned row = 0; row < m; row += 8) {
      Row sums[8] = {0};
      /* The rows of a tile belong to every fourth lane. */
      for (unsigned at = 0; at < k; at++) {
        const float *a = &scratch[shape->a[row * k + at]];
        UNROLLED for (size_t i = 0; i < 8; i++) sums[i] += a[4 * i] * b[at];
      }
      UNROLLED for (unsigned i = 0; i < 8; i++) {
        const uint16_t *to = &shape->product[(row + i) * n + column];
        UNROLLED for (unsigned j = 0; j < 8; j++) scratch[to[j]] = sums[i][j];
      }
    }
  }
}

void __cuemu_mma_multiply(float *scratch, unsigned lane, unsigned shape) {
  if (scratch[CUEMU_WMMA_PENDING + lane] == 0) return;
  memset(&scratch[CUEMU_WMMA_PENDING], 0, LANES * sizeof *scratch);
  multiply(&shapes[shape], scratch);
}
