// Which products are fused with a sum: a hash of each expression over random operands.
// flags: --extended-lambda
#include <cstdio>
#include <cuda_bf16.h>

constexpr int Cases = 64;
struct Vector {
  float x, y, z;
  __device__ __forceinline__ Vector operator+(const Vector &v) const { return {x + v.x, y + v.y, z + v.z}; }
  __device__ __forceinline__ Vector &operator-=(Vector v) { return x -= v.x, y -= v.y, z -= v.z, *this; }
};
__device__ __forceinline__ Vector operator*(Vector v, float s) { return {v.x * s, v.y * s, v.z * s}; }
__device__ __forceinline__ float2 operator*(float2 v, float s) { return make_float2(v.x * s, v.y * s); }
__device__ __forceinline__ float2 operator+(float2 v, float2 w) { return make_float2(v.x + w.x, v.y + w.y); }
__device__ __forceinline__ float square(float x) { return x * x; }
__device__ __forceinline__ float sum(float x, float y) { return x + y; }

#define FORMS                                                                                      \
  FORM(float, a * b + c * d) FORM(float, a * b - c * d) FORM(float, -(a * b) + c * d)              \
  FORM(float, a * a + b * b + c * c) FORM(float, a + b * c + d * e) FORM(float, a * b * c + d)     \
  FORM(float, (a * b + c) * (a * b - d)) FORM(float, (a * b + c) / (a * b))                        \
  FORM(float, (a * b + c * d) / (a * b)) FORM(float, (a * b + c * d) / (c * d))                    \
  FORM(float, a * b - a * b) FORM(float, a * b + a * b * c)  FORM(float, a * 2 + b * c) \
  FORM(float, a * 0.3f + b * 0.7f)  FORM(float, a * 0.5f + b * c)        \
  FORM(float, 0.1f * 0.7f + a) FORM(float, ({ float k = 0.1f, m = 0.7f; k * m - a / 64; }))        \
  FORM(float, (a > 0 ? a * b : c) + d) FORM(float, fabsf(a * b) + c) FORM(float, fmaf(a, b, c * d) + e) \
  FORM(float, ({ float p = c * d, q = a * b; q + p; }))                                            \
  FORM(float, ({ float s = 0; s += a * b; s += c * d; s; }))                                       \
  FORM(float, ({ float p = a * b; if (count > 99) printf("never\n"); p + c; }))                    \
  FORM(float, ({ float p[2] = {a * b, c * d}; p[0] + e - p[1]; }))                                 \
  FORM(float, square(a) + b) FORM(float, sum(a * b, c))                                            \
  FORM(float, (Vector{a, b, c} + Vector{c, d, a} * e).y)                                           \
  FORM(float, ({ Vector v = {a, b, c}, w = v * d; v -= w; v.z; }))                                 \
  FORM(float, (make_float2(a, b) * c + make_float2(d, e)).y)                                       \
  FORM(float, __fdividef(a, 4) + b) FORM(float, a * b + 0.1) FORM(float, a * 0.1 + b)              \
  FORM(double, a * b + c * d) FORM(double, a * b - c * d) FORM(double, a * a + b * b + c * c)      \
  FORM(double, (a * b + c) / (a * b))            \
  FORM(half, a * b + c) FORM(half, a * b - c) FORM(half, c - a * b) FORM(half, a * b + c * d)      \
  FORM(half, a * b - c * d) FORM(half, c += a * b) FORM(half, __hadd(__hmul(a, b), c))             \
  FORM(half, __hadd_rn(a * b, c)) FORM(half, __hmul_rn(a, b) + c) FORM(half, __hadd_sat(a * b, c)) \
  FORM(half, (a * b + c) * (a * b)) FORM(half, (half2(a, b) * half2(c, d) + half2(e, a)).y)        \
  FORM(half, ({ half s = c; for (int i = 0; i < count; i++) s = s * b + a; s; }))                  \
  FORM(nv_bfloat16, a * b + c) FORM(nv_bfloat16, c - a * b) FORM(nv_bfloat16, a * b + c * d)       \
  FORM(nv_bfloat16, __hmul_rn(a, b) + c) FORM(nv_bfloat16, (nv_bfloat162(a, b) * nv_bfloat162(c, d) + nv_bfloat162(e, a)).y)

// Each has its own kernel, so that no product is shared between two of them.
template <class T, class Form> __global__ void evaluate(const double *operands, double *results, int count, Form form) {
  const double *in = operands + 5 * threadIdx.x;
  results[threadIdx.x] = double(T(form(T(in[0]), T(in[1]), T(in[2]), T(in[3]), T(in[4]), count)));
}

int main() {
  double *operands, *results;
  cudaMallocManaged(&operands, 5 * Cases * sizeof(double));
  cudaMallocManaged(&results, Cases * sizeof(double));
  unsigned long long state = 0, hash;
  for (int i = 0; i < 5 * Cases; i++) operands[i] = (long long)(state = state * 6364136223846793005 + 1442695040888963407) * 0x1p-62;
#define FORM(T, ...)                                                                               \
  evaluate<T><<<1, Cases>>>(operands, results, 3, [] __device__(T a, T b, T c, T d, T e, int count) { return __VA_ARGS__; }); \
  cudaDeviceSynchronize(), hash = 0;                                                               \
  for (int i = 0; i < Cases; i++) hash = (hash ^ hash >> 31 ^ ((unsigned long long *)results)[i]) * 0x9e3779b97f4a7c15; \
  printf("%08llx %s: %s\n", hash >> 32, #T, #__VA_ARGS__);
  FORMS
  cudaFree(operands);
  cudaFree(results);
}
