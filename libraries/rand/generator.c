/* Creating a generator, its options, and seeding it. */
#include "libraries/rand/generator.h"
#include "libraries/rand/sobol.h"
#include "runtime/core/handle.h"
#include <stdlib.h>

static const struct {
  curandRngType_t type;
  uint32_t quasi_bits;
  const Engine *engine;
} types[] = {{CURAND_RNG_PSEUDO_DEFAULT, 0, &rand_xorwow},
             {CURAND_RNG_PSEUDO_XORWOW, 0, &rand_xorwow},
             {CURAND_RNG_PSEUDO_MRG32K3A, 0, &rand_mrg32k3a},
             {CURAND_RNG_PSEUDO_MTGP32, 0, &rand_mtgp32},
             {CURAND_RNG_PSEUDO_MT19937, 0, &rand_mt19937},
             {CURAND_RNG_PSEUDO_PHILOX4_32_10, 0, &rand_philox},
             {CURAND_RNG_QUASI_DEFAULT, 32, NULL},
             {CURAND_RNG_QUASI_SOBOL32, 32, NULL},
             {CURAND_RNG_QUASI_SOBOL64, 64, NULL}};

static curandStatus_t create(Generator **result, curandRngType_t type, bool is_on_host) {
  LIBRARY_REQUIRE(result, CURAND_STATUS_NOT_INITIALIZED, "'generator' is null");
  if (type == CURAND_RNG_QUASI_SCRAMBLED_SOBOL32 || type == CURAND_RNG_QUASI_SCRAMBLED_SOBOL64)
    library_unsupported("scrambled Sobol sequences");
  if (type == CURAND_RNG_TEST) library_unsupported("CURAND_RNG_TEST");
  size_t row = 0;
  while (row < COUNT_OF(types) && types[row].type != type) row++;
  LIBRARY_REQUIRE(row < COUNT_OF(types), CURAND_STATUS_TYPE_ERROR, "%d is not a type of generator",
                  type);
  /* This fails wherever cuRAND cannot start: without a working device, and in a capture. */
  if (!is_on_host && cudaFree(NULL)) return CURAND_STATUS_INITIALIZATION_FAILED;
  const Engine *engine = types[row].engine;
  if (engine && engine->is_approximate)
    library_warn("XORWOW, Philox and MRG32k3a give the same numbers as on a GPU",
                 "cuemu's %s follows the published algorithm, but its numbers are not a GPU's",
                 engine->name);
  *result = handle_new(HANDLE_GENERATOR, sizeof **result);
  **result = (Generator){.is_on_host = is_on_host,
                         .ordering = engine ? CURAND_ORDERING_PSEUDO_DEFAULT
                                            : CURAND_ORDERING_QUASI_DEFAULT,
                         .quasi_bits = types[row].quasi_bits,
                         .dimensions = 1,
                         .lanes.engine = engine};
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandCreateGenerator(curandGenerator_t *generator, curandRngType_t rng_type) {
  LIBRARY_SCOPE(__func__);
  return create(generator, rng_type, false);
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t *generator, curandRngType_t rng_type) {
  LIBRARY_SCOPE(__func__);
  return create(generator, rng_type, true);
}

curandStatus_t generator_check(const Generator *generator) {
  LIBRARY_REQUIRE(handle_is_alive(HANDLE_GENERATOR, generator), CURAND_STATUS_NOT_INITIALIZED,
                  "the generator was never created, or has been destroyed");
  return CURAND_STATUS_SUCCESS;
}

/* cudaFree waits for the routines that still use the lanes. */
static cudaError_t free_lanes(Generator *generator) {
  if (generator->is_on_host)
    free(generator->lanes.first);
  else if (generator->lanes.first)
    TRY(cudaFree(generator->lanes.first));
  generator->lanes.first = NULL;
  return cudaSuccess;
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  GENERATOR_BEGIN(generator);
  free_lanes(generator);
  handle_forget(HANDLE_GENERATOR, generator);
  free(generator);
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
  GENERATOR_BEGIN(generator);
  generator->stream = stream;
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator,
                                                  unsigned long long seed) {
  GENERATOR_BEGIN(generator);
  LIBRARY_REQUIRE(generator->lanes.engine, CURAND_STATUS_TYPE_ERROR,
                  "a quasirandom generator has no seed");
  generator->is_seeded &= generator->seed == seed;
  generator->seed = seed;
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
  GENERATOR_BEGIN(generator);
  const Engine *engine = generator->lanes.engine;
  LIBRARY_REQUIRE(!engine || engine->has_offsets, CURAND_STATUS_TYPE_ERROR, "%s takes no offset",
                  engine->name);
  generator->is_seeded &= generator->offset == offset;
  generator->offset = offset;
  return CURAND_STATUS_SUCCESS;
}

/* 0 if the generator does not have that ordering. */
static uint32_t lane_count(const Generator *generator, curandOrdering_t ordering) {
  const Engine *engine = generator->lanes.engine;
  if (!engine) return ordering == CURAND_ORDERING_QUASI_DEFAULT;
  switch (ordering) {
  case CURAND_ORDERING_PSEUDO_BEST:
  case CURAND_ORDERING_PSEUDO_DEFAULT: return engine->lanes.standard;
  case CURAND_ORDERING_PSEUDO_LEGACY: return engine->lanes.legacy;
  case CURAND_ORDERING_PSEUDO_SEEDED: return engine->lanes.seeded;
  case CURAND_ORDERING_PSEUDO_DYNAMIC: return generator->is_on_host ? 0 : engine->lanes.dynamic;
  default: return 0;
  }
}

curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t order) {
  GENERATOR_BEGIN(generator);
  LIBRARY_REQUIRE(lane_count(generator, order), CURAND_STATUS_OUT_OF_RANGE,
                  "this generator does not have the ordering %d", order);
  generator->is_seeded &= generator->ordering == order;
  generator->ordering = order;
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator,
                                                       unsigned num_dimensions) {
  GENERATOR_BEGIN(generator);
  LIBRARY_REQUIRE(!generator->lanes.engine, CURAND_STATUS_TYPE_ERROR,
                  "a pseudorandom generator has no dimensions");
  LIBRARY_REQUIRE(num_dimensions >= 1 && num_dimensions <= SOBOL_DIMENSIONS,
                  CURAND_STATUS_OUT_OF_RANGE, "num_dimensions is %u, and must be from 1 to %d",
                  num_dimensions, SOBOL_DIMENSIONS);
  if (num_dimensions > SOBOL_EXACT_DIMENSIONS) sobol_warn_of_later_dimensions();
  generator->dimensions = num_dimensions;
  return CURAND_STATUS_SUCCESS;
}

