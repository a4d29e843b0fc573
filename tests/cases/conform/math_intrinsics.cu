// A hash of each exact intrinsic's results, over edge cases and random operands.
#include <cstdio>
#include <cstring>
#include <cuda_fp8.h>

typedef unsigned long long Bits;
constexpr int Edges = 16, Cases = 2 * Edges * Edges, MostRows = 400;
struct Operands { unsigned u[3]; float f[3]; double d[3]; Bits l[2]; };

__device__ Bits bits(float x) { return __float_as_uint(x); }
__device__ Bits bits(double x) { return x != x ? 1 : __double_as_longlong(x); }
__device__ Bits bits(__half x) { return __half_as_ushort(x); }
__device__ Bits bits(__nv_bfloat16 x) { return __bfloat16_as_ushort(x); }
template <class T> __device__ Bits bits(T x) { return x; }

#define ROUNDED(name, ...) ROW(name##_rn, __VA_ARGS__) ROW(name##_rz, __VA_ARGS__) ROW(name##_ru, __VA_ARGS__) ROW(name##_rd, __VA_ARGS__)
#define IN_WORD(name, ...) ROW(name##2, __VA_ARGS__) ROW(name##4, __VA_ARGS__)
#define SIGNS(name) IN_WORD(name##s, a, b) IN_WORD(name##u, a, b)
#define NARROW(p, q, r) \
  ROW(__hadd_rn, p, q) ROW(__hmul_sat, p, q) ROW(__hfma, p, q, r) ROW(__hfma_relu, p, q, r) ROW(__hmax, p, q) \
  ROW(__hmin_nan, p, q) ROW(__hequ, p, q) ROW(__hne, p, q) ROW(__hisinf, p) ROW(__habs, p) ROW(__hneg, p) ROW(hrint, p)
#define ROWS \
  ROW(__clz, a) ROW(__ffsll, l) ROW(__brev, a) ROW(__mul24, a, b) ROW(__umul24, a, b) ROW(__mulhi, a, b) \
  ROW(__mul64hi, l, m) ROW(__umul64hi, l, m) ROW(__hadd, int(a), int(b)) ROW(__urhadd, a, b) ROW(__sad, a, b, c) ROW(__usad, a, b, c) \
  ROW(__byte_perm, a, b, c) ROW(__funnelshift_l, a, b, c) ROW(__funnelshift_rc, a, b, c % 50) ROW(__fns, a, b % 32, int(c % 21) - 10) \
  ROW(__dp4a, int(a), int(b), int(c)) ROW(__dp4a, a, b, c) ROW(__dp2a_hi, int(a), int(b), int(c)) ROW(__dp2a_lo, a, b, c) \
  IN_WORD(__vabsss, a) IN_WORD(__vnegss, a) IN_WORD(__vadd, a, b) IN_WORD(__vaddss, a, b) IN_WORD(__vsubus, a, b) \
  IN_WORD(__vhaddu, a, b) IN_WORD(__vcmpeq, a, b) SIGNS(__vavg) SIGNS(__vabsdiff) SIGNS(__vsad) SIGNS(__vmax) SIGNS(__vsetlt) \
  ROW(__vimax3_s16x2_relu, a, b, c) ROW(__viaddmin_s32, a, b, c) ROW(__viaddmax_u16x2, a, b, c) ROW(__vimin_s32_relu, a, b) \
  ROW(int, int(a) / int(b)) ROW(int, int(a) % int(b + !b)) ROW(unsigned, a / b) ROW(unsigned, a % (b + !b)) \
  ROW(Bits, l / (m + !m)) ROW(Bits, l % (m + !m)) ROW(Bits, (long long)l / (long long)(m + !m)) ROW(Bits, (long long)l % (long long)(m + !m)) \
  ROW(unsigned, a << b) ROW(int, int(a) >> b) ROW(Bits, l >> b) \
  ROW(int, x) ROW(unsigned, x) ROW(short, x) ROW(char, x) ROW(Bits, x) ROW(int, v) ROW(unsigned, v) ROW(long, v) ROW(short, v) \
  ROW(lroundf, x) ROW(llrint, v) ROW(ilogbf, x) ROW(ldexpf, x, int(a) % 300) ROW(fminf, x, y) ROW(fmax, v, w) ROW(__saturatef, x) \
  ROUNDED(__fadd, x, y) ROUNDED(__fmul, x, y) ROUNDED(__fdiv, x, y) ROUNDED(__fsqrt, x) ROUNDED(__frcp, x) ROUNDED(__fmaf, x, y, z) \
  ROUNDED(__dsub, v, w) ROUNDED(__dmul, v, w) ROUNDED(__ddiv, v, w) ROUNDED(__dsqrt, v) ROUNDED(__fma, v, w, in.d[2]) \
  ROUNDED(__int2float, a) ROUNDED(__ull2float, l) ROUNDED(__ll2double, l) ROUNDED(__double2float, v) ROUNDED(__float2uint, x) \
  ROUNDED(__float2half, x) ROUNDED(__float2bfloat16, x) ROUNDED(__int2half, a >> b % 32) ROUNDED(__int2bfloat16, a) \
  ROW(__double2half, v) ROW(__double2bfloat16, v) ROW(__half2short_ru, h) ROW(__half2ull_rn, h) ROW(__bfloat162uint_rd, g) \
  NARROW(h, __half(y), __half(z)) NARROW(g, __nv_bfloat16(y), __nv_bfloat16(z)) \
  ROW(__nv_cvt_float_to_fp8, x, __NV_SATFINITE, __NV_E4M3) ROW(__nv_cvt_float_to_fp8, x, __NV_SATFINITE, __NV_E5M2) \
  ROW(__half, __nv_cvt_fp8_to_halfraw(a, __NV_E4M3)) ROW(__half, __nv_cvt_fp8_to_halfraw(a, __NV_E5M2))

