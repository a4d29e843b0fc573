// What cuRAND returns for bad arguments, and how it behaves in a capture. The .out is an H200's.
// flags: -lcurand
#include <cstdio>
#include <curand.h>

static int checked;
#define EXPECT(wanted, call)                                                                       \
  if (int got = (checked++, call); got != wanted) printf("%s gave %d\n", #call, got)

static curandGenerator_t generator;
static float *values;
static cudaStream_t stream;
static cudaGraph_t graph;

static void without_a_generator() {
  int value;
  curandDiscreteDistribution_t table;
  curandDirectionVectors32_t *vectors;
  EXPECT(CURAND_STATUS_TYPE_ERROR, curandCreateGenerator(&generator, (curandRngType_t)7));
  EXPECT(CURAND_STATUS_TYPE_ERROR, curandCreateGeneratorHost(&generator, (curandRngType_t)7));
  EXPECT(CURAND_STATUS_NOT_INITIALIZED, curandCreateGenerator(nullptr, CURAND_RNG_PSEUDO_DEFAULT));
  EXPECT(CURAND_STATUS_NOT_INITIALIZED, curandDestroyGenerator(nullptr));
  EXPECT(CURAND_STATUS_NOT_INITIALIZED, curandGenerate(nullptr, (unsigned *)values, 4));
  EXPECT(CURAND_STATUS_NOT_INITIALIZED, curandSetStream(nullptr, stream));
  EXPECT(CURAND_STATUS_NOT_INITIALIZED, curandSetPseudoRandomGeneratorSeed(nullptr, 1));
  EXPECT(CURAND_STATUS_NOT_INITIALIZED, curandSetGeneratorOffset(nullptr, 1));
  EXPECT(CURAND_STATUS_NOT_INITIALIZED, curandGenerateSeeds(nullptr));
  EXPECT(10400, (curandGetVersion(&value), value));
  EXPECT(4, (curandGetProperty(MINOR_VERSION, &value), value));
  EXPECT(CURAND_STATUS_OUT_OF_RANGE, curandGetProperty((libraryPropertyType)7, &value));
  EXPECT(CURAND_STATUS_OUT_OF_RANGE, curandCreatePoissonDistribution(0, &table));
  EXPECT(CURAND_STATUS_OUT_OF_RANGE, curandCreatePoissonDistribution(400001, &table));
  EXPECT(CURAND_STATUS_NOT_INITIALIZED, curandCreatePoissonDistribution(4, nullptr));
  EXPECT(CURAND_STATUS_NOT_INITIALIZED, curandDestroyDistribution(nullptr));
  EXPECT(CURAND_STATUS_OUT_OF_RANGE, curandGetDirectionVectors32(&vectors, CURAND_DIRECTION_VECTORS_64_JOEKUO6));
}

static void with_a_generator() {
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  EXPECT(CURAND_STATUS_SUCCESS, curandGenerateUniform(generator, nullptr, 0));
  EXPECT(CURAND_STATUS_SUCCESS, curandGenerateNormal(generator, values, 4, 0, -1));
  EXPECT(CURAND_STATUS_OUT_OF_RANGE, curandGeneratePoisson(generator, (unsigned *)values, 4, 0));
  EXPECT(CURAND_STATUS_OUT_OF_RANGE, curandGeneratePoisson(generator, (unsigned *)values, 4, 400001));
  curandDestroyGenerator(generator);
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10);
  EXPECT(CURAND_STATUS_SUCCESS, curandGenerateNormal(generator, values + 1, 40, 0, 1));
  curandDestroyGenerator(generator);
  EXPECT(cudaSuccess, cudaGetLastError());
}

static void begin_capture() { cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal); }
static void expect_broken_capture() {
  EXPECT(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(stream, &graph));
}

static void in_captures() {
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  curandSetStream(generator, stream);

  cudaGraphExec_t executable;
  curandGenerateUniform(generator, values, 3);
  begin_capture();
  EXPECT(CURAND_STATUS_SUCCESS, curandGenerateUniform(generator, values, 3));
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph);
  for (int round = 0; round < 2; round++) {
    cudaGraphLaunch(executable, stream);
    cudaStreamSynchronize(stream);
    printf("%g %g %g\n", values[0], values[1], values[2]);
  }

  begin_capture();
  curandSetPseudoRandomGeneratorSeed(generator, 5);
  EXPECT(CURAND_STATUS_LAUNCH_FAILURE, curandGenerateUniform(generator, values, 3));
  expect_broken_capture();
  curandDestroyGenerator(generator);

  // These come last, since on a GPU they leave cuRAND unusable.
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  curandSetStream(generator, stream);
  begin_capture();
  EXPECT(CURAND_STATUS_ALLOCATION_FAILED, curandGenerateUniform(generator, values, 3));
  expect_broken_capture();
  begin_capture();
  EXPECT(CURAND_STATUS_INITIALIZATION_FAILED, curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT));
  expect_broken_capture();
}

int main() {
  cudaMallocManaged(&values, 1024);
  cudaStreamCreate(&stream);
  without_a_generator(), with_a_generator(), in_captures();
  printf("%d results compared\n", checked);
  cudaFree(values);
}
