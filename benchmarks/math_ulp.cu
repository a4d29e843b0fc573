// The distance of each math function from a GPU's, in units in the last place.
//
//   nvcc -arch=sm_90 math_ulp.cu -o gpu && ./gpu save gpu.bin
//   cuemu run --fast math_ulp.cu -- compare gpu.bin
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <vector>

// The first half of the arguments lie in a stated range. The rest are special values, and random bits.
constexpr int Samples = 1 << 20;

static uint64_t scramble(uint64_t x) {
  for (int round = 0; round < 3; round++) x = (x ^ x >> 31) * 0x9e3779b97f4a7c15 + 1;
  return x;
}

template <class T> T argument(int at, int which, double least, double most) {
  static const double special[16] = {0.0, -0.0, 1, -1, 2, -2, 0.5, -0.5, 3, -3, 10, 1e-40, 1e38, INFINITY, -INFINITY, NAN};
  uint64_t bits = scramble(2 * at + which);
  if (at < Samples / 2) return T(least + (most - least) * ((bits >> 11) * 0x1p-53));
  if (at < Samples / 2 + 256) return T(special[at >> 4 * which & 15]);
  T x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

template <class T> uint64_t distance(T a, T b) {
  if (a != a || b != b) return a != a && b != b ? 0 : UINT64_MAX;
  uint64_t x = 0, y = 0, sign = 1ULL << (8 * sizeof(T) - 1);
  memcpy(&x, &a, sizeof a), memcpy(&y, &b, sizeof b);
  if ((x ^ y) & sign) return (x & ~sign) + (y & ~sign);
  return x > y ? x - y : y - x;
}

static FILE *file;
static bool saving;

template <class T> void compare(const char *name, const T *ours, double least, double most) {
  std::vector<T> theirs(Samples);
  if (fread(theirs.data(), sizeof(T), Samples, file) != Samples) {
    fprintf(stderr, "the saved results end before %s\n", name);
    exit(2);
  }
  uint64_t worst[2] = {0, 0};
  int equal = 0, lone_nans = 0;
  double absolute = 0;
  for (int i = 0; i < Samples; i++) {
    uint64_t apart = distance(ours[i], theirs[i]);
    if (apart == UINT64_MAX) {
      lone_nans++;
      continue;
    }
    worst[1] = std::max(worst[1], apart);
    if (i >= Samples / 2) continue;
    worst[0] = std::max(worst[0], apart), equal += !apart;
    absolute = fmax(absolute, fabs(ours[i] - theirs[i]));
  }
  printf("%s\t%g to %g\t%d%%\t%.3g\t%.0e\t%.3g\t%d\n", name, least, most, int(200.0 * equal / Samples), double(worst[0]),
         absolute, double(worst[1]), lone_nans);
}

template <class T, class Function> __global__ void evaluate(const T *x, const T *y, T *result) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  result[i] = Function::of(x[i], y[i]);
}

template <class T, class Function> void measure(const char *name, double least, double most) {
  T *x;
  cudaMallocManaged(&x, 3 * Samples * sizeof(T));
  T *y = x + Samples, *result = y + Samples;
  for (int i = 0; i < Samples; i++) x[i] = argument<T>(i, 0, least, most), y[i] = argument<T>(i, 1, least, most);
  evaluate<T, Function><<<Samples / 256, 256>>>(x, y, result);
  if (cudaDeviceSynchronize() != cudaSuccess || (saving && fwrite(result, sizeof(T), Samples, file) != Samples)) {
    fprintf(stderr, "cannot compute or save %s\n", name);
    exit(2);
  }
  if (!saving) compare(name, result, least, most);
  cudaFree(x);
}

