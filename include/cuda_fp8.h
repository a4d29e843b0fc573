/* cuda_fp8.h: the 8-bit floating-point types e4m3, e5m2 and e8m0, alone and in twos and fours. */
#ifndef __CUDA_FP8_H__
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__
#include "cuda_bf16.h"
#include "cuemu/rounding.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#define CUEMU_TO_FP8(name, One, pair_name, Two, value, first, second)                              \
  CUEMU_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_##name##_to_fp8(                                   \
      One a, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) {                     \
    return (__nv_fp8_storage_t)__cuemu_narrow(CUEMU_E4M3 + (int)format, CUEMU_TO_NEAREST,          \
                                              saturation, value);                                  \
  }                                                                                                \
  CUEMU_HOST_DEVICE __nv_fp8x2_storage_t __nv_cvt_##pair_name##_to_fp8x2(                          \
      Two a, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) {                     \
    One low = first, high = second;                                                                \
    return (__nv_fp8x2_storage_t)(__nv_cvt_##name##_to_fp8(low, saturation, format) |              \
                                  __nv_cvt_##name##_to_fp8(high, saturation, format) << 8);        \
  }
CUEMU_TO_FP8(float, float, float2, float2, a, a.x, a.y)
CUEMU_TO_FP8(double, double, double2, double2, a, a.x, a.y)
CUEMU_TO_FP8(halfraw, __half_raw, halfraw2, __half2_raw, __cuemu_half_to_float(a.x), {a.x}, {a.y})
CUEMU_TO_FP8(bfloat16raw, __nv_bfloat16_raw, bfloat16raw2, __nv_bfloat162_raw,
             __cuemu_bfloat16_to_float(a.x), {a.x}, {a.y})
#undef CUEMU_TO_FP8

CUEMU_HOST_DEVICE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t bits,
                                                     __nv_fp8_interpretation_t format) {
  __half_raw raw = {__cuemu_float_to_half(__cuemu_widen(CUEMU_E4M3 + (int)format, bits))};
  return raw;
}
CUEMU_HOST_DEVICE __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t bits,
                                                         __nv_fp8_interpretation_t format) {
  __half2_raw raw = {__nv_cvt_fp8_to_halfraw(bits & 0xff, format).x,
                     __nv_cvt_fp8_to_halfraw(bits >> 8, format).x};
  return raw;
}

/* An e8m0 is a scale factor: a float's exponent, with no sign and no zero. 0xff is NaN. CUDA rounds
 * to it only upward or toward zero. */
CUEMU_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_double_to_e8m0(double a, __nv_saturation_t saturation,
                                                             enum cudaRoundMode rounding) {
  unsigned long long bits;
  __builtin_memcpy(&bits, &a, sizeof bits);
  int exponent = (int)(bits >> 52 & 0x7ff) - 1023 + 127;
  exponent += rounding == cudaRoundPosInf && bits << 12;
  if (a != a) return 0xff;
  if (exponent > 0xfe)
    return saturation == __NV_SATFINITE || (rounding == cudaRoundZero && !__builtin_isinf(a))
               ? 0xfe
               : 0xff;
  return (__nv_fp8_storage_t)(exponent < 0 ? 0 : exponent);
}
CUEMU_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_float_to_e8m0(float a, __nv_saturation_t saturation,
                                                            enum cudaRoundMode rounding) {
  return __nv_cvt_double_to_e8m0(a, saturation, rounding);
}
CUEMU_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_bfloat16raw_to_e8m0(__nv_bfloat16_raw a,
                                                                  __nv_saturation_t saturation,
                                                                  enum cudaRoundMode rounding) {
  return __nv_cvt_double_to_e8m0(__cuemu_bfloat16_to_float(a.x), saturation, rounding);
}
#define CUEMU_TO_E8M0X2(name, Two, widen)                                                          \
  CUEMU_HOST_DEVICE __nv_fp8x2_storage_t __nv_cvt_##name##_to_e8m0x2(                              \
      Two a, __nv_saturation_t saturation, enum cudaRoundMode rounding) {                          \
    return (__nv_fp8x2_storage_t)(__nv_cvt_double_to_e8m0(widen(a.x), saturation, rounding) |      \
                                  __nv_cvt_double_to_e8m0(widen(a.y), saturation, rounding) << 8); \
  }
