/* sobol.h: Sobol sequences. */
#ifndef CUEMU_RAND_SOBOL_H
#define CUEMU_RAND_SOBOL_H
#include "libraries/rand/distribution.h"

/* The first SOBOL_EXACT_DIMENSIONS are those of a GPU. The others are Sobol sequences too, from the
 * same polynomials, but start from other numbers. */
enum { SOBOL_DIMENSIONS = 20000, SOBOL_EXACT_DIMENSIONS = 37 };

/* The direction vectors of at least the first `dimensions`. They stay where they are. */
curandDirectionVectors64_t *sobol_directions(uint32_t dimensions);

void sobol_warn_of_later_dimensions(void);

typedef struct {
  uint32_t bits, dimensions;
  uint64_t first; /* point */
} SobolRange;

/* Writes the first coordinate of all points, then the second, and so on. */
void sobol_fill(SobolRange range, const Distribution *distribution, char *output, size_t count);

#endif
