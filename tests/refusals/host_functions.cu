// accepted with: --expt-relaxed-constexpr
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

constexpr int square(int x) { return x * x; }
__host__ __device__ constexpr int cube(int x) { return x * x * x; }
constexpr int nine = square(3);

__global__ void kernel(float *d, int n) {
  d[0] = std::min(d[0], d[1]);  // <- 'min' is a constexpr host function
  d[1] = std::numeric_limits<float>::max();  // <- --expt-relaxed-constexpr
  { std::array<float, 2> a{{1, 2}}; d[2] = a[n]; }  // <- 'operator[]' is a constexpr host function
  d[3] = square(n);  // <- declare it __host__ __device__
  { constexpr int side = square(3); d[4] = side; }  // <- 'square' is a constexpr host function
  { __shared__ float tile[square(3)]; tile[n] = 1; d[4] = tile[0]; }  // <- 'square' is a constexpr
  d[5] = sqrt(n);  // <- no 'sqrt' for integers or mixed types
  d[6] = fmax(d[0], 0.0);  // <- no 'fmax' for integers or mixed types

  d[7] = cube(n) + nine + pow(d[0], 2) + std::sqrt(d[0]) + std::abs(n) + min(n, 1) + std::move(d[0]);
  for (int i : {8, 9}) d[i] = 0;
  [&] { d[10] = square(n); }();  // <- 'square' is a constexpr host function
}

__device__ auto adder(int n) { return [n](int x) { return x + n; }; }
extern "C" __global__ void with_lambdas(int *p) { [=] { *p = adder(1)(*p); }(); }

float on_host(float x) { return std::min(x, 1.f) + square((int)x) + sqrt(2); }
