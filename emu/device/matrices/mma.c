#include "emu/device/matrices/mma.h"
#include "abi/tensor_map.h"
#include "base/util.h"
#include "emu/device/matrices/tensor.h"
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { LANES = 32, MOST_WARPS = 32, BYTE_SUM_BITS = 13 };

static const uint8_t bits_of[] = {
    [MMA_F16] = 16, [MMA_BF16] = 16, [MMA_TF32] = 32, [MMA_F32] = 32, [MMA_E4M3] = 8,
    [MMA_E5M2] = 8, [MMA_F64] = 64,  [MMA_S32] = 32,  [MMA_S8] = 8,   [MMA_U8] = 8,
    [MMA_S4] = 4,   [MMA_U4] = 4,    [MMA_B1] = 1};

typedef struct {
  uint32_t a[4], b[2], sums[8];
} Share;

/* Results have a place of their own, since a lane may give again before the others have taken. */
typedef struct {
  Share given[LANES];
  uint32_t results[LANES][8];
  uint32_t waiting; /* lanes that gave after the last product */
  Lines lines;      /* of that product */
} Table;

typedef struct Tables {
  struct Tables *next;
  void *block;
  Table warps[MOST_WARPS];
} Tables;

static pthread_key_t cleanup;
static _Thread_local Tables *tables; /* for each block that this worker keeps resident */

static void release(void *first) {
  for (Tables *own = first, *next; own; own = next) {
    next = own->next;
    free(own);
  }
}

static void make_key(void) { pthread_key_create(&cleanup, release); }

static __attribute__((noinline)) Tables *add_tables(void *block) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_key);
  Tables *own = emu_alloc(sizeof *own);
  own->block = block;
  own->next = tables;
  pthread_setspecific(cleanup, own);
  return tables = own;
}

static Table *table_of(void *block, uint32_t rank) {
  Tables *own = tables;
  while (own && own->block != block) own = own->next;
  return &(own ? own : add_tables(block))->warps[rank / LANES];
}

/* ---- Elements ---- */

static uint32_t element(const uint32_t *words, unsigned bits, unsigned at) {
  return words[at * bits / 32] >> at * bits % 32 & UINT32_MAX >> (32 - bits);
}

