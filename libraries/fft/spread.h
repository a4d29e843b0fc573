/* spread.h: how cuFFT spreads the data of a plan over several GPUs.
 *
 * In every format the data is a matrix, cut into tiles. A GPU's part holds its tiles one after
 * another, each without gaps. Natural order cuts between rows, and a shuffled order between
 * columns. Programs run their own kernels on the parts, so all of this follows CUDA 13.0's cuFFT.
 */
#ifndef CUEMU_FFT_SPREAD_H
#define CUEMU_FFT_SPREAD_H
#include "cufftXt.h"
#include "libraries/fft/shape.h"

enum { MAX_GPUS = 16, MAX_STRINGS_PER_GPU = 4 };

typedef enum {
  SPREAD_BATCH, /* each GPU gets whole transforms */
  SPREAD_LINE,  /* one transform in one dimension */
  SPREAD_SLABS  /* one transform in two or three */
} SpreadKind;

typedef struct {
  SpreadKind kind;
  int gpus;
  Shape shape; /* for one transform, without its dimensions of length 1 */
} Spread;

/* Columns and offsets count bytes. */
typedef struct {
  int gpu;
  size_t offset; /* in the GPU's part */
  size_t row, rows, column, width;
} Tile;

typedef struct {
  size_t rows, pitch;
  int count;
  Tile tiles[MAX_GPUS * MAX_STRINGS_PER_GPU];
  size_t used[MAX_GPUS]; /* the bytes of each part */
} Tiling;

/* For a shape that is valid. Fails if cuFFT cannot spread it. */
cufftResult spread_new(Shape shape, int gpus, Spread *spread);
Tiling spread_tiling(const Spread *spread, int format);
/* The bytes of a part, with room for whichever format it gets later. */
size_t spread_part_size(const Spread *spread, int format, int gpu);
size_t spread_work_size(const Spread *spread, int gpu);

/* For SPREAD_BATCH: the transforms that one GPU gets, which may be none. */
Shape spread_share(const Spread *spread, int gpu);
/* For SPREAD_LINE. */
cufftXt1dFactors spread_factors(const Spread *spread);
/* Whether the plan can have its input, or its output, in this format. */
bool spread_allows(const Spread *spread, Side side, int format);

#endif
