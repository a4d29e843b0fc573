/* sizes.h: guesses at the sizes of one block's launch, which aim to keep a right kernel within its
 * buffers. They go only into a suggested line, which the user sees. */
#ifndef CUEMU_LAUNCH_SIZES_H
#define CUEMU_LAUNCH_SIZES_H
#include "compiler/launch/outline.h"

#define INTEGER_TYPE                                                                               \
  "^(std::)?((unsigned|signed|char|short|int|long| )+|u?int\\d+_t|s?size_t|ptrdiff_t|"             \
  "u(char|short|int|long))$"

typedef struct {
  unsigned blocks; /* one, or one cluster */
  unsigned block[3], dimensions, threads;
  unsigned shared_bytes; /* 0 unless the file launches the kernel itself */
  unsigned side;         /* of the block, or of the square tile that it covers */
  unsigned elements;     /* that the block works on at a time */
  unsigned number;       /* for an integer parameter */
  unsigned length;       /* of a buffer */
} Sizes;

Sizes guess_sizes(const KernelText *kernel, const Outline *outline);

#endif
