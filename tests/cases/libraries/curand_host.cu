// cuRAND's host API: every generator whose numbers are the GPU's, with every distribution.
// The .out is an H200's.
// flags: -lcurand
#include <cstdio>
#include <cstring>
#include <curand.h>
#include <vector>

constexpr size_t MOST = 270001;
static void *device;
static curandGenerator_t generator;
static bool on_host;

template <class T, class Call> static std::vector<T> generate(size_t n, Call call) {
  std::vector<T> values(n);
  curandStatus_t status = call(on_host ? values.data() : (T *)device);
  if (status) return printf(" status=%d", status), std::vector<T>();
  if (!on_host) cudaMemcpy(values.data(), device, n * sizeof(T), cudaMemcpyDeviceToHost);
  return values;
}

template <class T> static void print_bits(const std::vector<T> &values) {
  unsigned hash = 0;
  for (size_t i = 0; i < values.size() * sizeof(T); i++)
    hash = (hash ^ ((const unsigned char *)values.data())[i]) * 16777619;
  printf(" %08x", hash);
}

// A GPU's sines and logarithms differ from the true values in the last bits.
template <class T> static void print_near(const std::vector<T> &values) {
  if (values.empty()) return;
  double sum = 0;
  for (size_t i = 0; i < values.size(); i++) sum += values[i] * (i % 7 + 1.0);
  const char *format = sizeof(T) == 4 ? " %.3f,%.3f,%.3f" : " %.9f,%.9f,%.9f";
  printf(format, (double)values[0], (double)values.back(), sum / values.size());
}

#define GENERATE(T, call, ...) generate<T>(n, [&](T *to) { return call(generator, to, __VA_ARGS__); })

static void step(char what, unsigned long long n) {
  curandStatus_t status = CURAND_STATUS_SUCCESS;
  switch (what) {
  case 's': status = curandSetPseudoRandomGeneratorSeed(generator, n); break;
  case 'o': status = curandSetGeneratorOffset(generator, n); break;
  case 'r': status = curandSetGeneratorOrdering(generator, (curandOrdering_t)n); break;
  case 'k': status = curandSetQuasiRandomGeneratorDimensions(generator, n); break;
  case 'g': status = curandGenerateSeeds(generator); break;
  case 'w': print_bits(GENERATE(unsigned, curandGenerate, n)); break;
  case 'W': print_bits(GENERATE(unsigned long long, curandGenerateLongLong, n)); break;
  case 'u': print_bits(GENERATE(float, curandGenerateUniform, n)); break;
  case 'U': print_bits(GENERATE(double, curandGenerateUniformDouble, n)); break;
  case 'n': print_near(GENERATE(float, curandGenerateNormal, n, 1, 2)); break;
  case 'N': print_near(GENERATE(double, curandGenerateNormalDouble, n, 1, 2)); break;
  case 'l': print_near(GENERATE(float, curandGenerateLogNormal, n, -1, 0.5f)); break;
  case 'L': print_near(GENERATE(double, curandGenerateLogNormalDouble, n, -1, 0.5)); break;
  case 'p': print_bits(GENERATE(unsigned, curandGeneratePoisson, n, 4.5)); break;
  case 'P': print_bits(GENERATE(unsigned, curandGeneratePoisson, n, 1234.5)); break;
  case 'q': print_near(GENERATE(unsigned, curandGeneratePoisson, n, 2500)); break;
  }
  if (status) printf(" %c=%d", what, status);
}

static void run(int type, bool host, const char *script) {
  on_host = host;
  (host ? curandCreateGeneratorHost : curandCreateGenerator)(&generator, (curandRngType_t)type);
  printf("%d %s %s:", type, host ? "host" : "device", script);
  char what;
  unsigned long long n;
  for (int used; sscanf(script, " %c%llu%n", &what, &n, &used) == 2; script += used) step(what, n);
  printf("\n");
  curandDestroyGenerator(generator);
}

int main(int argc, char **argv) {
  cudaMalloc(&device, MOST * sizeof(double));
  if (argc > 1) { // Scripts from standard input, to compare more of them with a GPU.
    char script[500];
    for (int type, host; scanf("%d %d %499[^\n]", &type, &host, script) == 3;) run(type, host, script);
    return cudaFree(device);
  }
  for (int type : {CURAND_RNG_PSEUDO_DEFAULT, CURAND_RNG_PSEUDO_PHILOX4_32_10, CURAND_RNG_PSEUDO_MRG32K3A}) {
    run(type, false, "w1 w270001 u7 U4099 w3 n6 N10 l4098 L6 u5 p4099 P33 q9 w5 q7 w0");
    run(type, false, "s18364758544493064720 o1099511627779 U3 n8 w9 s7 u9 s7 u9 o0 u9 g0 u3");
    run(type, false, "r103 s5 o3 w9001 n6 r100 w7 r102 w4099 r201 k2 W2 n3 N3 l1 w2");
    run(type, true, "s1234 o5 w4099 u3 U5 n6 N6 l2 L2 p9 q5");
  }
  for (int type : {CURAND_RNG_QUASI_DEFAULT, CURAND_RNG_QUASI_SOBOL64}) {
    run(type, false, "w5 W5 u7 U7 k3 u9 u10 n9 N9 l3 L3 o1000 k37 U3700 w74 W74 s1 r101 r201 k0 k20001");
    run(type, true, "k2 o7 u6 U6 w4 W4");
  }
  cudaFree(device);
}
