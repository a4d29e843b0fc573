/* distribution.h: the values that a call asks for, made from a generator's bits. */
#ifndef CUEMU_RAND_DISTRIBUTION_H
#define CUEMU_RAND_DISTRIBUTION_H
#include "libraries/rand/engine.h"
#include "libraries/rand/poisson.h"

typedef enum { LAW_BITS, LAW_UNIFORM, LAW_NORMAL, LAW_LOG_NORMAL, LAW_POISSON } Law;

typedef struct {
  Law law;
  uint32_t size; /* of a value: 4 or 8 bytes */
  double mean, deviation;
  const AliasTable *table; /* for Poisson values; NULL where they are rounded normal ones */
} Distribution;

/* Its first `size` bytes are the value. */
typedef union {
  uint32_t word;
  uint64_t long_word;
  float single;
  double real;
} Sample;

static inline bool is_gaussian(const Distribution *distribution) {
  return distribution->law == LAW_NORMAL || distribution->law == LAW_LOG_NORMAL;
}

/* How many values a lane gives in one turn. */
uint32_t rand_turn_length(const Engine *engine, const Distribution *distribution);
void rand_take_turn(const Engine *engine, Lane *lane, const Distribution *distribution,
                    Sample samples[LONGEST_TURN]);
/* The value at one coordinate of a quasirandom point, whose `bits` leading bits count. */
Sample rand_quasi_sample(uint64_t coordinate, uint32_t bits, const Distribution *distribution);

#endif
