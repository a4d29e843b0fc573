/* narrow_scalar.h: a 16-bit floating-point type and its functions. cuda_fp16.h and cuda_bf16.h each
 * include it once, with these macros:
 *
 *   CUEMU_ONE, CUEMU_TWO    the type, and that of a pair
 *   CUEMU_OTHER             the other 16-bit type
 *   CUEMU_FORMAT            its CuemuNarrowFormat
 *   CUEMU_NAMED(a, b)       a name with the type's short name between a and b
 *   CUEMU_CONVERSIONS, CUEMU_OPERATORS, CUEMU_PAIR_OPERATORS   whether it has these
 *
 * Arithmetic is done in float, which is wide enough that rounding twice does no harm. Nothing here
 * branches on a value. */

#define CUEMU_RAW CUEMU_JOIN(CUEMU_ONE, _raw)
#define CUEMU_TO_FLOAT CUEMU_NAMED(__, 2float)
#define CUEMU_FROM_FLOAT CUEMU_NAMED(__float2, )

struct __align__(2) CUEMU_ONE {
  CUEMU_ONE() = default;
  CUEMU_MEMBER constexpr CUEMU_ONE(const CUEMU_RAW &raw) : __x(raw.x) {}
  CUEMU_MEMBER void operator=(const CUEMU_RAW &raw) volatile { __x = raw.x; }
  CUEMU_MEMBER CUEMU_ONE &operator=(const CUEMU_RAW &raw) { return __x = raw.x, *this; }
  CUEMU_MEMBER operator CUEMU_RAW() const { return CUEMU_RAW{__x}; }
  CUEMU_MEMBER operator CUEMU_RAW() const volatile { return CUEMU_RAW{__x}; }
#ifdef CUEMU_CONVERSIONS
#define CUEMU_CONSTRUCTOR(T, Via)                                                                  \
  CUEMU_MEMBER CUEMU_ONE(T x) : __x(CUEMU_NAMED(__cuemu_##Via##_to_, )((Via)x)) {}                 \
  CUEMU_MEMBER CUEMU_ONE &operator=(T x) { return *this = CUEMU_ONE(x); }
#define CUEMU_INTEGER(T)                                                                           \
  CUEMU_MEMBER operator T() const {                                                                \
    return __cuemu::saturated<T>(CUEMU_NAMED(__cuemu_, _to_float)(__x));                           \
  }
#define CUEMU_INTEGERS(T)                                                                          \
  CUEMU_CONSTRUCTOR(T, double)                                                                     \
  CUEMU_CONSTRUCTOR(unsigned T, double) CUEMU_INTEGER(T) CUEMU_INTEGER(unsigned T)
  CUEMU_CONSTRUCTOR(float, float)
  CUEMU_CONSTRUCTOR(double, double)
  CUEMU_INTEGERS(short)
  CUEMU_INTEGERS(int)
  CUEMU_INTEGERS(long)
  CUEMU_INTEGERS(long long)
  CUEMU_INTEGER(char)
  CUEMU_INTEGER(signed char)
  CUEMU_INTEGER(unsigned char)
#undef CUEMU_INTEGERS
#undef CUEMU_INTEGER
#undef CUEMU_CONSTRUCTOR
  CUEMU_MEMBER explicit CUEMU_ONE(const CUEMU_OTHER &other);
  CUEMU_MEMBER operator float() const { return CUEMU_NAMED(__cuemu_, _to_float)(__x); }
  CUEMU_MEMBER constexpr operator bool() const { return (__x & 0x7fff) != 0; }
#endif
  unsigned short __x;
};

/* ---- Conversions ---- */

CUEMU_HOST_DEVICE CUEMU_ONE CUEMU_NAMED(__ushort_as_, )(unsigned short bits) {
  return CUEMU_RAW{bits};
}
CUEMU_HOST_DEVICE CUEMU_ONE CUEMU_NAMED(__short_as_, )(short bits) {
  return CUEMU_RAW{(unsigned short)bits};
}
CUEMU_HOST_DEVICE unsigned short CUEMU_NAMED(__, _as_ushort)(CUEMU_ONE a) { return a.__x; }
CUEMU_HOST_DEVICE short CUEMU_NAMED(__, _as_short)(CUEMU_ONE a) { return (short)a.__x; }
CUEMU_HOST_DEVICE float CUEMU_TO_FLOAT(CUEMU_ONE a) {
  return CUEMU_NAMED(__cuemu_, _to_float)(a.__x);
}
CUEMU_HOST_DEVICE CUEMU_ONE CUEMU_FROM_FLOAT(float x) {
  return CUEMU_RAW{CUEMU_NAMED(__cuemu_float_to_, )(x)};
}
CUEMU_HOST_DEVICE CUEMU_ONE CUEMU_NAMED(__double2, )(double x) {
  return CUEMU_RAW{CUEMU_NAMED(__cuemu_double_to_, )(x)};
}

#define CUEMU_DIRECTED(T, name, suffix, rounding)                                                  \
  CUEMU_HOST_DEVICE CUEMU_ONE CUEMU_NAMED(__##name##2, suffix)(T x) {                              \
    return CUEMU_RAW{(unsigned short)__cuemu_narrow(CUEMU_FORMAT, rounding, false, (double)x)};    \
  }
#define CUEMU_FROM(T, name, Via)                                                                   \
  CUEMU_HOST_DEVICE CUEMU_ONE CUEMU_NAMED(__##name##2, _rn)(T x) {                                 \
    return CUEMU_NAMED(__##Via##2, )((Via)x);                                                      \
  }                                                                                                \
  CUEMU_DIRECTED(T, name, _rz, CUEMU_TO_ZERO)                                                      \
  CUEMU_DIRECTED(T, name, _ru, CUEMU_UPWARD) CUEMU_DIRECTED(T, name, _rd, CUEMU_DOWNWARD)
#define CUEMU_TO(T, name, round)                                                                   \
  CUEMU_HOST_DEVICE T CUEMU_NAMED(__, 2##name)(CUEMU_ONE a) {                                      \
    return __cuemu::saturated<T>(round(CUEMU_TO_FLOAT(a)));                                        \
  }
#define CUEMU_BOTH_WAYS(T, name)                                                                   \
  CUEMU_FROM(T, name, double)                                                                      \
  CUEMU_TO(T, name##_rn, rintf)                                                                    \
  CUEMU_TO(T, name##_rz, ) CUEMU_TO(T, name##_ru, ceilf) CUEMU_TO(T, name##_rd, floorf)
CUEMU_FROM(float, float, float)
CUEMU_BOTH_WAYS(short, short)
CUEMU_BOTH_WAYS(unsigned short, ushort)
CUEMU_BOTH_WAYS(int, int)
CUEMU_BOTH_WAYS(unsigned, uint)
CUEMU_BOTH_WAYS(long long, ll)
CUEMU_BOTH_WAYS(unsigned long long, ull)
CUEMU_TO(signed char, char_rz, )
CUEMU_TO(unsigned char, uchar_rz, )
#undef CUEMU_BOTH_WAYS
#undef CUEMU_TO
#undef CUEMU_FROM
#undef CUEMU_DIRECTED

/* ---- Arithmetic. Expressions see the operands as floats. ---- */

#define CUEMU_OF_ONE(name, expression)                                                             \
  CUEMU_HOST_DEVICE CUEMU_ONE name(CUEMU_ONE a) {                                                  \
    float x = CUEMU_TO_FLOAT(a);                                                                   \
    return CUEMU_FROM_FLOAT(expression);                                                           \
  }
#define CUEMU_OF_TWO(Result, name, expression)                                                     \
  CUEMU_HOST_DEVICE Result name(CUEMU_ONE a, CUEMU_ONE b) {                                        \
    float x = CUEMU_TO_FLOAT(a), y = CUEMU_TO_FLOAT(b);                                            \
    return expression;                                                                             \
  }
#define CUEMU_BINARY(name, expression) CUEMU_OF_TWO(CUEMU_ONE, name, CUEMU_FROM_FLOAT(expression))
#define CUEMU_VARIANTS(name, expression, fusing)                                                   \
  CUEMU_BINARY(name, fusing)                                                                       \
  CUEMU_BINARY(name##_rn, expression) CUEMU_BINARY(name##_sat, __cuemu::within_unit(fusing))
CUEMU_VARIANTS(__hadd, x + y, __cuemu_narrow_add(x, y))
CUEMU_VARIANTS(__hsub, x - y, __cuemu_narrow_add(x, -y))
CUEMU_VARIANTS(__hmul, (x * y), __cuemu_narrow_multiply(x, y))
CUEMU_BINARY(__hdiv, x / y)
CUEMU_BINARY(__hmax, fmaxf(x, y))
CUEMU_BINARY(__hmin, fminf(x, y))
CUEMU_BINARY(__hmax_nan, fmaxf(x, y) * __cuemu::one_or_nan(x, y))
CUEMU_BINARY(__hmin_nan, fminf(x, y) * __cuemu::one_or_nan(x, y))
CUEMU_OF_ONE(__hneg, -x)
CUEMU_OF_ONE(__habs, fabsf(x))

#define CUEMU_RELATION(name, holds, fails)                                                         \
  CUEMU_OF_TWO(bool, __h##name, holds) CUEMU_OF_TWO(bool, __h##name##u, !(fails))
CUEMU_RELATION(eq, x == y, __builtin_islessgreater(x, y))
CUEMU_RELATION(ne, __builtin_islessgreater(x, y), x == y)
CUEMU_RELATION(le, x <= y, x > y)
CUEMU_RELATION(ge, x >= y, x < y)
CUEMU_RELATION(lt, (x < y), x >= y)
CUEMU_RELATION(gt, x > y, x <= y)
CUEMU_HOST_DEVICE bool __hisnan(CUEMU_ONE a) { return __hneu(a, a); }
CUEMU_HOST_DEVICE int __hisinf(CUEMU_ONE a) {
  return (CUEMU_TO_FLOAT(a) == INFINITY) - (CUEMU_TO_FLOAT(a) == -INFINITY);
}

#ifdef __CUDA__
#define CUEMU_FUSED(name, expression)                                                              \
  CUEMU_DEVICE CUEMU_ONE name(CUEMU_ONE a, CUEMU_ONE b, CUEMU_ONE c) {                             \
    float x = __cuemu_narrow_fma(CUEMU_TO_FLOAT(a), CUEMU_TO_FLOAT(b), CUEMU_TO_FLOAT(c));         \
    return CUEMU_FROM_FLOAT(expression);                                                           \
  }
CUEMU_FUSED(__hfma, x)
CUEMU_FUSED(__hfma_sat, __cuemu::within_unit(x))
CUEMU_FUSED(__hfma_relu, fmaxf(x, 0) * __cuemu::one_or_nan(x, x))
#undef CUEMU_FUSED

#define CUEMU_MATH(name, expression) CUEMU_OF_ONE(h##name, expression)
CUEMU_NARROW_MATH(CUEMU_MATH)
#undef CUEMU_MATH
#endif

#undef CUEMU_RELATION
#undef CUEMU_VARIANTS
#undef CUEMU_BINARY
#undef CUEMU_OF_TWO
#undef CUEMU_OF_ONE

#ifdef CUEMU_OPERATORS
CUEMU_NARROW_OPERATORS(CUEMU_ONE, CUEMU_FROM_FLOAT(1), __h, , __hdiv, __h)
#endif