CUEMU_TO_E8M0X2(float2, float2, )
CUEMU_TO_E8M0X2(double2, double2, )
CUEMU_TO_E8M0X2(bfloat162raw, __nv_bfloat162_raw, __cuemu_bfloat16_to_float)
#undef CUEMU_TO_E8M0X2

CUEMU_HOST_DEVICE __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t bits) {
  __nv_bfloat16_raw raw = {(unsigned short)(bits == 0xff ? 0x7fff : bits ? bits << 7 : 1 << 6)};
  return raw;
}
CUEMU_HOST_DEVICE __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t bits) {
  __nv_bfloat162_raw raw = {__nv_cvt_e8m0_to_bf16raw(bits & 0xff).x,
                            __nv_cvt_e8m0_to_bf16raw(bits >> 8).x};
  return raw;
}

#ifdef __cplusplus
namespace __cuemu {
/* These overloads take it in place of an interpretation. */
struct e8m0 {};
CUEMU_HOST_DEVICE __nv_fp8_storage_t to_fp8(double a, __nv_fp8_interpretation_t format) {
  return __nv_cvt_double_to_fp8(a, __NV_SATFINITE, format);
}
CUEMU_HOST_DEVICE __nv_fp8_storage_t to_fp8(double a, e8m0) {
  return __nv_cvt_double_to_e8m0(a, __NV_SATFINITE, cudaRoundPosInf);
}
CUEMU_HOST_DEVICE float fp8_at(unsigned bits, int at, e8m0) {
  return __cuemu_bfloat16_to_float(__nv_cvt_e8m0_to_bf16raw(bits >> 8 * at & 0xff).x);
}
CUEMU_HOST_DEVICE __half2_raw widen_pair(__nv_fp8x2_storage_t bits,
                                         __nv_fp8_interpretation_t format) {
  return __nv_cvt_fp8x2_to_halfraw2(bits, format);
}
CUEMU_HOST_DEVICE __nv_bfloat162_raw widen_pair(__nv_fp8x2_storage_t bits, e8m0) {
  return __nv_cvt_e8m0x2_to_bf162raw(bits);
}
/* An integer just above a large power of two has to stay above it, for rounding upward. */
template <class T> CUEMU_HOST_DEVICE double integer_as_double(T a) {
  double nearest = (double)a;
  return a % 2048 && (nearest >= 9007199254740992.0 || nearest <= -9007199254740992.0)
             ? (double)(a - a % 2048) * (1 + __DBL_EPSILON__)
             : nearest;
}
CUEMU_HOST_DEVICE double2 as_doubles(double2 a) { return a; }
CUEMU_HOST_DEVICE double2 as_doubles(float2 a) { return {a.x, a.y}; }
CUEMU_HOST_DEVICE double2 as_doubles(__half2 a) { return as_doubles(__half22float2(a)); }
CUEMU_HOST_DEVICE double2 as_doubles(__nv_bfloat162 a) { return as_doubles(__bfloat1622float2(a)); }
template <class Pair, class Format> CUEMU_HOST_DEVICE unsigned fp8_pair(Pair a, Format format) {
  return to_fp8(as_doubles(a).x, format) | to_fp8(as_doubles(a).y, format) << 8;
}
CUEMU_HOST_DEVICE float fp8_at(unsigned bits, int at, __nv_fp8_interpretation_t format) {
  return __cuemu_widen(CUEMU_E4M3 + (int)format, bits >> 8 * at & 0xff);
}
} // namespace __cuemu

#define CUEMU_FP8_FROM(Name, T, format, value)                                                     \
  CUEMU_MEMBER explicit Name(T a) : __x(__cuemu::to_fp8(value, format)) {}
#define CUEMU_FP8_TO(T, format, convert)                                                           \
  CUEMU_MEMBER explicit operator T() const { return convert(__cuemu::fp8_at(__x, 0, format)); }
