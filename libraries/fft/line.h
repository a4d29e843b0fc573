/* line.h: the transform of one line of complex numbers, of any length, in O(n log n) steps. */
#ifndef CUEMU_FFT_LINE_H
#define CUEMU_FFT_LINE_H
#include "libraries/fft/eigen.h"
#include <complex.h>
#include <stdbool.h>

typedef double _Complex Complex;

typedef struct {
  size_t length;
  Complex *values; /* the caller fills these, and line_transform replaces them */
  EigenFft *fft;
  Complex *spare;
  /* For Bluestein's algorithm, which makes it a convolution of `padded` values; else 0 and NULL. */
  size_t padded;
  Complex *chirp, *filter;
} Line;

Line line_new(size_t length);
void line_free(Line *line);
/* Neither direction divides by the length. */
void line_transform(Line *line, bool is_inverse);

#endif
