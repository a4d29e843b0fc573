/* Integer intrinsics, and those that treat a word as a vector of bytes or of halfwords. */
#include "emu/device/vector_math/library.h"

HELPER int64_t least(int64_t a, int64_t b) { return __builtin_elementwise_min(a, b); }
HELPER int64_t most(int64_t a, int64_t b) { return __builtin_elementwise_max(a, b); }
HELPER int64_t magnitude(int64_t x) { return __builtin_elementwise_abs(x); }

/* Field number `at` of those that are `bits` wide. */
HELPER int64_t field(uint32_t word, unsigned at, unsigned bits, bool is_signed) {
  word <<= 32 - bits * (at + 1);
  return is_signed ? (int64_t)((int32_t)word >> (32 - bits)) : (int64_t)(word >> (32 - bits));
}

#define UNARY(T, name, expression)                                                                 \
  T LIBRARY(name)(T a) { return (T)(expression); }
#define BINARY(T, name, expression)                                                                \
  T LIBRARY(name)(T a, T b) { return (T)(expression); }
#define TERNARY(T, name, expression)                                                               \
  T LIBRARY(name)(T a, T b, T c) { return (T)(expression); }

int LIBRARY(__popc)(uint32_t a) { return __builtin_popcount(a); }
int LIBRARY(__popcll)(uint64_t a) { return __builtin_popcountll(a); }
int LIBRARY(__clz)(uint32_t a) { return __builtin_clzg(a, 32); }
int LIBRARY(__clzll)(uint64_t a) { return __builtin_clzg(a, 64); }
int LIBRARY(__ffs)(int32_t a) { return __builtin_ffs(a); }
int LIBRARY(__ffsll)(int64_t a) { return __builtin_ffsll(a); }
UNARY(uint32_t, __brev, __builtin_bitreverse32(a))
UNARY(uint64_t, __brevll, __builtin_bitreverse64(a))

BINARY(uint32_t, __mul24, field(a, 0, 24, true) * field(b, 0, 24, true))
BINARY(uint32_t, __umul24, field(a, 0, 24, false) * field(b, 0, 24, false))
BINARY(int32_t, __mulhi, ((int64_t)a * b) >> 32)
BINARY(uint32_t, __umulhi, ((uint64_t)a * b) >> 32)
BINARY(int64_t, __mul64hi, ((__int128)a * b) >> 64)
BINARY(uint64_t, __umul64hi, ((unsigned __int128)a * b) >> 64)
BINARY(int32_t, __hadd, ((int64_t)a + b) >> 1)
BINARY(int32_t, __rhadd, ((int64_t)a + b + 1) >> 1)
BINARY(uint32_t, __uhadd, ((int64_t)a + b) >> 1)
BINARY(uint32_t, __urhadd, ((int64_t)a + b + 1) >> 1)
TERNARY(int32_t, __sad, magnitude((int64_t)a - b) + c)
TERNARY(uint32_t, __usad, magnitude((int64_t)a - b) + c)

HELPER uint64_t joined(uint32_t low, uint32_t high) { return (uint64_t)high << 32 | low; }
TERNARY(uint32_t, __funnelshift_l, joined(a, b) << (c & 31) >> 32)
TERNARY(uint32_t, __funnelshift_lc, joined(a, b) << least(c, 32) >> 32)
TERNARY(uint32_t, __funnelshift_r, joined(a, b) >> (c & 31))
TERNARY(uint32_t, __funnelshift_rc, joined(a, b) >> least(c, 32))

uint32_t LIBRARY(__byte_perm)(uint32_t low, uint32_t high, uint32_t selectors) {
  uint32_t result = 0;
  UNROLLED for (unsigned i = 0; i < 4; i++) {
    result |= (uint32_t)(uint8_t)(joined(low, high) >> 8 * (selectors >> 4 * i & 7)) << 8 * i;
  }
  return result;
}

/* The position of the nth set bit from `base`, upwards or downwards by the sign of n; else -1. */
uint32_t LIBRARY(__fns)(uint32_t mask, uint32_t base, int32_t n) {
  uint32_t down = -(uint32_t)(n < 0), position = 0;
  uint32_t bits = ((mask & ~down) | (__builtin_bitreverse32(mask) & down)) >> ((base ^ down) & 31);
  bits &= -(uint32_t)(n != 0) | 1;
  int64_t wanted = most(magnitude(n), 1);
  UNROLLED for (uint32_t step = 16; step; step /= 2) {
    position += step * (__builtin_popcount(bits & ((1U << (position + step)) - 1)) < wanted);
  }
  return (base + (position ^ down) - down) | -(uint32_t)(__builtin_popcount(bits) < wanted);
}

/* The fields of `a`, times as many bytes of `b`, plus `c`. */
HELPER uint32_t dot(uint32_t a, uint32_t b, uint32_t c, unsigned bits, bool is_signed) {
  UNROLLED for (unsigned i = 0; i < 32 / bits; i++) {
    c += field(a, i, bits, is_signed) * field(b, i, 8, is_signed);
  }
  return c;
}
TERNARY(uint32_t, __cuemu_dot4, dot(a, b, c, 8, true))
TERNARY(uint32_t, __cuemu_udot4, dot(a, b, c, 8, false))
TERNARY(uint32_t, __cuemu_dot2, dot(a, b, c, 16, true))
TERNARY(uint32_t, __cuemu_udot2, dot(a, b, c, 16, false))

