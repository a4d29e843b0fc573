/* intrinsics.h: operations on integers, conversions, stated roundings, and accesses with hints. */
#ifndef CUEMU_DEVICE_INTRINSICS_H
#define CUEMU_DEVICE_INTRINSICS_H
#include "../../device_types.h"
#include "../../vector_types.h"
#include "bits.h"

/* ---- Integers ---- */

CUEMU_LIBRARY int __popc(unsigned), __popcll(unsigned long long), __clz(int), __clzll(long long),
    __ffs(int), __ffsll(long long);
CUEMU_LIBRARY unsigned __brev(unsigned), __sad(int, int, unsigned), __fns(unsigned, unsigned, int);
CUEMU_LIBRARY unsigned long long __brevll(unsigned long long);
CUEMU_LIBRARY __cuemu::Binary<int> __mul24, __mulhi, __hadd, __rhadd;
CUEMU_LIBRARY __cuemu::Binary<unsigned> __umul24, __umulhi, __uhadd, __urhadd;
CUEMU_LIBRARY __cuemu::Binary<long long> __mul64hi;
CUEMU_LIBRARY __cuemu::Binary<unsigned long long> __umul64hi;
CUEMU_LIBRARY __cuemu::Ternary<unsigned> __usad, __byte_perm, __funnelshift_l, __funnelshift_lc,
    __funnelshift_r, __funnelshift_rc, __cuemu_dot2, __cuemu_udot2, __cuemu_dot4, __cuemu_udot4;

CUEMU_HOST_DEVICE unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
CUEMU_HOST_DEVICE unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
CUEMU_HOST_DEVICE unsigned long long __nv_bswap64(unsigned long long x) {
  return __builtin_bswap64(x);
}

#define CUEMU_DOT(T, name, A, B, dot, shift)                                                       \
  CUEMU_REPLACEABLE __device__ T name(T a, T b, T c) { return dot(a, (unsigned)b >> (shift), c); } \
  CUEMU_REPLACEABLE __device__ T name(A a, B b, T c) {                                             \
    return name(__builtin_bit_cast(T, a), __builtin_bit_cast(T, b), c);                            \
  }
