/* The Mersenne Twisters, each as the one sequence that its authors published: MT19937 by Matsumoto
 * and Nishimura (1998), and MTGP11213 with its first parameters by Saito and Matsumoto (2013).
 *
 * A GPU interleaves many sequences, from parameters and jump polynomials that only NVIDIA's tables
 * hold. So its numbers differ from these. */
#include "libraries/rand/engine.h"
#include <string.h>

/* The state is a ring of words, followed by the position of the oldest. */
enum { MT_WORDS = 624, MT_MIDDLE = 397, MTGP_WORDS = 351, MTGP_MIDDLE = 88 };

static uint32_t fold(uint64_t seed) { return seed ^ seed >> 32; }

/* Knuth's multiplier spreads the first word over the others. */
static void spread(uint32_t *ring, uint32_t size) {
  for (uint32_t i = 1; i < size; i++)
    ring[i] ^= 1812433253U * (ring[i - 1] ^ ring[i - 1] >> 30) + i;
}

static uint32_t word_at(const uint32_t *ring, uint32_t size, uint32_t age) {
  return ring[(ring[size] + age) % size];
}

static void replace_oldest(uint32_t *ring, uint32_t size, uint32_t word) {
  ring[ring[size]] = word;
  ring[size] = (ring[size] + 1) % size;
}

static void mt_seed(Lane *lane, const Seeding *seeding) {
  lane->state[0] = fold(seeding->seed);
  spread(lane->state, MT_WORDS);
}

static uint32_t mt_next(uint32_t *ring) {
  uint32_t x =
      (word_at(ring, MT_WORDS, 0) & 0x80000000U) | (word_at(ring, MT_WORDS, 1) & 0x7fffffffU);
  x = word_at(ring, MT_WORDS, MT_MIDDLE) ^ x >> 1 ^ (x & 1 ? 0x9908b0dfU : 0);
  replace_oldest(ring, MT_WORDS, x);
  x ^= x >> 11;
  x ^= x << 7 & 0x9d2c5680U;
  x ^= x << 15 & 0xefc60000U;
  return x ^ x >> 18;
}

/* The rows of two matrices over GF(2), which multiply the lowest four bits of a word. */
static const uint32_t recursion[] = {0xaba4d62c, 0xbb076f87, 0x22000000, 0x000095ba};
static const uint32_t tempering[] = {0x06100000, 0x25d80000, 0x282c0000, 0x3302de00};

static uint32_t multiply(const uint32_t *rows, uint32_t word) {
  uint32_t sum = 0;
  EACH_BIT(bit, word & 0xf) sum ^= rows[bit];
  return sum;
}

static void mtgp_seed(Lane *lane, const Seeding *seeding) {
  uint32_t hidden = recursion[2] ^ recursion[3] << 16, fill = hidden + (hidden >> 16);
  memset(lane->state, (uint8_t)(fill + (fill >> 8)), MTGP_WORDS * sizeof(uint32_t));
  lane->state[0] = fold(seeding->seed) + 1;
  lane->state[1] = hidden;
  spread(lane->state, MTGP_WORDS);
}

static uint32_t mtgp_next(uint32_t *ring) {
  uint32_t x = (word_at(ring, MTGP_WORDS, 0) & 0xfff80000U) ^ word_at(ring, MTGP_WORDS, 1);
  uint32_t helper = word_at(ring, MTGP_WORDS, MTGP_MIDDLE - 1);
  x ^= x << 19 ^ word_at(ring, MTGP_WORDS, MTGP_MIDDLE) >> 5;
  x ^= multiply(recursion, x);
  replace_oldest(ring, MTGP_WORDS, x);
  helper ^= helper >> 16;
  return x ^ multiply(tempering, helper ^ helper >> 8);
}

const Engine rand_mt19937 = {.name = "MT19937",
                             .state_words = MT_WORDS + 1,
                             .lanes = {.standard = 1, .legacy = 1},
                             .has_long_turns = true,
                             .is_approximate = true,
                             .seed = mt_seed,
                             .next_word = mt_next};

const Engine rand_mtgp32 = {.name = "MTGP32",
                            .state_words = MTGP_WORDS + 1,
                            .lanes = {.standard = 1, .legacy = 1, .dynamic = 1},
                            .has_long_turns = true,
                            .is_approximate = true,
                            .seed = mtgp_seed,
                            .next_word = mtgp_next};