/* ---- Vectors in a word. An expression sees one field of each operand as x, y and z. ---- */

HELPER int64_t saturated(int64_t x, unsigned bits, bool is_signed) {
  int64_t top = (1LL << (bits - is_signed)) - 1;
  return most(least(x, top), is_signed ? -top - 1 : 0);
}

#define FIELDWISE(name, width, sign, expression)                                                   \
  HELPER uint32_t fieldwise##name(uint32_t a, uint32_t b, uint32_t c) {                            \
    enum { bits = (width), is_signed = (sign) };                                                   \
    uint32_t result = 0;                                                                           \
    UNROLLED for (unsigned i = 0; i < 32 / bits; i++) {                                            \
      __attribute__((unused)) int64_t x = field(a, i, bits, is_signed),                            \
                                      y = field(b, i, bits, is_signed),                            \
                                      z = field(c, i, bits, is_signed);                            \
      result |= (uint32_t)field((uint32_t)(expression), 0, bits, false) << bits * i;               \
    }                                                                                              \
    return result;                                                                                 \
  }
#define OF_ONE(name, ...)                                                                          \
  FIELDWISE(name, __VA_ARGS__) UNARY(uint32_t, name, fieldwise##name(a, 0, 0))
#define OF_TWO(name, ...)                                                                          \
  FIELDWISE(name, __VA_ARGS__) BINARY(uint32_t, name, fieldwise##name(a, b, 0))
#define OF_THREE(name, ...)                                                                        \
  FIELDWISE(name, __VA_ARGS__) TERNARY(uint32_t, name, fieldwise##name(a, b, c))
#define SIZES(OF, name, ...) OF(name##2, 16, __VA_ARGS__) OF(name##4, 8, __VA_ARGS__)
#define SIGNS(name, expression)                                                                    \
  SIZES(OF_TWO, name##s, true, expression) SIZES(OF_TWO, name##u, false, expression)
#define ORDER(name, relation) SIGNS(__vset##name, relation) SIGNS(__vcmp##name, -(relation))
#define SATURATED(expression) saturated(expression, bits, is_signed)

SIZES(OF_ONE, __vabs, true, magnitude(x))
SIZES(OF_ONE, __vabsss, true, SATURATED(magnitude(x)))
SIZES(OF_ONE, __vneg, true, -x)
SIZES(OF_ONE, __vnegss, true, SATURATED(-x))
SIZES(OF_TWO, __vadd, false, x + y)
SIZES(OF_TWO, __vaddss, true, SATURATED(x + y))
SIZES(OF_TWO, __vaddus, false, SATURATED(x + y))
SIZES(OF_TWO, __vsub, false, x - y)
SIZES(OF_TWO, __vsubss, true, SATURATED(x - y))
SIZES(OF_TWO, __vsubus, false, SATURATED(x - y))
SIZES(OF_TWO, __vhaddu, false, (x + y) >> 1)
SIZES(OF_TWO, __vseteq, false, x == y)
SIZES(OF_TWO, __vsetne, false, x != y)
SIZES(OF_TWO, __vcmpeq, false, -(x == y))
SIZES(OF_TWO, __vcmpne, false, -(x != y))
SIGNS(__vavg, (x + y + (x + y >= 0)) >> 1)
SIGNS(__vabsdiff, magnitude(x - y))
SIGNS(__vmax, most(x, y))
SIGNS(__vmin, least(x, y))
ORDER(ge, x >= y)
ORDER(gt, x > y)
ORDER(le, x <= y)
ORDER(lt, x < y)

BINARY(uint32_t, __vsads2, dot(LIBRARY(__vabsdiffs2)(a, b), 0x0101, 0, 16, false))
BINARY(uint32_t, __vsadu2, dot(LIBRARY(__vabsdiffu2)(a, b), 0x0101, 0, 16, false))
BINARY(uint32_t, __vsads4, dot(LIBRARY(__vabsdiffs4)(a, b), 0x01010101, 0, 8, false))
BINARY(uint32_t, __vsadu4, dot(LIBRARY(__vabsdiffu4)(a, b), 0x01010101, 0, 8, false))

/* ---- The instructions for dynamic programming ---- */

#define WITH_RELU(OF, name, expression)                                                            \
  OF(name##_s32_relu, 32, true, most(expression, 0))                                               \
  OF(name##_s16x2_relu, 16, true, most(expression, 0))
#define ALL_TYPES(name, expression)                                                                \
  OF_THREE(name##_s32, 32, true, expression)                                                       \
  OF_THREE(name##_u32, 32, false, expression)                                                      \
  OF_THREE(name##_s16x2, 16, true, expression)                                                     \
  OF_THREE(name##_u16x2, 16, false, expression) WITH_RELU(OF_THREE, name, expression)
#define EXTREME(name, choose)                                                                      \
  WITH_RELU(OF_TWO, __vi##name, choose(x, y))                                                      \
  ALL_TYPES(__vi##name##3, choose(choose(x, y), z))                                                \
  ALL_TYPES(__viadd##name, choose(field((uint32_t)(x + y), 0, bits, is_signed), z))
EXTREME(max, most)
EXTREME(min, least)
