// The tables that cuRAND's host API makes for its device API. With them, a kernel must get the
// numbers that the host API gives. The .out is an H200's.
// flags: -lcurand
// needs: curand_kernel.h
// slow: yes
#include <cstdio>
#include <curand_kernel.h>

constexpr int N = 64, DIMENSION = 36;

__global__ void poisson(unsigned *values, curandDiscreteDistribution_t table) {
  curandState state;
  curand_init(7, threadIdx.x, 0, &state);
  values[threadIdx.x] = curand_discrete(&state, table);
}

template <class State, class Word> __global__ void sobol(Word *values, Word *directions) {
  State state;
  curand_init(directions, threadIdx.x, &state);
  values[threadIdx.x] = curand(&state);
}

template <class Word> static int count_equal(const Word *a, const Word *b) {
  int equal = 0;
  cudaDeviceSynchronize();
  for (int i = 0; i < N; i++) equal += a[i] == b[i];
  return equal;
}

template <class State, class Word, class Generate>
static void compare_sobol(curandRngType_t type, const Word *directions, Generate generate) {
  static Word wanted[(DIMENSION + 1) * N];
  Word *values;
  curandGenerator_t generator;
  cudaMallocManaged(&values, (N + 64) * sizeof(Word));
  cudaMemcpy(values + N, directions, 8 * sizeof(Word) * sizeof(Word), cudaMemcpyDefault);
  sobol<State><<<1, N>>>(values, values + N);
  curandCreateGeneratorHost(&generator, type);
  curandSetQuasiRandomGeneratorDimensions(generator, DIMENSION + 1);
  generate(generator, wanted, (DIMENSION + 1) * N);
  printf("Sobol: %d\n", count_equal(values, wanted + DIMENSION * N));
  curandDestroyGenerator(generator);
  cudaFree(values);
}

int main() {
  unsigned *values, wanted[N];
  cudaMallocManaged(&values, sizeof wanted);
  for (double mean : {0.5, 1000.0}) {
    curandGenerator_t generator;
    curandDiscreteDistribution_t table;
    curandCreatePoissonDistribution(mean, &table);
    poisson<<<1, N>>>(values, table);
    curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_XORWOW);
    curandSetPseudoRandomGeneratorSeed(generator, 7);
    curandGeneratePoisson(generator, wanted, N, mean);
    printf("Poisson: %d\n", count_equal(values, wanted));
    curandDestroyGenerator(generator);
    curandDestroyDistribution(table);
  }
  cudaFree(values);

  curandDirectionVectors32_t *narrow;
  curandDirectionVectors64_t *wide;
  curandGetDirectionVectors32(&narrow, CURAND_DIRECTION_VECTORS_32_JOEKUO6);
  curandGetDirectionVectors64(&wide, CURAND_DIRECTION_VECTORS_64_JOEKUO6);
  compare_sobol<curandStateSobol32>(CURAND_RNG_QUASI_SOBOL32, narrow[DIMENSION], curandGenerate);
  compare_sobol<curandStateSobol64>(CURAND_RNG_QUASI_SOBOL64, wide[DIMENSION], curandGenerateLongLong);
}
