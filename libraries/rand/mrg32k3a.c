/* MRG32k3a, from L'Ecuyer's "Good parameters and implementations for combined multiple recursive
 * random number generators" (1999): the difference of two recurrences of order 3. Lanes lie 2^76
 * steps apart. */
#include "libraries/rand/engine.h"
#include <string.h>

enum { ORDER = 3, PARTS = 2, LANE_SPACING_BITS = 76, DEFAULT_STATE = 12345 };
#define FIRST_MODULUS 4294967087U
#define SECOND_MODULUS 4294944443U

/* A number of steps of one recurrence, whose oldest value comes first. */
typedef struct {
  uint64_t modulus;
  uint32_t columns[ORDER][ORDER];
} Matrix;

static const Matrix one_step[PARTS] = {
    {FIRST_MODULUS, {{0, 0, FIRST_MODULUS - 810728}, {1, 0, 1403580}, {0, 1, 0}}},
    {SECOND_MODULUS, {{0, 0, SECOND_MODULUS - 1370589}, {1, 0, 0}, {0, 1, 527612}}}};

static void apply(const Matrix *matrix, uint32_t *values) {
  uint64_t sums[ORDER] = {0};
  for (int column = 0; column < ORDER; column++)
    for (int row = 0; row < ORDER; row++)
      sums[row] += (uint64_t)matrix->columns[column][row] * values[column] % matrix->modulus;
  for (int row = 0; row < ORDER; row++) values[row] = sums[row] % matrix->modulus;
}

static void square(Matrix *matrix) {
  Matrix factor = *matrix;
  for (int column = 0; column < ORDER; column++) apply(&factor, matrix->columns[column]);
}

static uint32_t step(const Matrix *recurrence, uint32_t *values) {
  uint64_t sum = 0;
  for (int i = 0; i < ORDER; i++)
    sum += (uint64_t)recurrence->columns[i][ORDER - 1] * values[i] % recurrence->modulus;
  memmove(values, values + 1, (ORDER - 1) * sizeof *values);
  return values[ORDER - 1] = sum % recurrence->modulus;
}

/* From 1 to FIRST_MODULUS. */
static double next_value(uint32_t *state) {
  uint32_t first = step(&one_step[0], state), second = step(&one_step[1], state + ORDER);
  return first > second ? first - second : first - second + FIRST_MODULUS;
}

/* Both factors are rounded as cuRAND rounds them. */
static uint32_t next_word(uint32_t *state) {
  return (uint64_t)(next_value(state) * 1.000000048662);
}
static double next_fraction(uint32_t *state) { return next_value(state) * 2.3283065498378288e-10; }

static void seed_part(Lane *lanes, const Seeding *seeding, size_t part) {
  const uint64_t factors[] = {(uint32_t)seeding->seed ^ 0x55555555U,
                              seeding->seed >> 32 ^ 0xaaaaaaaaU};
  Matrix power = one_step[part];
  uint32_t values[ORDER];
  for (size_t i = 0; i < ORDER; i++)
    values[i] = (seeding->seed ? factors[(i + part) % 2] : 1) * DEFAULT_STATE % power.modulus;
  for (int bit = 0; bit < LANE_SPACING_BITS; bit++, square(&power))
    if (bit < 64 && seeding->steps >> bit & 1) apply(&power, values);
  for (uint32_t i = 0; i < seeding->lane_count; i++, apply(&power, values))
    memcpy(lane_at(&rand_mrg32k3a, lanes, i)->state + part * ORDER, values, sizeof values);
}

static void seed(Lane *lanes, const Seeding *seeding) {
  for (size_t part = 0; part < PARTS; part++) seed_part(lanes, seeding, part);
}

const Engine rand_mrg32k3a = {.name = "MRG32k3a",
                              .state_words = PARTS * ORDER,
                              .lanes = {.standard = 81920, .legacy = 4096, .dynamic = 270336},
                              .has_offsets = true,
                              .seed = seed,
                              .next_word = next_word,
                              .next_fraction = next_fraction};