#define CUEMU_DOTS(T, u)                                                                           \
  CUEMU_DOT(T, __dp4a, u##char4, u##char4, __cuemu_##u##dot4, 0)                                   \
  CUEMU_DOT(T, __dp2a_lo, u##short2, u##char4, __cuemu_##u##dot2, 0)                               \
  CUEMU_DOT(T, __dp2a_hi, u##short2, u##char4, __cuemu_##u##dot2, 16)
CUEMU_DOTS(int, )
CUEMU_DOTS(unsigned, u)
#undef CUEMU_DOTS
#undef CUEMU_DOT

/* ---- Vectors of two or four integers in a word ---- */

#define CUEMU_IN_WORD(n)                                                                           \
  CUEMU_LIBRARY __cuemu::Unary<unsigned> __vabs##n, __vabsss##n, __vneg##n, __vnegss##n;           \
  CUEMU_LIBRARY __cuemu::Binary<unsigned> __vadd##n, __vaddss##n, __vaddus##n, __vsub##n,          \
      __vsubss##n, __vsubus##n, __vhaddu##n, __vseteq##n, __vsetne##n, __vcmpeq##n, __vcmpne##n,   \
      CUEMU_BY_SIGN(s##n), CUEMU_BY_SIGN(u##n);
#define CUEMU_BY_SIGN(t)                                                                           \
  __vavg##t, __vabsdiff##t, __vsad##t, __vmax##t, __vmin##t, __vsetge##t, __vsetgt##t,             \
      __vsetle##t, __vsetlt##t, __vcmpge##t, __vcmpgt##t, __vcmple##t, __vcmplt##t
CUEMU_IN_WORD(2)
CUEMU_IN_WORD(4)
#undef CUEMU_BY_SIGN
#undef CUEMU_IN_WORD

#define CUEMU_EXTREMES(op, relation, order)                                                        \
  CUEMU_LIBRARY int __vi##op##_s32_relu(int, int);                                                 \
  CUEMU_LIBRARY unsigned __vi##op##_s16x2_relu(unsigned, unsigned);                                \
  CUEMU_OF_THREE(__vi##op##3)                                                                      \
  CUEMU_OF_THREE(__viadd##op)                                                                      \
  CUEMU_WITH_WINNER(op, relation, order, s, int)                                                   \
  CUEMU_WITH_WINNER(op, relation, order, u, unsigned)
#define CUEMU_OF_THREE(name)                                                                       \
  CUEMU_LIBRARY __cuemu::Ternary<int> name##_s32, name##_s32_relu;                                 \
  CUEMU_LIBRARY __cuemu::Ternary<unsigned> name##_u32, name##_s16x2, name##_s16x2_relu,            \
      name##_u16x2;
#define CUEMU_WITH_WINNER(op, relation, order, sign, T)                                            \
  CUEMU_DEVICE T __vib##op##_##sign##32(T a, T b, bool *first) {                                   \
    *first = a relation b;                                                                         \
    return __builtin_elementwise_##op(a, b);                                                       \
  }                                                                                                \
  CUEMU_DEVICE unsigned __vib##op##_##sign##16x2(unsigned a, unsigned b, bool *high, bool *low) {  \
    *high = __vset##order##sign##2(a, b) >> 16, *low = __vset##order##sign##2(a, b) & 1;           \
    return __v##op##sign##2(a, b);                                                                 \
  }
CUEMU_EXTREMES(max, >=, ge)
CUEMU_EXTREMES(min, <=, le)
#undef CUEMU_WITH_WINNER
#undef CUEMU_OF_THREE
#undef CUEMU_EXTREMES

/* ---- Stated roundings ---- */

#define CUEMU_ROUNDED(name) name##_rn, name##_rz, name##_ru, name##_rd
#define CUEMU_CONVERSION(To, name, From)                                                           \
  CUEMU_LIBRARY __cuemu::Function<To, From> CUEMU_ROUNDED(name);
#define CUEMU_IN_PRECISION(T, prefix)                                                              \
  CUEMU_LIBRARY __cuemu::Unary<T> CUEMU_ROUNDED(prefix##rcp), CUEMU_ROUNDED(prefix##sqrt);         \
  CUEMU_LIBRARY __cuemu::Binary<T> CUEMU_ROUNDED(prefix##add), CUEMU_ROUNDED(prefix##sub),         \
      CUEMU_ROUNDED(prefix##mul), CUEMU_ROUNDED(prefix##div);                                      \
  CUEMU_CONVERSION(int, __##T##2int, T)                                                            \
  CUEMU_CONVERSION(unsigned, __##T##2uint, T)                                                      \
  CUEMU_CONVERSION(long long, __##T##2ll, T)                                                       \
  CUEMU_CONVERSION(unsigned long long, __##T##2ull, T)                                             \
  CUEMU_CONVERSION(T, __ll2##T, long long)                                                         \
  CUEMU_CONVERSION(T, __ull2##T, unsigned long long)
CUEMU_IN_PRECISION(float, __f)
CUEMU_IN_PRECISION(double, __d)
CUEMU_CONVERSION(float, __int2float, int)
CUEMU_CONVERSION(float, __uint2float, unsigned)
CUEMU_CONVERSION(float, __double2float, double)
CUEMU_LIBRARY __cuemu::Ternary<float> CUEMU_ROUNDED(__fmaf), CUEMU_ROUNDED(__fmaf_ieee);
CUEMU_LIBRARY __cuemu::Ternary<double> CUEMU_ROUNDED(__fma);
CUEMU_LIBRARY double __int2double_rn(int), __uint2double_rn(unsigned), __hiloint2double(int, int);
CUEMU_LIBRARY int __double2hiint(double), __double2loint(double);
#undef CUEMU_IN_PRECISION
#undef CUEMU_CONVERSION
#undef CUEMU_ROUNDED

/* The older names, which take the rounding as an argument. */
#define CUEMU_BY_MODE(Result, name, usual, arguments, ...)                                         \
  CUEMU_REPLACEABLE __device__ Result name(__VA_ARGS__, cudaRoundMode mode = usual) {              \
    return mode == cudaRoundNearest  ? __##name##_rn arguments                                     \
           : mode == cudaRoundZero   ? __##name##_rz arguments                                     \
           : mode == cudaRoundPosInf ? __##name##_ru arguments                                     \
                                     : __##name##_rd arguments;                                    \
  }
CUEMU_BY_MODE(double, dadd, cudaRoundNearest, (a, b), double a, double b)
CUEMU_BY_MODE(double, dsub, cudaRoundNearest, (a, b), double a, double b)
CUEMU_BY_MODE(double, dmul, cudaRoundNearest, (a, b), double a, double b)
CUEMU_BY_MODE(int, double2int, cudaRoundZero, (x), double x)
CUEMU_BY_MODE(unsigned, double2uint, cudaRoundZero, (x), double x)
CUEMU_BY_MODE(long long, double2ll, cudaRoundZero, (x), double x)
CUEMU_BY_MODE(unsigned long long, double2ull, cudaRoundZero, (x), double x)
CUEMU_BY_MODE(double, ll2double, cudaRoundNearest, (x), long long x)
CUEMU_BY_MODE(double, ull2double, cudaRoundNearest, (x), unsigned long long x)
#undef CUEMU_BY_MODE
#define CUEMU_EXACT(name, T)                                                                       \
  CUEMU_REPLACEABLE __device__ double name(T x, cudaRoundMode = cudaRoundNearest) { return x; }
CUEMU_EXACT(int2double, int)
CUEMU_EXACT(uint2double, unsigned)
CUEMU_EXACT(float2double, float)
#undef CUEMU_EXACT

/* ---- Accesses. There is no cache to take the hint. ---- */

namespace __cuemu {
template <class T> struct Same {
  using Type = T;
};
} // namespace __cuemu

#define CUEMU_LOAD(name)                                                                           \
  template <class T> CUEMU_DEVICE T name(const T *address) { return *address; }
#define CUEMU_STORE(name)                                                                          \
  template <class T> CUEMU_DEVICE void name(T *address, typename __cuemu::Same<T>::Type value) {   \
    *address = value;                                                                              \
  }
CUEMU_LOAD(__ldg)
CUEMU_LOAD(__ldca)
CUEMU_LOAD(__ldcg)
CUEMU_LOAD(__ldcs)
CUEMU_LOAD(__ldlu)
CUEMU_LOAD(__ldcv)
CUEMU_STORE(__stwb)
CUEMU_STORE(__stcg)
CUEMU_STORE(__stcs)
CUEMU_STORE(__stwt)
#undef CUEMU_STORE
#undef CUEMU_LOAD

CUEMU_DEVICE void __prof_trigger(int) {}

#endif
