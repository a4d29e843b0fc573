/* eigen.h: Eigen's FFT, for C. It takes time in proportion to the largest prime factor of a length.
 */
#ifndef CUEMU_FFT_EIGEN_H
#define CUEMU_FFT_EIGEN_H
#include <stddef.h>

/* It remembers the tables of each length that it has seen. One thread may use it at a time. */
typedef struct EigenFft EigenFft;

EigenFft *eigen_fft_new(void);
void eigen_fft_free(EigenFft *fft);
/* The arrays hold `length` complex doubles, at least two, and do not overlap. */
void eigen_fft_forward(EigenFft *fft, void *to, const void *from, size_t length);

#endif
