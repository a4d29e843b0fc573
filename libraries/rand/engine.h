/* engine.h: the pseudorandom algorithms.
 *
 * A GPU runs many sequences of one algorithm side by side, one in each thread, and takes values
 * from them in turn. Such a sequence is a lane. To give the GPU's numbers, a generator has as many
 * lanes as the GPU has, seeds them alike, and takes turns in the same order. */
#ifndef CUEMU_RAND_ENGINE_H
#define CUEMU_RAND_ENGINE_H
#include "base/util.h"
#include "curand.h"

typedef struct {
  bool has_spare; /* the second of two normal values, which a Poisson draw has left over */
  float spare;
  uint32_t state[];
} Lane;

typedef struct {
  uint64_t seed;
  uint64_t steps; /* how many turns of single words each lane has had already */
  uint32_t lane_count;
  curandOrdering_t ordering;
} Seeding;

/* The most values that a lane gives in one turn. */
enum { LONGEST_TURN = 4 };

typedef struct {
  const char *name;
  uint32_t state_words;
  /* How many lanes each ordering has; 0 where the engine does not have that ordering. */
  struct {
    uint32_t standard, legacy, seeded, dynamic;
  } lanes;
  /* Whether every turn gives LONGEST_TURN values, and a call may end within one. Otherwise a turn
   * gives one value, or a pair of normal ones. */
  bool has_long_turns;
  bool has_offsets;
  bool is_approximate; /* the algorithm is the GPU's, but not the sequence */
  /* `lanes` are zeroed. */
  void (*seed)(Lane *lanes, const Seeding *seeding);
  uint32_t (*next_word)(uint32_t *state);
  /* For an algorithm whose own values are fractions; else NULL. */
  double (*next_fraction)(uint32_t *state);
} Engine;

extern const Engine rand_xorwow, rand_philox, rand_mrg32k3a, rand_mt19937, rand_mtgp32;

static inline size_t lane_size(const Engine *engine) {
  return sizeof(Lane) + engine->state_words * sizeof(uint32_t);
}

static inline Lane *lane_at(const Engine *engine, Lane *lanes, size_t index) {
  return (Lane *)((char *)lanes + index * lane_size(engine));
}

#endif
