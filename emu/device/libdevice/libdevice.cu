/* libdevice's functions, which Numba calls, in terms of cuemu's own math. This becomes bitcode. */
#include <cooperative_groups.h>
#include <cuda_fp16.h>

#define DEFINE extern "C" __device__ __attribute__((always_inline))
using uint = unsigned;
using ll = long long;
using ull = unsigned long long;

#define OF_1(name, ours, A)                                                                        \
  DEFINE auto __nv_##name(A a) { return ours(a); }
#define OF_2(name, ours, A, B)                                                                     \
  DEFINE auto __nv_##name(A a, B b) { return ours(a, b); }
#define OF_3(name, ours, A, B, C)                                                                  \
  DEFINE auto __nv_##name(A a, B b, C c) { return ours(a, b, c); }
#define SAME(count, name, ...) OF_##count(name, name, __VA_ARGS__)
#define INTRINSIC(count, name, ...) OF_##count(name, __##name, __VA_ARGS__)
#define ROUNDED(count, name, ...)                                                                  \
  INTRINSIC(count, name##_rn, __VA_ARGS__)                                                         \
  INTRINSIC(count, name##_rz, __VA_ARGS__)                                                         \
  INTRINSIC(count, name##_ru, __VA_ARGS__) INTRINSIC(count, name##_rd, __VA_ARGS__)

/* ---- The C library, and CUDA's additions to it ---- */

#define UNARY(name) SAME(1, name, double) SAME(1, name##f, float)
#define BINARY(name) SAME(2, name, double, double) SAME(2, name##f, float, float)
UNARY(acos) UNARY(acosh) UNARY(asin) UNARY(asinh) UNARY(atan) UNARY(atanh) UNARY(cbrt) UNARY(ceil)
UNARY(cos) UNARY(cosh) UNARY(cospi) UNARY(cyl_bessel_i0) UNARY(cyl_bessel_i1) UNARY(erf) UNARY(erfc)
UNARY(erfcinv) UNARY(erfcx) UNARY(erfinv) UNARY(exp) UNARY(exp10) UNARY(exp2) UNARY(expm1)
UNARY(fabs) UNARY(floor) UNARY(ilogb) UNARY(j0) UNARY(j1) UNARY(lgamma) UNARY(llrint) UNARY(llround)
UNARY(log) UNARY(log10) UNARY(log1p) UNARY(log2) UNARY(logb) UNARY(nearbyint) UNARY(normcdf)
UNARY(normcdfinv) UNARY(rcbrt) UNARY(rint) UNARY(round) UNARY(rsqrt) UNARY(sin) UNARY(sinh)
UNARY(sinpi) UNARY(sqrt) UNARY(tan) UNARY(tanh) UNARY(tgamma) UNARY(trunc) UNARY(y0) UNARY(y1)
BINARY(atan2) BINARY(copysign) BINARY(fdim) BINARY(fmax) BINARY(fmin) BINARY(fmod) BINARY(hypot)
BINARY(nextafter) BINARY(pow) BINARY(remainder) BINARY(rhypot)

template <class T> CUEMU_DEVICE T power(T base, int exponent) {
  T result = 1;
  for (uint rest = exponent < 0 ? 0U - exponent : exponent; rest; rest >>= 1, base *= base)
    if (rest & 1) result *= base;
  return exponent < 0 ? 1 / result : result;
}

#define IN_PRECISION(T, f, suffix, p)                                                              \
  SAME(3, fma##f, T, T, T)                                                                         \
  SAME(2, ldexp##f, T, int) SAME(2, scalbn##f, T, int)                                             \
  SAME(2, jn##f, int, T) SAME(2, yn##f, int, T)                                                    \
  SAME(2, frexp##f, T, int *) SAME(2, modf##f, T, T *) SAME(3, remquo##f, T, T, int *)             \
  SAME(3, sincos##f, T, T *, T *) SAME(3, sincospi##f, T, T *, T *)                                \
  OF_2(powi##f, power, T, int)                                                                     \
  OF_1(isnan##suffix, __isnan##f, T) OF_1(isinf##suffix, __isinf##f, T)                            \
  OF_1(signbit##suffix, __signbit##f, T)                                                           \
  ROUNDED(1, p##rcp, T) ROUNDED(1, p##sqrt, T) ROUNDED(3, fma##f, T, T, T)                         \
  ROUNDED(2, p##add, T, T) ROUNDED(2, p##sub, T, T)                                                \
  ROUNDED(2, p##mul, T, T) ROUNDED(2, p##div, T, T)                                                \
  ROUNDED(1, T##2int, T) ROUNDED(1, T##2uint, T) ROUNDED(1, T##2ll, T) ROUNDED(1, T##2ull, T)      \
  ROUNDED(1, ll2##T, ll) ROUNDED(1, ull2##T, ull)
IN_PRECISION(double, , d, d)
IN_PRECISION(float, f, f, f)
OF_1(isfinited, __finite, double) OF_1(finitef, __finitef, float)

/* ---- The fast forms ---- */

#define FAST(count, name, ...) OF_##count(fast_##name, __##name, __VA_ARGS__)
FAST(1, cosf, float) FAST(1, sinf, float) FAST(1, tanf, float) FAST(1, tanhf, float)
FAST(1, expf, float) FAST(1, exp10f, float)
FAST(1, logf, float) FAST(1, log2f, float) FAST(1, log10f, float)
FAST(2, powf, float, float) FAST(2, fdividef, float, float) FAST(3, sincosf, float, float *, float *)
INTRINSIC(1, saturatef, float) INTRINSIC(1, frsqrt_rn, float)

/* ---- Conversions ---- */

ROUNDED(1, int2float, int) ROUNDED(1, uint2float, uint) ROUNDED(1, double2float, double)
INTRINSIC(1, int2double_rn, int) INTRINSIC(1, uint2double_rn, uint)
INTRINSIC(1, double2hiint, double) INTRINSIC(1, double2loint, double)
INTRINSIC(2, hiloint2double, int, int)
INTRINSIC(1, float_as_int, float) INTRINSIC(1, int_as_float, int)
INTRINSIC(1, float_as_uint, float) INTRINSIC(1, uint_as_float, uint)
INTRINSIC(1, double_as_longlong, double) INTRINSIC(1, longlong_as_double, ll)
DEFINE unsigned short __nv_float2half_rn(float x) { return __half_as_ushort(__float2half_rn(x)); }
DEFINE float __nv_half2float(unsigned short bits) { return __half2float(__ushort_as_half(bits)); }

/* ---- Integers ---- */

SAME(1, abs, int) SAME(1, llabs, ll)
SAME(2, min, int, int) SAME(2, umin, uint, uint) SAME(2, llmin, ll, ll) SAME(2, ullmin, ull, ull)
SAME(2, max, int, int) SAME(2, umax, uint, uint) SAME(2, llmax, ll, ll) SAME(2, ullmax, ull, ull)
INTRINSIC(1, brev, uint) INTRINSIC(1, clz, int) INTRINSIC(1, ffs, int) INTRINSIC(1, popc, uint)
INTRINSIC(1, brevll, ull) INTRINSIC(1, clzll, ll) INTRINSIC(1, ffsll, ll) INTRINSIC(1, popcll, ull)
INTRINSIC(2, hadd, int, int) INTRINSIC(2, rhadd, int, int)
INTRINSIC(2, uhadd, uint, uint) INTRINSIC(2, urhadd, uint, uint)
INTRINSIC(2, mul24, int, int) INTRINSIC(2, mulhi, int, int) INTRINSIC(2, mul64hi, ll, ll)
INTRINSIC(2, umul24, uint, uint) INTRINSIC(2, umulhi, uint, uint) INTRINSIC(2, umul64hi, ull, ull)
INTRINSIC(3, sad, int, int, uint) INTRINSIC(3, usad, uint, uint, uint)
INTRINSIC(3, byte_perm, uint, uint, uint)

/* ---- What Numba takes from libcudadevrt. Its only group is the grid. ---- */

DEFINE ull cudaCGGetIntrinsicHandle(int) { return __cuemu_cooperative_launch(); }
DEFINE int cudaCGSynchronize(ull, uint) { return cooperative_groups::this_grid().sync(), 0; }
