/* narrow_pair.h: a pair of the type that narrow_scalar.h has just defined. It ends the macros that
 * both are given. */

#define CUEMU_PAIR_RAW CUEMU_JOIN(CUEMU_TWO, _raw)

struct __align__(4) CUEMU_TWO {
  CUEMU_ONE x, y;
  CUEMU_TWO() = default;
  CUEMU_MEMBER constexpr CUEMU_TWO(const CUEMU_ONE &x, const CUEMU_ONE &y) : x(x), y(y) {}
  CUEMU_MEMBER CUEMU_TWO(const CUEMU_PAIR_RAW &raw) : x(CUEMU_RAW{raw.x}), y(CUEMU_RAW{raw.y}) {}
  CUEMU_MEMBER operator CUEMU_PAIR_RAW() const { return CUEMU_PAIR_RAW{x.__x, y.__x}; }
};

/* ---- Conversions ---- */

#define CUEMU_GIVES(Result, name, parameters, ...)                                                 \
  CUEMU_HOST_DEVICE Result name parameters { return Result{__VA_ARGS__}; }
#define CUEMU_PAIR(...) CUEMU_GIVES(CUEMU_TWO, __VA_ARGS__)
CUEMU_PAIR(CUEMU_NAMED(make_, 2), (CUEMU_ONE a, CUEMU_ONE b), a, b)
CUEMU_PAIR(CUEMU_NAMED(__halves2, 2), (CUEMU_ONE a, CUEMU_ONE b), a, b)
CUEMU_PAIR(CUEMU_JOIN(CUEMU_NAMED(__, 2), CUEMU_NAMED(, 2)), (CUEMU_ONE a), a, a)
CUEMU_PAIR(CUEMU_NAMED(__float2, 2_rn), (float a), CUEMU_FROM_FLOAT(a), CUEMU_FROM_FLOAT(a))
CUEMU_PAIR(CUEMU_NAMED(__floats2, 2_rn), (float a, float b), CUEMU_FROM_FLOAT(a),
           CUEMU_FROM_FLOAT(b))
CUEMU_PAIR(CUEMU_NAMED(__float22, 2_rn), (float2 a), CUEMU_FROM_FLOAT(a.x), CUEMU_FROM_FLOAT(a.y))
CUEMU_PAIR(CUEMU_NAMED(__low2, 2), (CUEMU_TWO a), a.x, a.x)
CUEMU_PAIR(CUEMU_NAMED(__high2, 2), (CUEMU_TWO a), a.y, a.y)
CUEMU_PAIR(CUEMU_NAMED(__lows2, 2), (CUEMU_TWO a, CUEMU_TWO b), a.x, b.x)
CUEMU_PAIR(CUEMU_NAMED(__highs2, 2), (CUEMU_TWO a, CUEMU_TWO b), a.y, b.y)
CUEMU_PAIR(__lowhigh2highlow, (CUEMU_TWO a), a.y, a.x)
CUEMU_GIVES(CUEMU_ONE, CUEMU_NAMED(__low2, ), (CUEMU_TWO a), a.x)
CUEMU_GIVES(CUEMU_ONE, CUEMU_NAMED(__high2, ), (CUEMU_TWO a), a.y)
CUEMU_GIVES(float, __low2float, (CUEMU_TWO a), CUEMU_TO_FLOAT(a.x))
CUEMU_GIVES(float, __high2float, (CUEMU_TWO a), CUEMU_TO_FLOAT(a.y))
CUEMU_GIVES(float2, CUEMU_NAMED(__, 22float2), (CUEMU_TWO a), __low2float(a), __high2float(a))

/* ---- Arithmetic ---- */

#define CUEMU_OF_ONE(name, scalar) CUEMU_PAIR(name, (CUEMU_TWO a), scalar(a.x), scalar(a.y))
#define CUEMU_OF_TWO(name, scalar)                                                                 \
  CUEMU_PAIR(name, (CUEMU_TWO a, CUEMU_TWO b), scalar(a.x, b.x), scalar(a.y, b.y))