#define CUEMU_FP8_INTEGER(Name, T, format)                                                         \
  CUEMU_FP8_FROM(Name, T, format, __cuemu::integer_as_double(a))                                   \
  CUEMU_FP8_TO(T, format, __cuemu::saturated<T>)
#define CUEMU_FP8_INTEGERS(Name, T, format)                                                        \
  CUEMU_FP8_INTEGER(Name, T, format) CUEMU_FP8_INTEGER(Name, unsigned T, format)
#define CUEMU_FP8_TYPES(One, Two, Four, Wider, format)                                             \
  struct One {                                                                                     \
    __nv_fp8_storage_t __x;                                                                        \
    One() = default;                                                                               \
    CUEMU_FP8_FROM(One, float, format, a)                                                          \
    CUEMU_FP8_FROM(One, double, format, a)                                                         \
    CUEMU_FP8_FROM(One, __half, format, __half2float(a))                                           \
    CUEMU_FP8_FROM(One, __nv_bfloat16, format, __bfloat162float(a))                                \
    CUEMU_FP8_TO(float, format, )                                                                  \
    CUEMU_FP8_TO(double, format, )                                                                 \
    CUEMU_FP8_TO(bool, format, )                                                                   \
    CUEMU_FP8_TO(__half, format, __float2half)                                                     \
    CUEMU_FP8_TO(__nv_bfloat16, format, __float2bfloat16)                                          \
    CUEMU_FP8_TO(signed char, format, __cuemu::saturated<signed char>)                             \
    CUEMU_FP8_INTEGERS(One, char, format)                                                          \
    CUEMU_FP8_INTEGERS(One, short, format)                                                         \
    CUEMU_FP8_INTEGERS(One, int, format)                                                           \
    CUEMU_FP8_INTEGERS(One, long, format)                                                          \
    CUEMU_FP8_INTEGERS(One, long long, format)                                                     \
  };                                                                                               \
  struct Two {                                                                                     \
    __nv_fp8x2_storage_t __x;                                                                      \
    Two() = default;                                                                               \
    template <class Pair, class = decltype(__cuemu::as_doubles(Pair()))>                           \
    CUEMU_MEMBER explicit Two(Pair a) : __x(__cuemu::fp8_pair(a, format)) {}                       \
    CUEMU_MEMBER explicit operator Wider() const { return __cuemu::widen_pair(__x, format); }      \
    CUEMU_MEMBER explicit operator float2() const {                                                \
      return {__cuemu::fp8_at(__x, 0, format), __cuemu::fp8_at(__x, 1, format)};                   \
    }                                                                                              \
  };                                                                                               \
  struct Four {                                                                                    \
    __nv_fp8x4_storage_t __x;                                                                      \
    Four() = default;                                                                              \
    template <class Pair>                                                                          \
    CUEMU_MEMBER explicit Four(Pair low, Pair high)                                                \
        : __x(__cuemu::fp8_pair(low, format) | __cuemu::fp8_pair(high, format) << 16) {}           \
    CUEMU_MEMBER explicit Four(float4 a) : Four(float2{a.x, a.y}, float2{a.z, a.w}) {}             \
    CUEMU_MEMBER explicit Four(double4 a) : Four(double2{a.x, a.y}, double2{a.z, a.w}) {}          \
    CUEMU_MEMBER explicit operator float4() const {                                                \
      return {__cuemu::fp8_at(__x, 0, format), __cuemu::fp8_at(__x, 1, format),                    \
              __cuemu::fp8_at(__x, 2, format), __cuemu::fp8_at(__x, 3, format)};                   \
    }                                                                                              \
  };
CUEMU_FP8_TYPES(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __half2, __NV_E4M3)
CUEMU_FP8_TYPES(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __half2, __NV_E5M2)
CUEMU_FP8_TYPES(__nv_fp8_e8m0, __nv_fp8x2_e8m0, __nv_fp8x4_e8m0, __nv_bfloat162, __cuemu::e8m0())
#undef CUEMU_FP8_TYPES
#undef CUEMU_FP8_INTEGERS
#undef CUEMU_FP8_INTEGER
#undef CUEMU_FP8_TO
#undef CUEMU_FP8_FROM
#endif

#endif
