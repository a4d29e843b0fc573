/* WMMA: from the lanes' shares of the fragments to whole tiles, and back. */
#include "base/util.h"
#include "cuemu/wmma_layout.h"
#include "emu/device/matrices/tensor.h"
#include "emu/execute/fibers/abort.h"
#include "emu/execute/fibers/block.h"
#include "emu/execute/tasks/run.h"
#include "emu/report/finding.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { LANES = 32, MOST_WARPS = 32, SUM_SIZE = 256, MOST_PARTS = 2 };

/* For each element of a tile, its position in the scratch. */
typedef uint16_t Places[TENSOR_MOST_ROWS][TENSOR_COLUMNS];

/* A product with 32 rows is transposed, and one with 32 columns is made in two parts. */
typedef struct {
  unsigned rows, depth, parts;
  Places a, b[MOST_PARTS], sums[MOST_PARTS];
} Layout;

typedef struct Scratch {
  struct Scratch *next;
  void *block;
  float warps[MOST_WARPS][CUEMU_WMMA_SCRATCH];
} Scratch;

static Layout layouts[CUEMU_WMMA_SHAPES];
static pthread_key_t cleanup;
static _Thread_local Scratch *scratches; /* one for each block that this worker keeps resident */

/* With `across`, the outer side lies along the columns. */
static void locate(Places *parts, unsigned start, unsigned outer, unsigned inner, unsigned run,
                   bool across) {
  unsigned abreast = CUEMU_WMMA_ABREAST(start == CUEMU_WMMA_B, outer);
  for (unsigned i = 0; i < outer * inner; i++) {
    unsigned out = __cuemu_place_outer(i % LANES, i / LANES, inner, run, abreast),
             in = __cuemu_place_inner(i % LANES, i / LANES, inner, run, abreast);
    unsigned row = across ? in : out, column = across ? out : in;
    parts[column / TENSOR_COLUMNS][row][column % TENSOR_COLUMNS] = start + i;
  }
}

static void lay_out(Layout *layout, unsigned m, unsigned run) {
  unsigned n = SUM_SIZE / m, rows = smaller(m, n), columns = larger(m, n), k = run == 1 ? 8 : 16;
  *layout = (Layout){.rows = rows, .depth = k, .parts = columns / TENSOR_COLUMNS};
  locate(&layout->a, m > n ? CUEMU_WMMA_B : CUEMU_WMMA_A, rows, k, run, false);
  locate(layout->b, m > n ? CUEMU_WMMA_A : CUEMU_WMMA_B, columns, k, run, true);
  locate(layout->sums, CUEMU_WMMA_SUMS, columns, rows, 2, m != n);
}

static void release(void *first) {
  for (Scratch *scratch = first, *next; scratch; scratch = next) {
    next = scratch->next;
    free(scratch);
  }
}

static void start(void) {
  pthread_key_create(&cleanup, release);
  for (unsigned m = 8; m <= 32; m *= 2)
    for (unsigned run = 1; run <= 4; run *= 2) lay_out(&layouts[CUEMU_WMMA_SHAPE(m, run)], m, run);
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

#define EACH_PLACE(i, j, rows)                                                                     \
  for (unsigned i = 0; i < (rows); i++)                                                            \
  _Pragma("GCC unroll 16") for (unsigned j = 0; j < TENSOR_COLUMNS; j++)

static void multiply(const Layout *layout, float *scratch, unsigned how) {
  /* tf32 is summed four terms at a time. */
  TensorShape shape = {layout->rows, layout->depth == 8 ? 4 : layout->depth,
                       how & CUEMU_WMMA_HALF_OPERANDS, how & CUEMU_WMMA_HALF_SUMS};
  _Alignas(64) TensorRow a[TENSOR_MOST_ROWS], b[TENSOR_DEEPEST], sums[TENSOR_MOST_ROWS];
  EACH_PLACE(i, j, shape.rows) a[i][j] = scratch[layout->a[i][j]];
  for (unsigned part = 0; part < layout->parts; part++) {
    EACH_PLACE(i, j, layout->depth) b[i][j] = scratch[layout->b[part][i][j]];
    EACH_PLACE(i, j, shape.rows) sums[i][j] = scratch[layout->sums[part][i][j]];
    tensor_multiply(shape, (const TensorRow *)a, (const TensorRow *)b, sums);
    if (shape.depth < layout->depth) {
      for (unsigned i = 0; i < shape.rows; i++) memcpy(a[i], &a[i][4], 4 * sizeof(float));
      tensor_multiply(shape, (const TensorRow *)a, (const TensorRow *)&b[4], sums);
    }
    EACH_PLACE(i, j, shape.rows) scratch[layout->sums[part][i][j]] = sums[i][j];
  }
}

/* A sum is uninitialised if anything in its row of A or its column of B is. */
static void pass_taints(const Layout *layout, Taint *taints) {
  Taint of_row[TENSOR_MOST_ROWS] = {0};
  for (unsigned i = 0; i < layout->rows; i++)
    for (unsigned k = 0; k < layout->depth; k++)
      of_row[i] = larger(of_row[i], taints[layout->a[i][k]]);
  for (unsigned part = 0; part < layout->parts; part++) {
    Taint of_column[TENSOR_COLUMNS] = {0};
    EACH_PLACE(k, j, layout->depth) {
      of_column[j] = larger(of_column[j], taints[layout->b[part][k][j]]);
    }
    EACH_PLACE(i, j, layout->rows) {
      Taint *sum = &taints[layout->sums[part][i][j]];
      *sum = larger(*sum, larger(of_row[i], of_column[j])) & ~(Taint)TAINT_COPIED;
    }
  }
}

void __cuemu_mma_multiply(float *scratch, unsigned how) {
  static const float none[LANES];
  const void *pending = &scratch[CUEMU_WMMA_PENDING], *cleared = none;
  if (memcmp(pending, cleared, sizeof none) == 0) return;
  memset(&scratch[CUEMU_WMMA_PENDING], 0, sizeof none);
  const Layout *layout = &layouts[how % CUEMU_WMMA_SHAPES];
  multiply(layout, scratch, how);
  if (!emu_options.fast) pass_taints(layout, (Taint *)&scratch[CUEMU_WMMA_TAINTS]);
}

void __cuemu_note_misaligned_tile(size_t address, unsigned stride_bytes, int is_needed) {
  if (emu_options.fast) return;
  bool faults = is_needed && __cuemu_space((const void *)address) == CUEMU_SPACE_SHARED;
  if (faults) abort_after_block(current_block, DEVICE_MISALIGNED_ADDRESS);
  Place place = place_of_caller("access");
  Finding *finding =
      finding_open(KIND_MISALIGNED, faults ? SEVERITY_ERROR : SEVERITY_WARNING, place, NULL, NULL);
  if (!finding) return;
  finding->message = emu_format("the rows of a WMMA tile are misaligned");
  finding->places[0].label =
      stride_bytes % CUEMU_WMMA_ALIGNMENT
          ? emu_format("they are %u bytes apart", stride_bytes)
          : emu_format("they start %zu bytes off", address % CUEMU_WMMA_ALIGNMENT);
  finding->help = "CUDA asks for a tile that is aligned to 32 bytes, and a stride that is a "
                  "multiple of 16 bytes";
  finding_close(finding);
}
