/* Philox4x32-10, from Salmon and others, "Parallel random numbers: as easy as 1, 2, 3" (2011). It
 * encrypts a counter with the seed as the key. The counter's upper half is the lane's number. */
#include "libraries/rand/engine.h"
#include <string.h>

enum { ROUNDS = 10, BLOCK_WORDS = 4 };

typedef struct {
  uint32_t counter[BLOCK_WORDS], key[2];
  uint32_t block[BLOCK_WORDS], left; /* the last result, and how many of its words are unused */
} State;

static void encrypt_counter(State *state) {
  uint32_t x[BLOCK_WORDS], key[2] = {state->key[0], state->key[1]};
  memcpy(x, state->counter, sizeof x);
  for (int round = 0; round < ROUNDS; round++) {
    uint64_t first = (uint64_t)0xd2511f53U * x[0], second = (uint64_t)0xcd9e8d57U * x[2];
    x[0] = (uint32_t)(second >> 32) ^ x[1] ^ key[0];
    x[1] = second;
    x[2] = (uint32_t)(first >> 32) ^ x[3] ^ key[1];
    x[3] = first;
    key[0] += 0x9e3779b9U;
    key[1] += 0xbb67ae85U;
  }
  memcpy(state->block, x, sizeof x);
}

static uint32_t next_word(uint32_t *words) {
  State *state = (State *)words;
  if (!state->left) {
    encrypt_counter(state);
    state->left = BLOCK_WORDS;
    if (!++state->counter[0]) state->counter[1]++;
  }
  return state->block[BLOCK_WORDS - state->left--];
}

static void seed(Lane *lanes, const Seeding *seeding) {
  for (uint32_t i = 0; i < seeding->lane_count; i++)
    *(State *)lane_at(&rand_philox, lanes, i)->state =
        (State){.counter = {seeding->steps, seeding->steps >> 32, i},
                .key = {seeding->seed, seeding->seed >> 32}};
}

const Engine rand_philox = {.name = "Philox",
                            .state_words = sizeof(State) / sizeof(uint32_t),
                            .lanes = {.standard = 65536, .legacy = 65536, .dynamic = 135168},
                            .has_long_turns = true,
                            .has_offsets = true,
                            .seed = seed,
                            .next_word = next_word};
