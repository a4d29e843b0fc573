#include "libraries/fft/line.h"
#include "base/util.h"
#include <math.h>
#include <stdlib.h>

/* Around here, three transforms of two to four times the length become the faster way. */
enum { LARGEST_DIRECT_FACTOR = 100 };

static bool has_large_factor(size_t length) {
  for (size_t factor = 2; factor <= LARGEST_DIRECT_FACTOR; factor++)
    while (length % factor == 0) length /= factor;
  return length > 1;
}

static Complex *new_values(size_t count) { return emu_alloc(count * sizeof(Complex)); }

static void make_chirp(Line *line) {
  line->chirp = new_values(line->length);
  line->filter = new_values(line->padded);
  for (size_t i = 0; i < line->length; i++) {
    /* Whole turns are taken off in integers, where that loses nothing. */
    double angle = M_PI * (double)(i * i % (2 * line->length)) / (double)line->length;
    line->chirp[i] = cos(angle) - sin(angle) * I;
    line->spare[i] = line->spare[i ? line->padded - i : 0] =
        conj(line->chirp[i]) / (double)line->padded;
  }
  eigen_fft_forward(line->fft, line->filter, line->spare, line->padded);
}

Line line_new(size_t length) {
  Line line = {length, .fft = eigen_fft_new()};
  if (has_large_factor(length))
    for (line.padded = 1; line.padded < 2 * length;) line.padded *= 2;
  line.values = new_values(larger(length, line.padded));
  line.spare = new_values(larger(length, line.padded));
  if (line.padded) make_chirp(&line);
  return line;
}

void line_free(Line *line) {
  eigen_fft_free(line->fft);
  free(line->values);
  free(line->spare);
  free(line->chirp);
  free(line->filter);
}

static void forward(Line *line, size_t length) {
  Complex *result = line->spare;
  eigen_fft_forward(line->fft, result, line->values, length);
  line->spare = line->values;
  line->values = result;
}

/* An inverse transform is the forward one of the conjugates, conjugated. */
static void conjugate(Line *line) {
  for (size_t i = 0; i < line->length; i++) line->values[i] = conj(line->values[i]);
}

static void convolve_with_chirp(Line *line) {
  for (size_t i = 0; i < line->padded; i++)
    line->values[i] = i < line->length ? line->values[i] * line->chirp[i] : 0;
  forward(line, line->padded);
  for (size_t i = 0; i < line->padded; i++)
    line->values[i] = conj(line->values[i] * line->filter[i]);
  forward(line, line->padded);
  for (size_t i = 0; i < line->length; i++)
    line->values[i] = conj(line->values[i]) * line->chirp[i];
}

void line_transform(Line *line, bool is_inverse) {
  if (line->length == 1) return;
  if (is_inverse) conjugate(line);
  line->padded ? convolve_with_chirp(line) : forward(line, line->length);
  if (is_inverse) conjugate(line);
}
