// The program that links this may use another version of Eigen, so ours gets its own namespace.
#define Eigen CuemuEigen
#define EIGEN_MPL2_ONLY
#include <unsupported/Eigen/FFT>

extern "C" {
#include "eigen.h"
}

struct EigenFft : Eigen::FFT<double> {};

EigenFft *eigen_fft_new() { return new EigenFft; }

void eigen_fft_free(EigenFft *fft) { delete fft; }

void eigen_fft_forward(EigenFft *fft, void *to, const void *from, size_t length) {
  using Complex = std::complex<double>;
  fft->fwd(static_cast<Complex *>(to), static_cast<const Complex *>(from), length);
}
