/* Sobol sequences in Gray code order, from Joe and Kuo, "Constructing Sobol sequences with better
 * two-dimensional projections" (2008). Each dimension after the first takes the next primitive
 * polynomial over GF(2), and as many initial numbers as its degree. */
#include "libraries/rand/sobol.h"
#include "libraries/common/call.h"
#include <string.h>

enum { BITS = 64 };

/* Joe and Kuo's choices, for the polynomials up to degree 7. */
static const uint8_t initial_numbers[SOBOL_EXACT_DIMENSIONS - 1][7] = {{1},
                                                                       {1, 3},
                                                                       {1, 3, 1},
                                                                       {1, 1, 1},
                                                                       {1, 1, 3, 3},
                                                                       {1, 3, 5, 13},
                                                                       {1, 1, 5, 5, 17},
                                                                       {1, 1, 5, 5, 5},
                                                                       {1, 1, 7, 11, 19},
                                                                       {1, 1, 5, 1, 1},
                                                                       {1, 1, 1, 3, 11},
                                                                       {1, 3, 5, 5, 31},
                                                                       {1, 3, 3, 9, 7, 49},
                                                                       {1, 1, 1, 15, 21, 21},
                                                                       {1, 3, 1, 13, 27, 49},
                                                                       {1, 1, 1, 15, 7, 5},
                                                                       {1, 3, 1, 15, 13, 25},
                                                                       {1, 1, 5, 5, 19, 61},
                                                                       {1, 3, 7, 11, 23, 15, 103},
                                                                       {1, 3, 7, 13, 13, 15, 69},
                                                                       {1, 1, 3, 13, 7, 35, 63},
                                                                       {1, 3, 5, 9, 1, 25, 53},
                                                                       {1, 3, 1, 13, 9, 35, 107},
                                                                       {1, 3, 1, 5, 27, 61, 31},
                                                                       {1, 1, 5, 11, 19, 41, 61},
                                                                       {1, 3, 5, 3, 3, 13, 69},
                                                                       {1, 1, 7, 13, 1, 19, 1},
                                                                       {1, 3, 7, 5, 13, 19, 59},
                                                                       {1, 1, 3, 9, 25, 29, 41},
                                                                       {1, 3, 5, 13, 23, 1, 55},
                                                                       {1, 3, 7, 3, 13, 59, 17},
                                                                       {1, 3, 1, 3, 5, 53, 69},
                                                                       {1, 1, 5, 5, 23, 33, 13},
                                                                       {1, 1, 7, 7, 1, 61, 123},
                                                                       {1, 1, 7, 9, 13, 61, 49},
                                                                       {1, 3, 3, 5, 3, 55, 33}};

static int degree_of(uint32_t polynomial) { return 31 - __builtin_clz(polynomial); }

static uint32_t multiply(uint32_t a, uint32_t b, uint32_t modulus) {
  uint64_t product = 0;
  EACH_BIT(bit, b) product ^= (uint64_t)a << bit;
  for (int degree = degree_of(modulus); product >> degree;)
    product ^= (uint64_t)modulus << (63 - __builtin_clzll(product) - degree);
  return product;
}

static uint32_t power_of_x(uint32_t exponent, uint32_t modulus) {
  uint32_t power = 1;
  for (int bit = degree_of(exponent); bit >= 0; bit--)
    power = multiply(power, power << (exponent >> bit & 1), modulus);
  return power;
}

/* Whether x has the largest order that is possible. */
static bool is_primitive(uint32_t polynomial) {
  uint32_t order = (1U << degree_of(polynomial)) - 1;
  /* With an even number of terms, it is a multiple of x + 1. */
  if (order > 1 && !__builtin_parity(polynomial)) return false;
  if (power_of_x(order, polynomial) != 1) return false;
  for (uint32_t rest = order, factor = 3; rest > 1; factor += 2) {
    if (factor * factor > rest) factor = rest;
    if (rest % factor == 0 && power_of_x(order / factor, polynomial) == 1) return false;
    while (rest % factor == 0) rest /= factor;
  }
  return true;
}

/* It has to be odd, and below 2^(bit + 1). */
static uint64_t initial_number(uint32_t dimension, int bit) {
  if (dimension < SOBOL_EXACT_DIMENSIONS) return initial_numbers[dimension - 1][bit];
  return mix_bits((uint64_t)dimension * BITS + bit) >> (BITS - 1 - bit) | 1;
}

static void make_vectors(unsigned long long *vectors, uint32_t dimension, uint32_t polynomial) {
  int degree = degree_of(polynomial);
  for (int bit = 0; bit < BITS; bit++) {
    if (!dimension || bit < degree) {
      vectors[bit] = (dimension ? initial_number(dimension, bit) : 1) << (BITS - 1 - bit);
      continue;
    }
    vectors[bit] = vectors[bit - degree] >> degree;
    EACH_BIT(term, polynomial ^ 1U << degree) vectors[bit] ^= vectors[bit - degree + term];
  }
}

curandDirectionVectors64_t *sobol_directions(uint32_t dimensions) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static curandDirectionVectors64_t *table;
  static uint32_t made, polynomial = 1;
  HOLD(&lock);
  if (!table) table = emu_alloc(SOBOL_DIMENSIONS * sizeof *table);
  for (; made < dimensions; made++) {
    make_vectors(table[made], made, polynomial);
    do polynomial += 2;
    while (!is_primitive(polynomial));
  }
  return table;
}

static uint64_t coordinate_of(const unsigned long long *vectors, uint64_t gray_code) {
  uint64_t coordinate = 0;
  for (; gray_code; gray_code &= gray_code - 1) coordinate ^= vectors[__builtin_ctzll(gray_code)];
  return coordinate;
}

static uint64_t gray_code_of(uint64_t point, uint32_t bits) {
  point &= UINT64_MAX >> (BITS - bits);
  return point ^ point >> 1;
}

void sobol_fill(SobolRange range, const Distribution *distribution, char *output, size_t count) {
  curandDirectionVectors64_t *directions = sobol_directions(range.dimensions);
  for (uint32_t dimension = 0; dimension < range.dimensions; dimension++) {
    uint64_t coordinate = 0, last_code = 0;
    for (size_t i = 0; i < count / range.dimensions; i++, output += distribution->size) {
      uint64_t code = gray_code_of(range.first + i, range.bits);
      coordinate ^= coordinate_of(directions[dimension], code ^ last_code);
      last_code = code;
      Sample sample = rand_quasi_sample(coordinate, range.bits, distribution);
      memcpy(output, &sample, distribution->size);
    }
  }
}

void sobol_warn_of_later_dimensions(void) {
  library_warn("the later ones are Sobol sequences too, with other initial numbers",
               "only the first %d of cuemu's Sobol dimensions have a GPU's numbers",
               SOBOL_EXACT_DIMENSIONS);
}
