/* generator.h: what a curandGenerator_t holds. */
#ifndef CUEMU_RAND_GENERATOR_H
#define CUEMU_RAND_GENERATOR_H
#include "libraries/common/call.h"
#include "libraries/common/operand.h"
#include "libraries/rand/lanes.h"

typedef struct curandGenerator_st {
  bool is_on_host;
  cudaStream_t stream;
  curandOrdering_t ordering;
  /* Generating adds to the offset, so a new seed goes on from there and not from the start. */
  uint64_t seed, offset;
  uint32_t quasi_bits, dimensions; /* of a quasirandom generator, which has no engine */
  Lanes lanes;
  Cursor cursor;
  bool is_seeded;
} Generator;

curandStatus_t generator_check(const Generator *generator);
/* Seeds the lanes, if an option has changed since they last were. */
curandStatus_t generator_prepare(Generator *generator);
/* Every routine that uses the lanes changes them, so to the checks their first word stands for all.
 */
Operand lanes_operand(Lanes lanes);

#define GENERATOR_BEGIN(generator)                                                                 \
  LIBRARY_SCOPE(__func__);                                                                         \
  TRY(generator_check(generator))

#endif