static float as_float(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static uint32_t as_bits(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static inline float of_half(uint32_t bits) {
  uint32_t body = (bits & 0x7fff) << 13;
  uint32_t size = body >= 0x7c00 << 13 ? body | 0x7f800000 : as_bits(as_float(body) * 0x1p112F);
  return as_float(size | (bits & 0x8000) << 16);
}

static uint32_t to_half(float value) {
  uint32_t sign = as_bits(value) >> 16 & 0x8000, size = as_bits(fabsf(value));
  if (isnan(value)) return 0x7fff;
  if (fabsf(value) >= 65520) return sign | 0x7c00;
  if (fabsf(value) < 0x1p-14F) return sign | (uint32_t)rintf(fabsf(value) * 0x1p24F);
  return sign | ((size + 0xfff + (size >> 13 & 1) - (112U << 23)) >> 13);
}

static inline float real_at(const uint32_t *words, MmaElement type, unsigned at) {
  switch (type) {
  case MMA_F16: return of_half(element(words, 16, at));
  case MMA_BF16: return as_float(element(words, 16, at) << 16);
  case MMA_TF32: return as_float(words[at] & ~0x1fffU);
  case MMA_E5M2: return of_half(element(words, 8, at) << 8);
  case MMA_E4M3: {
    uint32_t bits = element(words, 8, at);
    return (bits & 0x7f) == 0x7f ? NAN : of_half((bits & 0x80) << 8 | (bits & 0x7f) << 7) * 256;
  }
  default: return as_float(words[at]);
  }
}

static void set_real(uint32_t *words, MmaElement type, unsigned at, float value) {
  if (type == MMA_F16)
    words[at / 2] = at % 2 ? words[at / 2] | to_half(value) << 16 : to_half(value);
  else
    words[at] = as_bits(value);
}

static int32_t integer_at(const uint32_t *words, MmaElement type, unsigned at) {
  uint32_t bits = element(words, bits_of[type], at);
  uint32_t sign = type == MMA_S8 ? 0x80 : type == MMA_S4 ? 0x8 : 0;
  return (int32_t)((bits ^ sign) - sign);
}

/* ---- Products ----
 *
 * Four neighbouring lanes hold a row of A or a column of B, a register each in turn. A lane's
 * registers for A alternate between the upper and the lower eight rows, and its sums go in pairs.
 */

static void gather(MmaShape shape, const Table *table, Lines *lines) {
  for (unsigned word = 0; word < shape.words; word++) {
    for (unsigned row = 0; row < shape.rows; row++)
      lines->rows[row][word] =
          table->given[row % 8 * 4 + word % 4].a[word / 4 * shape.rows / 8 + row / 8];
    for (unsigned column = 0; column < MMA_COLUMNS; column++)
      lines->columns[column][word] = table->given[column * 4 + word % 4].b[word / 4];
  }
}

#define EACH_SUM(shape, lane, at)                                                                  \
  for (unsigned lane = 0; lane < LANES; lane++)                                                    \
    for (unsigned at = 0; at < (shape).rows / 4U; at++)

static unsigned row_of(unsigned lane, unsigned at) { return lane / 4 + at / 2 * 8; }
static unsigned column_of(unsigned lane, unsigned at) { return lane % 4 * 2 + at % 2; }
static unsigned depth_of(MmaShape shape) { return shape.words * 32 / bits_of[shape.a]; }

static bool is_byte(MmaElement type) { return type == MMA_E4M3 || type == MMA_E5M2; }

/* For eight-bit operands mma makes two products of halves, from alternate pairs, and adds C last.
 */
static void multiply_reals(MmaShape shape, Table *table, const Lines *lines) {
  _Alignas(64) TensorRow a[MMA_ROWS] = {0}, b[TENSOR_DEEPEST] = {0}, sums[MMA_ROWS] = {0};
  unsigned parts = is_byte(shape.a) ? 2 : 1;
  EACH_SUM(shape, lane, at) {
    if (parts == 1)
      sums[row_of(lane, at)][column_of(lane, at)] = real_at(table->given[lane].sums, shape.c, at);
  }
  TensorShape tile = {shape.rows, depth_of(shape) / parts,
                      shape.a != MMA_BF16 && shape.a != MMA_TF32, shape.c == MMA_F16};
  for (unsigned part = 0; part < parts; part++) {
    for (unsigned k = 0; k < tile.depth; k++) {
      unsigned at = (k / 2 * parts + part) * 2 + k % 2;
      for (unsigned i = 0; i < shape.rows; i++) a[i][k] = real_at(lines->rows[i], shape.a, at);
      for (unsigned j = 0; j < MMA_COLUMNS; j++) b[k][j] = real_at(lines->columns[j], shape.b, at);
    }
    tensor_multiply(tile, (const TensorRow *)a, (const TensorRow *)b, sums);
  }
  EACH_SUM(shape, lane, at) {
    float sum = sums[row_of(lane, at)][column_of(lane, at)];
    if (parts == 2) sum += real_at(table->given[lane].sums, shape.c, at);
    set_real(table->results[lane], shape.c, at, sum);
  }
}

/* That of the encoding, so a subnormal has its format's least. */
static int exponent_of(float value, MmaElement type) {
  int exponent = (int)(as_bits(value) >> 23 & 0xff) - 127;
  int least = type == MMA_E4M3 ? -6 : type == MMA_F32 ? -126 : -14;
  return exponent < least ? least : exponent;
}

static double cut_below(double value, int exponent) {
  return ldexp(trunc(ldexp(value, BYTE_SUM_BITS - exponent)), exponent - BYTE_SUM_BITS);
}

/* wgmma adds all the products of eight-bit operands at once, but keeps few bits. */
static void multiply_bytes(MmaShape shape, Table *table, const Lines *lines) {
  EACH_SUM(shape, lane, at) {
    float terms[4 * MMA_MOST_WORDS + 1] = {real_at(table->given[lane].sums, shape.c, at)};
    int top = *terms ? exponent_of(*terms, shape.c) : -126;
    for (unsigned k = 0; k < depth_of(shape); k++) {
      float a = real_at(lines->rows[row_of(lane, at)], shape.a, k);
      float b = real_at(lines->columns[column_of(lane, at)], shape.b, k);
      int exponent = exponent_of(a, shape.a) + exponent_of(b, shape.b);
      terms[k + 1] = a * b;
      if (terms[k + 1] && exponent > top) top = exponent;
    }
    double sum = 0;
    for (unsigned k = 0; k < COUNT_OF(terms); k++) sum += cut_below(terms[k], top);
    if (shape.c == MMA_F32) sum = cut_below(sum, exponent_of((float)sum, MMA_F32));
    set_real(table->results[lane], shape.c, at, (float)sum);
  }
}

static void multiply_integers(MmaShape shape, Table *table, const Lines *lines) {
  EACH_SUM(shape, lane, at) {
    const uint32_t *a = lines->rows[row_of(lane, at)], *b = lines->columns[column_of(lane, at)];
    int64_t sum = (int32_t)table->given[lane].sums[at];
    for (unsigned word = 0; shape.a == MMA_B1 && word < shape.words; word++)
      sum += __builtin_popcount(shape.flags & MMA_XOR ? a[word] ^ b[word] : a[word] & b[word]);
    for (unsigned k = 0, depth = shape.a == MMA_B1 ? 0 : depth_of(shape); k < depth; k++)
      sum += (int64_t)integer_at(a, shape.a, k) * integer_at(b, shape.b, k);
    if (shape.flags & MMA_SATURATES)
      sum = sum > INT32_MAX ? INT32_MAX : sum < INT32_MIN ? INT32_MIN : sum;
    table->results[lane][at] = (uint32_t)sum;
  }
}

static double as_double(const uint32_t *words) {
  double value;
  memcpy(&value, words, sizeof value);
  return value;
}

static void multiply_doubles(MmaShape shape, Table *table) {
  EACH_SUM(shape, lane, at) {
    double sum = as_double(&table->given[lane].sums[2 * (size_t)at]);
    for (unsigned k = 0; k < 4; k++)
      sum = fma(as_double(table->given[row_of(lane, at) * 4 + k].a),
                as_double(table->given[column_of(lane, at) * 4 + k].b), sum);
    memcpy(&table->results[lane][2 * (size_t)at], &sum, sizeof sum);
  }
}

/* Four neighbours work with the four that are 16 lanes on, and each holds four elements in a line.
 * `across` if those have the same inner index. */
static float in_quads(const Table *table, unsigned lane, bool of_b, bool across, unsigned outer,
                      unsigned inner) {
  const Share *share = &table->given[outer / 4 * 16 + (lane & 12) + (across ? inner : outer % 4)];
  return real_at(of_b ? share->b : share->a, MMA_F16, across ? outer % 4 : inner);
}

static void multiply_quads(MmaShape shape, Table *table) {
  for (unsigned lane = 0; lane < LANES; lane++) {
    for (unsigned at = 0; at < 8; at++) {
      bool wide = shape.c == MMA_F32;
      unsigned row = lane / 16 * 4 + (wide ? (lane & 1) + (at & 2) : lane % 4);
      unsigned column = wide ? (at & 5) + (lane & 2) : at;
      float sum = 0;
      for (unsigned k = 0; k < 4; k++)
        sum = fmaf(in_quads(table, lane, false, shape.flags & MMA_A_BY_COLUMN, row, k),
                   in_quads(table, lane, true, shape.flags & MMA_B_BY_ROW, column, k), sum);
      set_real(table->results[lane], shape.c, at,
               sum + real_at(table->given[lane].sums, shape.c, at));
    }
  }
}

static void multiply_lines(MmaShape shape, Table *table, const Lines *lines) {
  if (shape.c == MMA_S32)
    multiply_integers(shape, table, lines);
  else if (is_byte(shape.a) && shape.flags & MMA_WARP_GROUP)
    multiply_bytes(shape, table, lines);
  else
    multiply_reals(shape, table, lines);
}

static __attribute__((noinline)) void multiply(MmaShape shape, Table *table) {
  table->waiting = 0;
  if (shape.flags & MMA_QUADS) {
    multiply_quads(shape, table);
  } else if (shape.a == MMA_F64) {
    multiply_doubles(shape, table);
  } else {
    table->lines = (Lines){0};
    gather(shape, table, &table->lines);
    multiply_lines(shape, table, &table->lines);
  }
}

const Lines *mma_last_lines(void *block, uint32_t rank) { return &table_of(block, rank)->lines; }

/* The table is too large for the stack of a fiber. */
void mma_multiply_for_lane(MmaShape shape, const Lines *lines, unsigned lane, uint32_t sums[4]) {
  Table *table = emu_alloc(sizeof *table);
  memcpy(table->given[lane].sums, sums, 4 * sizeof *sums);
  multiply_lines(shape, table, lines);
  memcpy(sums, table->results[lane], 4 * sizeof *sums);
  free(table);
}

void __cuemu_mma_give(void *block, uint32_t rank, uint64_t a0, uint64_t a1, uint64_t b, uint64_t c0,
                      uint64_t c1, uint64_t c2, uint64_t c3) {
  Table *table = table_of(block, rank);
  memcpy(&table->given[rank % LANES], (uint64_t[]){a0, a1, b, c0, c1, c2, c3}, sizeof(Share));
  table->waiting |= 1U << rank % LANES;
}

uint32_t __cuemu_mma_take(void *block, uint32_t rank, MmaShape shape, uint32_t at,
                          uint64_t sources) {
  (void)sources;
  Table *table = table_of(block, rank);
  if (table->waiting >> rank % LANES & 1) multiply(shape, table);
  return table->results[rank % LANES][at];
}

/* A descriptor holds its start and two strides, in units of 16 bytes, and its swizzle. A matrix is
 * made of tiles of 8 lines, each as long as the swizzle's span. */
uint32_t __cuemu_mma_locate(uint64_t descriptor, uint32_t outer, uint32_t inner, uint32_t turned) {
  uint32_t start = (descriptor & 0x3fff) << 4, leading = (descriptor >> 16 & 0x3fff) << 4;
  uint32_t stride = (descriptor >> 32 & 0x3fff) << 4, base = (descriptor >> 49 & 7) << 7;
  uint32_t mode = descriptor >> 62, power = mode ? 8 - mode : 4, span = 1U << power;
  uint32_t line = turned ? inner / 2 : outer, along = turned ? 2 * outer : inner;
  bool swaps = turned && !mode;
  uint32_t address = start + line / 8 * (swaps ? leading : stride) + line % 8 * span +
                     (along >> power) * (swaps ? stride : leading) + (along & (span - 1));
  return swizzled(address - base, span) + base;
}
