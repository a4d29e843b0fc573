// Mandelbrot and Julia loops, whose counts depend on which products are fused.
// The hashes in math_escape_loops.out are from an H200, built by nvcc 13.0 for sm_90.
#include <cstdio>

constexpr int Side = 64, Limit = 300;

template <class T> struct Complex {
  T r, i;
  __device__ T magnitude2() const { return r * r + i * i; }
  __device__ Complex operator*(const Complex &a) const { return {r * a.r - i * a.i, i * a.r + r * a.i}; }
  __device__ Complex operator+(const Complex &a) const { return {r + a.r, i + a.i}; }
};

template <int form, class T> __device__ int escape(T cx, T cy, int limit) {
  T x = cx, y = cy;
  int n = 0;
  if (form == 0)
    for (; n < limit && x * x + y * y < 4; n++) {
      T t = x * x - y * y + cx;
      y = 2 * x * y + cy, x = t;
    }
  if (form == 1)
    while (x * x + y * y <= 4 && n < limit) {
      T t = x * x - y * y + cx;
      y = 2 * x * y + cy, x = t, n++;
    }
  if (form == 2)
    for (; n < limit; n++) {
      if (x * x + y * y > 4) break;
      T t = x * x - y * y;
      y = 2 * x * y + cy, x = t + cx;
    }
  if (form == 3)
    for (; n < limit; n++) {
      T xx = x * x, yy = y * y;
      if (xx + yy > 4) return n;
      y = 2 * x * y + cy, x = xx - yy + cx;
    }
  if (form == 4)
    for (; n < limit; n++) {
      T t = x * x - y * y + cx;
      y = 2 * x * y + cy, x = t;
      if (x * x + y * y > 4) break;
    }
  if (form == 5)
    for (T xx = x * x, yy = y * y; n < limit && xx + yy < 4; n++) {
      y = 2 * x * y + cy, x = xx - yy + cx;
      xx = x * x, yy = y * y;
    }
  if (form == 6)
    for (Complex<T> a{cx, cy}, c = a; n < limit; n++) {
      a = a * a + c;
      if (a.magnitude2() > 1000) break;
    }
  if (form == 7)
    for (; sqrt(x * x + y * y) < 2 && n < limit; n++) {
      T t = x * x - y * y + cx;
      y = 2 * x * y + cy, x = t;
    }
  return n;
}

template <int form, class T> __global__ void draw(unsigned *hash, T step, int limit) {
  int n = escape<form>(T(-0.7453) + threadIdx.x * step, T(0.1127) + blockIdx.x * step, limit);
  atomicAdd(hash, n * (2654435761u * (blockIdx.x * Side + threadIdx.x) | 1));
}

template <int form> void show(unsigned *hashes) {
  hashes[0] = hashes[1] = 0;
  draw<form, float><<<Side, Side>>>(hashes, 1e-4f, Limit);
  draw<form, double><<<Side, Side>>>(hashes + 1, 1e-4, 4 * Limit);
  cudaDeviceSynchronize();
  printf("form %d: %08x %08x\n", form, hashes[0], hashes[1]);
  if constexpr (form < 7) show<form + 1>(hashes);
}

int main() {
  unsigned *hashes;
  cudaMallocManaged(&hashes, 2 * sizeof *hashes);
  show<0>(hashes);
  cudaFree(hashes);
}
