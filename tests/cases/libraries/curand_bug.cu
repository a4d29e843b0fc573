// Mistakes around cuRAND's host API, each of which is reported at the call.
// flags: -lcurand
// says: this generator makes normal values in pairs, so n must be even
// says: cuemu's MT19937 follows the published algorithm, but its numbers are not a GPU's
// says: only the first 37 of cuemu's Sobol dimensions have a GPU's numbers
#include <cstdlib>
#include <curand.h>

static float *floats(size_t count) {
  float *array;
  cudaMalloc(&array, count * sizeof(float));
  return array;
}

__global__ void twice(float *values) {
  values[threadIdx.x] = 2; // <- stream-race
}

int main() {
  curandGenerator_t generator, host, other;
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  curandGenerateUniform(generator, floats(100), 100 * sizeof(float)); // <- global-oob
  curandGenerateUniformDouble(generator, (double *)floats(100), 100); // <- global-oob
  curandGenerateNormal(generator, floats(7), 7, 0, 1); // <- api-error

  curandCreateGeneratorHost(&host, CURAND_RNG_PSEUDO_DEFAULT);
  curandGenerateUniform(host, floats(8), 8); // <- device-pointer
  curandCreateGenerator(&other, CURAND_RNG_PSEUDO_MT19937); // <~ api-error
  curandCreateGenerator(&other, CURAND_RNG_QUASI_SOBOL32);
  curandSetQuasiRandomGeneratorDimensions(other, 38); // <~ api-error

  cudaStream_t first, second;
  cudaStreamCreate(&first), cudaStreamCreate(&second);
  float *shared = floats(32), *a = floats(32), *b = floats(32);
  curandSetStream(generator, first);
  curandGenerateUniform(generator, shared, 32); // <- stream-race
  twice<<<1, 32, 0, second>>>(shared);
  cudaDeviceSynchronize();
  // These two race for the generator's state.
  curandGenerateUniform(generator, a, 32); // <- stream-race
  curandSetStream(generator, second);
  curandGenerateUniform(generator, b, 32); // <- stream-race
  cudaDeviceSynchronize();

  curandGenerateUniform(host, (float *)malloc(8), 8); // <- global-oob
  curandGenerateNormal(generator, a + 1, 8, 0, 1); // <- misaligned
  cudaDeviceSynchronize();
}