#define X (x)
#define XY (x, y)
#define BOTH(name, ...) ONE(float, name##f, __VA_ARGS__) ONE(double, name, __VA_ARGS__)
#define FAST(name, ...) ONE(float, __##name, __VA_ARGS__)
#define FUNCTIONS                                                                                       \
  BOTH(acos, X, -1, 1) BOTH(acosh, X, 1, 100) BOTH(asin, X, -1, 1) BOTH(asinh, X, -10, 10)              \
  BOTH(atan, X, -10, 10) BOTH(atan2, XY, -10, 10) BOTH(atanh, X, -1, 1) BOTH(cbrt, X, -100, 100)        \
  BOTH(cos, X, -100, 100) BOTH(cosh, X, -20, 20) BOTH(cospi, X, -10, 10)                                \
  BOTH(cyl_bessel_i0, X, -20, 20) BOTH(cyl_bessel_i1, X, -20, 20) BOTH(erf, X, -4, 4)                   \
  BOTH(erfc, X, -4, 9) BOTH(erfcinv, X, 0, 2) BOTH(erfcx, X, -5, 50) BOTH(erfinv, X, -1, 1)             \
  BOTH(exp, X, -80, 80) BOTH(exp10, X, -30, 30) BOTH(exp2, X, -100, 100) BOTH(expm1, X, -5, 5)          \
  BOTH(fdim, XY, -10, 10) BOTH(fmod, XY, -10, 10) BOTH(hypot, XY, -10, 10) BOTH(j0, X, -8, 8)           \
  BOTH(j1, X, -8, 8) BOTH(jn, (3, x), -8, 8) BOTH(lgamma, X, 0, 30) BOTH(log, X, 0, 10)                 \
  BOTH(log10, X, 0, 10) BOTH(log1p, X, -1, 5) BOTH(log2, X, 0, 10) BOTH(logb, X, -100, 100)             \
  BOTH(nextafter, XY, -10, 10) BOTH(norm3d, (x, y, x), -10, 10) BOTH(norm4d, (x, y, x, y), -10, 10)     \
  BOTH(normcdf, X, -10, 5) BOTH(normcdfinv, X, 0, 1) BOTH(pow, XY, 0, 20) BOTH(rcbrt, X, -100, 100)     \
  BOTH(remainder, XY, -10, 10) BOTH(rhypot, XY, -10, 10) BOTH(rnorm3d, (x, y, x), -10, 10)              \
  BOTH(rnorm4d, (x, y, x, y), -10, 10) BOTH(round, X, -100, 100) BOTH(rsqrt, X, 0, 100)                 \
  BOTH(sin, X, -100, 100) BOTH(sinh, X, -20, 20) BOTH(sinpi, X, -10, 10) BOTH(sqrt, X, 0, 100)          \
  BOTH(tan, X, -100, 100) BOTH(tanh, X, -5, 5) BOTH(tgamma, X, -10, 30) BOTH(y0, X, 0, 8)               \
  BOTH(y1, X, 0, 8) BOTH(yn, (3, x), 0, 8) FAST(cosf, X, -3, 3) FAST(exp10f, X, -5, 5)                  \
  FAST(expf, X, -10, 10) FAST(fdividef, XY, -10, 10) FAST(frsqrt_rn, X, 0, 100) FAST(log10f, X, 0, 10)  \
  FAST(log2f, X, 0, 10) FAST(logf, X, 0, 10) FAST(powf, XY, 0, 5) FAST(sinf, X, -3, 3)                  \
  FAST(tanf, X, -1, 1) FAST(tanhf, X, -5, 5)

#define ONE(T, name, arguments, least, most)                     \
  struct name##_function {                                       \
    static __device__ T of(T x, T y) { return name arguments; }  \
  };
FUNCTIONS
#undef ONE

int main(int argc, char **argv) {
  saving = argc == 3 && !strcmp(argv[1], "save");
  if (!saving && (argc != 3 || strcmp(argv[1], "compare"))) return fprintf(stderr, "usage: %s save|compare FILE\n", argv[0]), 2;
  if (!(file = fopen(argv[2], saving ? "wb" : "rb"))) return perror(argv[2]), 2;
  if (!saving) puts("function\trange\tequal\tULP\tabsolute\tULP anywhere\tNaN on one side");
#define ONE(T, name, arguments, least, most) measure<T, name##_function>(#name, least, most);
  FUNCTIONS
  if (fclose(file)) return perror(argv[2]), 2;
}
