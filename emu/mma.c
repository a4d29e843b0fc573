/* Sums follow an H100's tensor cores: the products are exact, each term is cut to 25 bits below the
 * largest exponent, and the total is cut to a float or rounded to a half. */
#include "emu/mma.h"
#include "emu/block.h"
#include "emu/util.h"
#include <math.h>
#include <string.h>

enum { DEEPEST = 32, KEPT_BITS = 25 };

static const struct {
  uint8_t bits, exponent_bits, fraction_bits;
} formats[] = {[MMA_F16] = {16, 5, 10}, [MMA_BF16] = {16, 8, 7},  [MMA_TF32] = {32, 8, 10},
               [MMA_F32] = {32, 8, 23}, [MMA_F64] = {64, 11, 52}, [MMA_S8] = {8, 0, 0},
               [MMA_U8] = {8, 0, 0},    [MMA_S32] = {32, 0, 0}};

typedef struct {
  MmaFragment a[WARP_SIZE], b[WARP_SIZE];
} Operands;

/* `exponent` is the one in its encoding, so that of a subnormal is the format's least. */
typedef struct {
  double value;
  int exponent;
} Term;

static uint64_t element(const MmaFragment *fragment, MmaElement type, unsigned at) {
  unsigned bits = formats[type].bits, first = at * bits;
  return fragment->words[first / 64] >> first % 64 & UINT64_MAX >> (64 - bits);
}

static int bias_of(MmaElement type) { return (1 << (formats[type].exponent_bits - 1)) - 1; }

static Term decode(uint64_t bits, MmaElement type) {
  int fraction_bits = formats[type].fraction_bits, top = (1 << formats[type].exponent_bits) - 1;
  bool negative = bits >> (formats[type].bits - 1);
  bits >>= formats[type].bits - 1 - formats[type].exponent_bits - fraction_bits;
  int field = (int)(bits >> fraction_bits) & top, exponent = (field ? field : 1) - bias_of(type);
  uint64_t one = (uint64_t)1 << fraction_bits, fraction = bits & (one - 1);
  double size = field < top
                    ? ldexp((double)(field ? one | fraction : fraction), exponent - fraction_bits)
                : fraction ? NAN
                           : INFINITY;
  return (Term){negative ? -size : size, exponent};
}

static uint64_t encode(double value, MmaElement type) {
  int fraction_bits = formats[type].fraction_bits, bias = bias_of(type), exponent;
  uint64_t sign = (uint64_t)1 << (formats[type].bits - 1), infinity = (2 * (uint64_t)bias + 1)
                                                                      << fraction_bits;
  if (isnan(value)) return sign - 1;
  frexp(value, &exponent);
  exponent = value && exponent > 1 - bias ? exponent - 1 : 1 - bias;
  double units = ldexp(fabs(value), fraction_bits - exponent);
  if (type == MMA_F16) units = rint(units);
  uint64_t size = isinf(value)
                      ? infinity
                      : ((uint64_t)(exponent + bias - 1) << fraction_bits) + (uint64_t)units;
  return (size < infinity ? size : infinity) | (value < 0 ? sign : 0);
}

static uint64_t dot_of_narrow(MmaShape shape, const uint64_t *a, const uint64_t *b, uint64_t c) {
  Term terms[DEEPEST + 1] = {decode(c, shape.c)};
  int top = terms->value ? terms->exponent : -2 * bias_of(MMA_F32);
  for (unsigned k = 0; k < shape.depth; k++) {
    Term left = decode(a[k], shape.a), right = decode(b[k], shape.b);
    terms[k + 1] = (Term){left.value * right.value, left.exponent + right.exponent};
    if (terms[k + 1].value && terms[k + 1].exponent > top) top = terms[k + 1].exponent;
  }
  double units = 0, scale = ldexp(1, KEPT_BITS - top);
  for (unsigned k = 0; k <= shape.depth; k++) units += trunc(terms[k].value * scale);
  return encode(units / scale, shape.c);
}

static uint64_t dot_of_doubles(MmaShape shape, const uint64_t *a, const uint64_t *b, uint64_t c) {
  double sum = decode(c, MMA_F64).value;
  for (unsigned k = 0; k < shape.depth; k++)
    sum = fma(decode(a[k], MMA_F64).value, decode(b[k], MMA_F64).value, sum);
  memcpy(&c, &sum, sizeof c);
  return c;
}

static int64_t byte_value(uint64_t bits, MmaElement type) {
  return (int64_t)bits - (type == MMA_S8 && bits > INT8_MAX ? 256 : 0);
}

static uint64_t dot_of_bytes(MmaShape shape, const uint64_t *a, const uint64_t *b, uint64_t c) {
  int64_t sum = (int32_t)c;
  for (unsigned k = 0; k < shape.depth; k++)
    sum += byte_value(a[k], shape.a) * byte_value(b[k], shape.b);
  if (shape.saturates) sum = sum > INT32_MAX ? INT32_MAX : sum < INT32_MIN ? INT32_MIN : sum;
  return (uint32_t)sum;
}

/* Four neighbouring lanes hold a row of A or a column of B, a register's worth each in turn. A
 * lane's registers for A alternate between the upper and the lower eight rows. */
static uint64_t dot(MmaShape shape, const Operands *all, unsigned row, unsigned column,
                    uint64_t c) {
  unsigned bits = formats[shape.a].bits, each = bits < 32 ? 32 / bits : 1;
  uint64_t a[DEEPEST], b[DEEPEST];
  for (unsigned k = 0; k < shape.depth; k++) {
    unsigned holder = k / each % 4, turn = k / each / 4;
    a[k] = element(&all->a[row % 8 * 4 + holder], shape.a,
                   (turn * shape.rows / 8 + row / 8) * each + k % each);
    b[k] = element(&all->b[column * 4 + holder], shape.b, turn * each + k % each);
  }
  if (shape.c == MMA_S32) return dot_of_bytes(shape, a, b, c);
  return shape.c == MMA_F64 ? dot_of_doubles(shape, a, b, c) : dot_of_narrow(shape, a, b, c);
}

/* Every lane gets the first one's value. */
static uintptr_t meet(uint32_t site, uintptr_t value) {
  cuemu_now.site = site;
  return __cuemu_warp(CUEMU_SHFL_IDX, UINT32_MAX, value, 0, WARP_SIZE);
}

MmaFragment __cuemu_mma(MmaShape shape, MmaFragment a, uint64_t b, MmaFragment c) {
  uint32_t site = cuemu_now.site, lane = cuemu_now.thread->rank % WARP_SIZE;
  Operands own;
  if (lane == 0) memset(&own, 0, sizeof own);
  Operands *all = (Operands *)meet(site, (uintptr_t)&own);
  if (!all)
    emu_fail("%s: mma.sync needs every lane of the warp", current_block->grid->launch.kernel->name);
  all->a[lane] = a;
  all->b[lane] = (MmaFragment){{b, 0}};
  meet(site, 0);
  MmaFragment d = {{0, 0}};
  for (unsigned i = 0, bits = formats[shape.c].bits; i < shape.rows / 4U; i++)
    d.words[i * bits / 64] |=
        dot(shape, all, lane / 4 + i / 2 * 8, lane % 4 * 2 + i % 2, element(&c, shape.c, i))
        << i * bits % 64;
  meet(site, 0);
  return d;
}
