// For each function of the device library: its worst error in ULP, against the host's long double,
// and a hash of its results.
#include <cstdio>
#include <random>

constexpr int Samples = 4096;

template <class T, class Function> __global__ void evaluate(const T *x, const T *y, T *results, Function function) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  results[i] = function(x[i], y[i]);
}

template <class T> T argument(int at, int which, std::mt19937_64 &draw) {
  static const double special[16] = {0.0, -0.0, 1, -1, 2, -2, 0.5, -0.5, 3, 27, 1e-40, 3.4e38, -3.4e38, INFINITY, -INFINITY, NAN};
  if (at < 256) return T(special[at >> 4 * which & 15]);
  long long bits = draw();
  if (at % 16 == 1) return T(bits % 40000 * M_PI_2);
  if (at % 4) return T(ldexp(double(bits), int(draw() % (at % 2 ? 5 : 40)) - (at % 2 ? 63 : 85)));
  T any;
  memcpy(&any, &bits, sizeof any);
  return any;
}

template <class T> double error(T ours, long double exact) {
  T nearest = T(exact), size = std::abs(nearest);
  if (isnan(ours) || isnan(nearest)) return isnan(ours) && isnan(nearest) ? 0 : INFINITY;
  if (signbit(ours) != signbit(nearest)) return INFINITY;
  if (isinf(nearest)) return ours == nearest ? 0 : INFINITY;
  return fabsl(ours - exact) / (std::nextafter(size, T(INFINITY)) - size);
}

template <class T, class Function, class Exact> void measure(const char *name, Function function, Exact exact) {
  T *x;
  cudaMallocManaged(&x, 3 * Samples * sizeof(T));
  T *y = x + Samples, *results = y + Samples;
  std::mt19937_64 draw;
  for (int i = 0; i < Samples; i++) x[i] = argument<T>(i, 0, draw), y[i] = argument<T>(i, 1, draw);
  evaluate<<<Samples / 256, 256>>>(x, y, results, function);
  cudaDeviceSynchronize();
  double worst = 0;
  unsigned long long hash = 0;
  for (int i = 0; i < Samples; i++) {
    unsigned long long bits = 0;
    if (!isnan(results[i])) memcpy(&bits, &results[i], sizeof(T));
    hash = (hash ^ hash >> 31 ^ bits) * 0x9e3779b97f4a7c15;
    worst = fmax(worst, error(results[i], exact(x[i], y[i])));
  }
  printf("%s %.2f %016llx\n", name, worst, hash);
  cudaFree(x);
}

#define MEASURE(T, name, exact, ...) \
  measure<T>(#name, [] __device__(T x, T y) { return name(__VA_ARGS__); }, [](long double x, long double y) { return exact(__VA_ARGS__); });
#define FLOAT(name) MEASURE(float, name##f, name##l, x)
#define BOTH(name) FLOAT(name) MEASURE(double, name, name##l, x)
#define OF_TWO(name) MEASURE(float, name##f, name##l, x, y)
#define OF_CUDA(name) MEASURE(float, name##f, [](double x) { return name(x); }, x)

int main() {
  BOTH(sin) BOTH(cos) BOTH(exp) BOTH(log) FLOAT(tan) FLOAT(asin) FLOAT(acos) FLOAT(atan) FLOAT(sinh) FLOAT(cosh)
  FLOAT(tanh) FLOAT(asinh) FLOAT(acosh) FLOAT(atanh) FLOAT(exp2) FLOAT(exp10) FLOAT(expm1) FLOAT(log2) FLOAT(log10)
  FLOAT(log1p) FLOAT(cbrt) FLOAT(erf) FLOAT(erfc) OF_TWO(atan2) OF_TWO(hypot) OF_TWO(pow)
  MEASURE(double, pow, powl, x, y)
  OF_CUDA(sinpi) OF_CUDA(cospi) OF_CUDA(normcdf) OF_CUDA(rsqrt)
}
