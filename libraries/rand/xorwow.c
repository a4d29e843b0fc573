/* XORWOW, from Marsaglia's "Xorshift RNGs" (2003): five words of xorshift, plus a counter. Lanes
 * lie 2^67 steps apart. A step is linear over GF(2), so a jump is a power of its matrix. */
#include "libraries/rand/engine.h"
#include <pthread.h>
#include <string.h>

enum {
  WORDS = 5,
  BITS = WORDS * 32,
  COUNTER = WORDS,
  COUNTER_STEP = 362437,
  LANE_SPACING_BITS = 67
};
/* With the seeded ordering, each lane has a seed of its own, this far from its neighbour's. */
enum { SEED_SPACING = 3133713 };

typedef struct {
  uint32_t words[WORDS];
} Vector;

typedef struct {
  Vector images[BITS]; /* of each single bit */
} Matrix;

static void shift(uint32_t *words) {
  uint32_t oldest = words[0] ^ words[0] >> 2, newest = words[WORDS - 1];
  for (int i = 0; i < WORDS - 1; i++) words[i] = words[i + 1];
  words[WORDS - 1] = newest ^ newest << 4 ^ oldest ^ oldest << 1;
}

static uint32_t next_word(uint32_t *state) {
  shift(state);
  return state[WORDS - 1] + (state[COUNTER] += COUNTER_STEP);
}

static void apply(const Matrix *matrix, uint32_t *words) {
  Vector sum = {0};
  for (int word = 0; word < WORDS; word++) EACH_BIT(bit, words[word]) {
      for (int i = 0; i < WORDS; i++) sum.words[i] ^= matrix->images[word * 32 + bit].words[i];
    }
  memcpy(words, &sum, sizeof sum);
}

static void square(Matrix *matrix) {
  Matrix factor = *matrix;
  for (int bit = 0; bit < BITS; bit++) apply(&factor, matrix->images[bit].words);
}

static Matrix one_step, to_next_lane;

static void make_matrices(void) {
  for (int bit = 0; bit < BITS; bit++) {
    one_step.images[bit].words[bit / 32] = 1U << bit % 32;
    shift(one_step.images[bit].words);
  }
  to_next_lane = one_step;
  for (int i = 0; i < LANE_SPACING_BITS; i++) square(&to_next_lane);
}

static void start_from(uint32_t *state, uint64_t seed) {
  uint32_t low = ((uint32_t)seed ^ 0xaad26b49U) * 1099087573U;
  uint32_t high = ((uint32_t)(seed >> 32) ^ 0xf7dcefddU) * 2591861531U;
  const uint32_t words[] = {123456789 + low, 362436069 ^ low, 521288629 + high,
                            88675123 ^ high, 5783321 + low,   6615241 + low + high};
  memcpy(state, words, sizeof words);
}

static void jump(Lane *lanes, uint32_t count, uint64_t steps) {
  for (uint32_t i = 0; i < count; i++)
    lane_at(&rand_xorwow, lanes, i)->state[COUNTER] += (uint32_t)steps * COUNTER_STEP;
  for (Matrix power = one_step; steps; steps >>= 1, square(&power))
    for (uint32_t i = 0; steps & 1 && i < count; i++)
      apply(&power, lane_at(&rand_xorwow, lanes, i)->state);
}

static void seed(Lane *lanes, const Seeding *seeding) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_matrices);
  uint32_t seeded = seeding->ordering == CURAND_ORDERING_PSEUDO_SEEDED ? seeding->lane_count : 1;
  for (uint32_t i = 0; i < seeded; i++)
    start_from(lane_at(&rand_xorwow, lanes, i)->state, seeding->seed + (uint64_t)i * SEED_SPACING);
  jump(lanes, seeded, seeding->steps);
  for (uint32_t i = seeded; i < seeding->lane_count; i++) {
    Lane *lane = lane_at(&rand_xorwow, lanes, i);
    memcpy(lane, lane_at(&rand_xorwow, lanes, i - 1), lane_size(&rand_xorwow));
    apply(&to_next_lane, lane->state);
  }
}

const Engine rand_xorwow = {
    .name = "XORWOW",
    .state_words = WORDS + 1,
    .lanes = {.standard = 4096, .legacy = 4096, .seeded = 4096, .dynamic = 2816},
    .has_offsets = true,
    .seed = seed,
    .next_word = next_word};
