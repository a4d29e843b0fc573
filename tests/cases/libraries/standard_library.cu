// Parts of the C++ library in device code.
#include <algorithm>
#include <array>
#include <cassert>
#include <complex>
#include <cstdio>
#include <limits>
#include <new>
#include <nv/target>
#include <tuple>

struct Counter {
  int count;
  __device__ explicit Counter(int start) : count(start) {}
  __device__ virtual int next() { return ++count; }
};

__host__ __device__ const char *side() {
  NV_DISPATCH_TARGET(NV_IS_HOST, (return "host";), NV_PROVIDES_SM_80, (return "recent";),
                     NV_ANY_TARGET, (return "old";))
}

__global__ void use(int three) {
  std::array<int, 4> values = {three, 9, -2, 5};
  assert(values.size() == 4);
  printf("array %d %d\n", values[1], *std::max_element(values.begin(), values.end()));
  printf("algorithm %d %d %d\n", std::min(three, 2), std::max({1, three, 2}), std::clamp(9, 0, three));
  auto [first, second] = std::make_tuple(three, 2.5);
  printf("tuple %d %g limit %d\n", first, second, std::numeric_limits<short>::max() + three);

  std::complex<float> z(three, 4), w = z * z / std::complex<float>(0, 1) + std::conj(z);
  printf("complex %g %g %g %g\n", w.real(), w.imag(), std::abs(z), std::norm(z));
  std::complex<double> root = std::sqrt(std::complex<double>(three, 4)), one = std::exp(root - root);
  printf("functions %g %g %g\n", root.real(), root.imag(), one.real());

  alignas(Counter) char room[sizeof(Counter)];
  Counter *placed = new (room) Counter(three), *owned = new Counter(10);
  int *many = new int[three]();
  printf("new %d %d %d\n", placed->next(), owned->next(), many[2]);
  delete owned;
  delete[] many;
  printf("target %s\n", side());
}

int main() {
  use<<<1, 1>>>(3);
  cudaDeviceSynchronize();
  printf("target %s\n", side());
}
