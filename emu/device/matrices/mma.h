/* mma.h: what late_products.c needs of the products of mma.c. */
#ifndef CUEMU_DEVICE_MATRICES_MMA_H
#define CUEMU_DEVICE_MATRICES_MMA_H
#include "abi/mma.h"

enum { MMA_ROWS = 16, MMA_COLUMNS = 8 };

/* The factors of one step: the rows of A, and the columns of B. */
typedef struct {
  uint32_t rows[MMA_ROWS][MMA_MOST_WORDS], columns[MMA_COLUMNS][MMA_MOST_WORDS];
} Lines;

/* Those of the last step that the thread has taken results from. */
const Lines *mma_last_lines(void *block, uint32_t rank);
/* Adds the product to one lane's registers, of which a wgmma has up to four in a step. */
void mma_multiply_for_lane(MmaShape shape, const Lines *lines, unsigned lane, uint32_t sums[4]);

#endif