Operand lanes_operand(Lanes lanes) {
  return (Operand){"generator", lanes.first, sizeof(uint32_t),
                   .use = lanes.first ? OPERAND_WRITTEN : OPERAND_UNUSED};
}

static void seed_on_device(const void *given) {
  const Generator *generator = given;
  Operand lanes = lanes_operand(generator->lanes);
  if (operands_use(&lanes, 1))
    lanes_seed(generator->lanes, generator->seed, generator->offset, generator->ordering);
}

/* Seeding waits, as it does in cuRAND, and so cannot be captured. */
curandStatus_t generator_prepare(Generator *generator) {
  Lanes *lanes = &generator->lanes;
  if (generator->is_seeded || !lanes->engine) return CURAND_STATUS_SUCCESS;
  if (free_lanes(generator)) return CURAND_STATUS_LAUNCH_FAILURE;
  lanes->count = lane_count(generator, generator->ordering);
  size_t bytes = lanes->count * lane_size(lanes->engine);
  if (generator->is_on_host) {
    lanes->first = emu_alloc(bytes);
    lanes_seed(*lanes, generator->seed, generator->offset, generator->ordering);
  } else {
    if (cudaMalloc((void **)&lanes->first, bytes)) return CURAND_STATUS_ALLOCATION_FAILED;
    if (library_run(generator->stream, seed_on_device, generator, sizeof *generator))
      return CURAND_STATUS_LAUNCH_FAILURE;
  }
  generator->cursor = lanes_cursor_at(*lanes, generator->offset);
  generator->is_seeded = true;
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
  GENERATOR_BEGIN(generator);
  generator->is_seeded = false;
  return generator_prepare(generator);
}