__global__ void evaluate(const Operands *operands, Bits *results) {
  Operands in = operands[threadIdx.x];
  unsigned a = in.u[0], b = in.u[1], c = in.u[2];
  float x = in.f[0], y = in.f[1], z = in.f[2];
  double v = in.d[0], w = in.d[1];
  Bits l = in.l[0], m = in.l[1], *next = results + threadIdx.x;
  __half h = x;
  __nv_bfloat16 g = x;
#define ROW(name, ...) *next = bits(name(__VA_ARGS__)), next += Cases;
  ROWS
#undef ROW
}

static Bits draw() {
  static Bits state;
  state = state * 6364136223846793005 + 1442695040888963407;
  return state ^ state >> 29;
}

static Operands operands_of(int i) {
  static const long long integers[Edges] = {0, 1, -1, 2, 31, 32, 33, 64, 127, 128, 0x7fff8000, 0x80ff7f00, INT_MAX, INT_MIN, LLONG_MIN, LLONG_MAX};
  static const double reals[Edges] = {0.0, -0.0, 1, -1.5, 2.5, 0.1, 1e-40, -6e-8, 448, 65520, -3e9, 3.4e38, 1e300, INFINITY, -INFINITY, NAN};
  Operands in;
  for (int k = 0; k < 3; k++) {
    int edge = (k == 2 ? i + i / Edges : i >> 4 * k) % Edges;
    Bits integer = i < Cases / 2 ? integers[edge] : draw();
    double real = i < Cases / 2 ? reals[edge] : ldexp((double)(long long)integer, int(draw() % 24) - 75);
    in.u[k] = unsigned(integer), in.f[k] = float(real), in.d[k] = real;
    if (k < 2) in.l[k] = integer;
  }
  return in;
}

int main() {
  Operands *operands;
  Bits *results;
  cudaMallocManaged(&operands, Cases * sizeof *operands);
  cudaMallocManaged(&results, MostRows * Cases * sizeof *results);
  for (int i = 0; i < Cases; i++) operands[i] = operands_of(i);
  evaluate<<<1, Cases>>>(operands, results);
  printf("status %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
#define ROW(name, ...) #name "(" #__VA_ARGS__ ")",
  const Bits *next = results;
  for (const char *name : {ROWS}) {
    Bits hash = 0;
    for (int i = 0; i < Cases; i++) hash = (hash ^ hash >> 31 ^ *next++) * 0x9e3779b97f4a7c15;
    printf("%08llx %s\n", hash >> 32, name);
  }
  cudaFree(operands);
  cudaFree(results);
}
