/* The tables that the host API makes for the device API. */
#include "libraries/common/call.h"
#include "libraries/rand/sobol.h"
#include <math.h>
#include <stdlib.h>

/* One allocation holds a distribution and all that it points to. curand_discrete reads the first
 * three parts, so they are laid out as it expects. It does not use the members named `unused`. */
typedef struct {
  struct {
    const void *unused_self, *columns, *unused_columns;
    double deviation, mean;
    curandMethod_t method;
  } head;
  struct {
    const void *histogram, *unused_histogram;
    uint32_t first, count, unused;
  } columns;
  struct {
    const double *bounds, *unused_bounds;
    const uint32_t *aliases, *unused_aliases;
    uint32_t unused;
  } histogram;
  AliasTable table;
} DeviceDistribution;

static void describe_poisson(DeviceDistribution *image, const DeviceDistribution *device,
                             double mean) {
  AliasTable *table = poisson_alias_table(mean);
  image->head.method = table ? CURAND_M2 : CURAND_DISCRETE_GAUSS;
  image->head.mean = mean;
  image->head.deviation = sqrt(mean);
  if (!table) return;
  image->table = *table;
  image->head.columns = &device->columns;
  image->columns.histogram = &device->histogram;
  image->columns.first = table->first;
  image->columns.count = table->count;
  image->histogram.bounds = device->table.bounds;
  image->histogram.aliases = device->table.aliases;
  free(table);
}

curandStatus_t
curandCreatePoissonDistribution(double lambda,
                                curandDiscreteDistribution_t *discrete_distribution) {
  LIBRARY_SCOPE(__func__);
  LIBRARY_REQUIRE(discrete_distribution, CURAND_STATUS_NOT_INITIALIZED,
                  "'discrete_distribution' is null");
  TRY(poisson_check_mean(lambda));
  DeviceDistribution *device;
  if (cudaMalloc((void **)&device, sizeof *device)) return CURAND_STATUS_ALLOCATION_FAILED;
  DeviceDistribution *image = emu_alloc(sizeof *image);
  describe_poisson(image, device, lambda);
  /* Waiting lets kernels in any stream use it. */
  bool has_failed = cudaMemcpy(device, image, sizeof *image, cudaMemcpyHostToDevice) ||
                    cudaStreamSynchronize(NULL);
  free(image);
  *discrete_distribution = (curandDiscreteDistribution_t)device;
  return has_failed ? CURAND_STATUS_PREEXISTING_FAILURE : CURAND_STATUS_SUCCESS;
}

curandStatus_t curandDestroyDistribution(curandDiscreteDistribution_t discrete_distribution) {
  LIBRARY_SCOPE(__func__);
  LIBRARY_REQUIRE(discrete_distribution, CURAND_STATUS_NOT_INITIALIZED,
                  "'discrete_distribution' is null");
  return cudaFree(discrete_distribution) ? CURAND_STATUS_NOT_INITIALIZED : CURAND_STATUS_SUCCESS;
}

static curandStatus_t check_set(const void *vectors, curandDirectionVectorSet_t set,
                                curandDirectionVectorSet_t plain) {
  if (set == plain + 1) library_unsupported("scrambled Sobol sequences");
  LIBRARY_REQUIRE(set == plain, CURAND_STATUS_OUT_OF_RANGE,
                  "%d is not a set of vectors of this width", set);
  LIBRARY_REQUIRE(vectors, CURAND_STATUS_OUT_OF_RANGE, "'vectors' is null");
  sobol_warn_of_later_dimensions();
  return CURAND_STATUS_SUCCESS;
}

static curandDirectionVectors32_t *short_vectors;

static void shorten_vectors(void) {
  curandDirectionVectors64_t *vectors = sobol_directions(SOBOL_DIMENSIONS);
  short_vectors = emu_alloc(SOBOL_DIMENSIONS * sizeof *short_vectors);
  for (size_t dimension = 0; dimension < SOBOL_DIMENSIONS; dimension++)
    for (size_t bit = 0; bit < 32; bit++)
      short_vectors[dimension][bit] = vectors[dimension][bit] >> 32;
}

curandStatus_t curandGetDirectionVectors32(curandDirectionVectors32_t **vectors,
                                           curandDirectionVectorSet_t set) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  LIBRARY_SCOPE(__func__);
  TRY(check_set((const void *)vectors, set, CURAND_DIRECTION_VECTORS_32_JOEKUO6));
  pthread_once(&once, shorten_vectors);
  *vectors = short_vectors;
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandGetDirectionVectors64(curandDirectionVectors64_t **vectors,
                                           curandDirectionVectorSet_t set) {
  LIBRARY_SCOPE(__func__);
  TRY(check_set((const void *)vectors, set, CURAND_DIRECTION_VECTORS_64_JOEKUO6));
  *vectors = sobol_directions(SOBOL_DIMENSIONS);
  return CURAND_STATUS_SUCCESS;
}
