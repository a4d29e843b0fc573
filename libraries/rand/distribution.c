/* Each formula rounds where cuRAND's does, so that uniform values have the GPU's bits. */
#include "libraries/rand/distribution.h"
#include "cuemu/special_math.h"
#include <math.h>

#define TWO_PI_FLOAT 6.2831855f

static float word_as_float(uint32_t word) { return (float)word * 0x1p-32f + 0x1p-33f; }

static float uniform_float(const Engine *engine, Lane *lane) {
  if (engine->next_fraction) return (float)engine->next_fraction(lane->state);
  return word_as_float(engine->next_word(lane->state));
}

static double uniform_double(const Engine *engine, Lane *lane) {
  if (engine->next_fraction) return engine->next_fraction(lane->state);
  uint64_t low = engine->next_word(lane->state), high = engine->next_word(lane->state);
  return (double)(low ^ high << 21) * 0x1p-53 + 0x1p-54;
}

/* The Box-Muller transform. */
static void normal_floats(const Engine *engine, Lane *lane, float pair[2]) {
  float radius = sqrtf(-2 * logf(uniform_float(engine, lane)));
  float angle = uniform_float(engine, lane) * TWO_PI_FLOAT;
  pair[0] = radius * sinf(angle);
  pair[1] = radius * cosf(angle);
}

static void normal_doubles(const Engine *engine, Lane *lane, double pair[2]) {
  double radius = sqrt(-2 * log(uniform_double(engine, lane)));
  double angle = uniform_double(engine, lane) * 2 * M_PI;
  pair[0] = radius * sin(angle);
  pair[1] = radius * cos(angle);
}

static Sample from_normal(double normal, const Distribution *distribution) {
  bool is_log = distribution->law == LAW_LOG_NORMAL;
  if (distribution->size == sizeof(float)) {
    float value = fmaf((float)normal, (float)distribution->deviation, (float)distribution->mean);
    return (Sample){.single = is_log ? expf(value) : value};
  }
  double value = fma(normal, distribution->deviation, distribution->mean);
  return (Sample){.real = is_log ? exp(value) : value};
}

static void draw_gaussian_pair(const Engine *engine, Lane *lane, const Distribution *distribution,
                               Sample samples[2]) {
  float floats[2];
  double doubles[2];
  bool is_float = distribution->size == sizeof(float);
  is_float ? normal_floats(engine, lane, floats) : normal_doubles(engine, lane, doubles);
  for (int i = 0; i < 2; i++)
    samples[i] = from_normal(is_float ? floats[i] : doubles[i], distribution);
}

static float one_normal(const Engine *engine, Lane *lane) {
  lane->has_spare = !lane->has_spare;
  if (!lane->has_spare) return lane->spare;
  float pair[2];
  normal_floats(engine, lane, pair);
  lane->spare = pair[1];
  return pair[0];
}

static uint32_t draw_poisson(const Engine *engine, Lane *lane, const Distribution *distribution) {
  if (distribution->table)
    return alias_table_pick(distribution->table, engine->next_word(lane->state));
  return (uint32_t)(distribution->deviation * one_normal(engine, lane) + distribution->mean + 0.5);
}

static Sample draw(const Engine *engine, Lane *lane, const Distribution *distribution) {
  if (distribution->law == LAW_BITS) return (Sample){.word = engine->next_word(lane->state)};
  if (distribution->law == LAW_POISSON)
    return (Sample){.word = draw_poisson(engine, lane, distribution)};
  if (distribution->size == sizeof(float)) return (Sample){.single = uniform_float(engine, lane)};
  return (Sample){.real = uniform_double(engine, lane)};
}

uint32_t rand_turn_length(const Engine *engine, const Distribution *distribution) {
  return engine->has_long_turns ? LONGEST_TURN : is_gaussian(distribution) ? 2 : 1;
}

void rand_take_turn(const Engine *engine, Lane *lane, const Distribution *distribution,
                    Sample samples[LONGEST_TURN]) {
  uint32_t length = rand_turn_length(engine, distribution);
  if (is_gaussian(distribution))
    for (uint32_t i = 0; i < length; i += 2)
      draw_gaussian_pair(engine, lane, distribution, samples + i);
  else
    for (uint32_t i = 0; i < length; i++) samples[i] = draw(engine, lane, distribution);
}

/* The inverse of the normal distribution function. The upper half is mirrored onto the lower, where
 * floating point has more digits. */
static double quasi_normal(uint64_t coordinate, uint32_t bits, bool is_float) {
  uint64_t value = coordinate >> (64 - bits), half = 1ULL << (bits - 1);
  bool is_upper = value > half;
  if (is_upper) value = 2 * half - 1 - value;
  double tail = is_float ? word_as_float(value) : ldexp((double)value + 0.5, -(int)bits);
  return (is_upper ? M_SQRT2 : -M_SQRT2) * __cuemu_erfcinv(2 * tail);
}

Sample rand_quasi_sample(uint64_t coordinate, uint32_t bits, const Distribution *distribution) {
  bool is_short = distribution->size == sizeof(float);
  uint32_t word = coordinate >> 32;
  if (distribution->law == LAW_BITS)
    return is_short ? (Sample){.word = word} : (Sample){.long_word = coordinate};
  if (is_gaussian(distribution))
    return from_normal(quasi_normal(coordinate, is_short || bits == 32 ? 32 : 53, is_short),
                       distribution);
  if (is_short) return (Sample){.single = word_as_float(word)};
  if (bits == 32) return (Sample){.real = word * 0x1p-32 + 0x1p-32};
  return (Sample){.real = (double)(coordinate >> 11) * 0x1p-53 + 0x1p-54};
}
