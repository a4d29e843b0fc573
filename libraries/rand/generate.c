/* The calls that fill an array with random numbers. */
#include "libraries/common/host_operand.h"
#include "libraries/rand/generator.h"
#include "libraries/rand/sobol.h"
#include <math.h>
#include <stdlib.h>

typedef struct {
  Generator generator; /* as it was before the call */
  Distribution distribution;
  void *output;
  size_t count;
} Request;

static void fill(const Request *request, size_t count) {
  const Generator *generator = &request->generator;
  Distribution distribution = request->distribution;
  AliasTable *table =
      distribution.law == LAW_POISSON ? poisson_alias_table(distribution.mean) : NULL;
  distribution.table = table;
  if (generator->lanes.engine)
    lanes_fill(generator->lanes, generator->cursor, &distribution, request->output, count);
  else
    sobol_fill((SobolRange){generator->quasi_bits, generator->dimensions, generator->offset},
               &distribution, request->output, count);
  free(table);
}

/* A GPU stores such a pair with one instruction. */
static bool comes_in_pairs(const Generator *generator, const Distribution *distribution) {
  return generator->lanes.engine && rand_turn_length(generator->lanes.engine, distribution) == 2;
}

static void fill_on_device(const void *given) {
  const Request *request = given;
  const Distribution *distribution = &request->distribution;
  const char *count_name = distribution->law <= LAW_UNIFORM ? "num" : "n";
  Operand operands[] = {
      {"outputPtr", request->output, distribution->size, OPERAND_WRITTEN,
       .axes = {{count_name, (int64_t)smaller(request->count, INT64_MAX), NULL, 1}},
       .alignment = distribution->size << comes_in_pairs(&request->generator, distribution),
       .if_on_host =
           "pass memory from cudaMalloc, or make the generator with curandCreateGeneratorHost"},
      lanes_operand(request->generator.lanes)};
  if (operands_use(operands, COUNT_OF(operands))) fill(request, request->count);
}

static curandStatus_t check_request(const Generator *generator, const Distribution *distribution,
                                    size_t count) {
  if (distribution->law == LAW_BITS) {
    bool is_long = generator->quasi_bits == 64;
    LIBRARY_REQUIRE(is_long == (distribution->size == 8), CURAND_STATUS_TYPE_ERROR,
                    "this generator gives %s bits at a time", is_long ? "64" : "32");
  }
  if (distribution->law == LAW_POISSON) {
    TRY(poisson_check_mean(distribution->mean));
    if (generator->quasi_bits) library_unsupported("Poisson values from a quasirandom generator");
  }
  LIBRARY_REQUIRE(count % generator->dimensions == 0, CURAND_STATUS_LENGTH_NOT_MULTIPLE,
                  "%zu values are not a multiple of the generator's %u dimensions", count,
                  generator->dimensions);
  LIBRARY_REQUIRE(
      count % 2 == 0 || !comes_in_pairs(generator, distribution), CURAND_STATUS_LENGTH_NOT_MULTIPLE,
      "n is %zu, but this generator makes normal values in pairs, so n must be even", count);
  return CURAND_STATUS_SUCCESS;
}

static curandStatus_t generate(const char *name, Generator *generator, void *output, size_t count,
                               Distribution distribution) {
  LIBRARY_SCOPE(name);
  library_expect_work();
  TRY(generator_check(generator));
  TRY(check_request(generator, &distribution, count));
  TRY(generator_prepare(generator));
  Request request = {*generator, distribution, output, count};
  if (generator->is_on_host)
    fill(&request, host_output_room(output, count, distribution.size));
  else if (library_submit(generator->stream, fill_on_device, &request, sizeof request))
    return CURAND_STATUS_LAUNCH_FAILURE;
  generator->offset += generator->lanes.engine ? lanes_advance(generator->lanes, &generator->cursor,
                                                               &distribution, count)
                                               : count / generator->dimensions;
  return CURAND_STATUS_SUCCESS;
}

#define GENERATE(count, which, ...)                                                                \
  generate(__func__, generator, outputPtr, count,                                                  \
           (Distribution){which, .size = sizeof *outputPtr, __VA_ARGS__})

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned *outputPtr, size_t num) {
  return GENERATE(num, LAW_BITS);
}

curandStatus_t curandGenerateLongLong(curandGenerator_t generator, unsigned long long *outputPtr,
                                      size_t num) {
  return GENERATE(num, LAW_BITS);
}

curandStatus_t curandGenerateUniform(curandGenerator_t generator, float *outputPtr, size_t num) {
  return GENERATE(num, LAW_UNIFORM);
}

curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double *outputPtr,
                                           size_t num) {
  return GENERATE(num, LAW_UNIFORM);
}

curandStatus_t curandGenerateNormal(curandGenerator_t generator, float *outputPtr, size_t n,
                                    float mean, float stddev) {
  return GENERATE(n, LAW_NORMAL, mean, stddev);
}

curandStatus_t curandGenerateNormalDouble(curandGenerator_t generator, double *outputPtr, size_t n,
                                          double mean, double stddev) {
  return GENERATE(n, LAW_NORMAL, mean, stddev);
}

curandStatus_t curandGenerateLogNormal(curandGenerator_t generator, float *outputPtr, size_t n,
                                       float mean, float stddev) {
  return GENERATE(n, LAW_LOG_NORMAL, mean, stddev);
}

curandStatus_t curandGenerateLogNormalDouble(curandGenerator_t generator, double *outputPtr,
                                             size_t n, double mean, double stddev) {
  return GENERATE(n, LAW_LOG_NORMAL, mean, stddev);
}

curandStatus_t curandGeneratePoisson(curandGenerator_t generator, unsigned *outputPtr, size_t n,
                                     double lambda) {
  return GENERATE(n, LAW_POISSON, lambda, sqrt(lambda));
}