#define CUEMU_BINARY(name, variant) CUEMU_OF_TWO(name##2##variant, name##variant)
#define CUEMU_VARIANTS(name) CUEMU_BINARY(name, ) CUEMU_BINARY(name, _rn) CUEMU_BINARY(name, _sat)
CUEMU_VARIANTS(__hadd)
CUEMU_VARIANTS(__hsub)
CUEMU_VARIANTS(__hmul)
CUEMU_BINARY(__hmax, )
CUEMU_BINARY(__hmin, )
CUEMU_BINARY(__hmax, _nan)
CUEMU_BINARY(__hmin, _nan)
CUEMU_OF_TWO(__h2div, __hdiv)
CUEMU_OF_ONE(__hneg2, __hneg)
CUEMU_OF_ONE(__habs2, __habs)

#define CUEMU_RELATION(name)                                                                       \
  CUEMU_PAIR(__h##name##2, (CUEMU_TWO a, CUEMU_TWO b), CUEMU_FROM_FLOAT(__h##name(a.x, b.x)),      \
             CUEMU_FROM_FLOAT(__h##name(a.y, b.y)))                                                \
  CUEMU_GIVES(unsigned, __h##name##2_mask, (CUEMU_TWO a, CUEMU_TWO b),                             \
              0xffffU * __h##name(a.x, b.x) + 0xffff0000U * __h##name(a.y, b.y))                   \
  CUEMU_GIVES(bool, __hb##name##2, (CUEMU_TWO a, CUEMU_TWO b), __h##name##2_mask(a, b) == ~0U)
#define CUEMU_RELATIONS(name) CUEMU_RELATION(name) CUEMU_RELATION(name##u)
CUEMU_RELATIONS(eq)
CUEMU_RELATIONS(ne)
CUEMU_RELATIONS(le)
CUEMU_RELATIONS(ge)
CUEMU_RELATIONS(lt)
CUEMU_RELATIONS(gt)
CUEMU_HOST_DEVICE CUEMU_TWO __hisnan2(CUEMU_TWO a) { return __hneu2(a, a); }

#ifdef CUEMU_PAIR_OPERATORS
CUEMU_NARROW_OPERATORS(CUEMU_TWO, CUEMU_NAMED(__float2, 2_rn)(1), __h, 2, __h2div, __hb)
#endif

#ifdef __CUDA__
#define CUEMU_FUSED(variant)                                                                       \
  CUEMU_DEVICE CUEMU_TWO __hfma2##variant(CUEMU_TWO a, CUEMU_TWO b, CUEMU_TWO c) {                 \
    return {__hfma##variant(a.x, b.x, c.x), __hfma##variant(a.y, b.y, c.y)};                       \
  }
CUEMU_FUSED()
CUEMU_FUSED(_sat)
CUEMU_FUSED(_relu)
#undef CUEMU_FUSED

/* a * b + c, of complex numbers. */
CUEMU_DEVICE CUEMU_TWO __hcmadd(CUEMU_TWO a, CUEMU_TWO b, CUEMU_TWO c) {
  return __hfma2({__hneg(a.y), a.y}, {b.y, b.x}, __hfma2({a.x, a.x}, b, c));
}

#define CUEMU_MATH(name, expression) CUEMU_OF_ONE(h2##name, h##name)
CUEMU_NARROW_MATH(CUEMU_MATH)
#undef CUEMU_MATH

CUEMU_NARROW_COLLECTIVES(CUEMU_ONE, unsigned short, __hadd)
CUEMU_NARROW_COLLECTIVES(CUEMU_TWO, unsigned, __hadd2)
#endif

#undef CUEMU_RELATIONS
#undef CUEMU_RELATION
#undef CUEMU_VARIANTS
#undef CUEMU_BINARY
#undef CUEMU_OF_TWO
#undef CUEMU_OF_ONE
#undef CUEMU_PAIR
#undef CUEMU_GIVES
#undef CUEMU_PAIR_RAW
#undef CUEMU_FROM_FLOAT
#undef CUEMU_TO_FLOAT
#undef CUEMU_RAW
#undef CUEMU_PAIR_OPERATORS
#undef CUEMU_OPERATORS
#undef CUEMU_CONVERSIONS
#undef CUEMU_NAMED
#undef CUEMU_FORMAT
#undef CUEMU_OTHER
#undef CUEMU_TWO
#undef CUEMU_ONE
