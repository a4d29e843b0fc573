/* Times pieces of work with events, as a user would, and prints "name<TAB>microseconds" for each.
 *
 *   PROGRAM [REPEATS [PREFIX...]]
 *
 * Each piece runs once untimed, and then REPEATS times (default 1), of which the median counts.
 * With 0 it only runs once, for a profiler. The same source runs on a GPU and under --gpu-time. */
#include "../workloads/bench.h"
#include <algorithm>
#include <string>
#include <vector>

static int repeats = 1;
static std::vector<std::string> prefixes;
/* `x` and `y` hold numbers from 0 to 255, and `keys` random bits. `out` starts as zeros. */
static float *x, *y, *out;
static unsigned *keys;

static void free_arrays() {
  for (void *array : {(void *)x, (void *)y, (void *)out, (void *)keys}) CUDA_CHECK(cudaFree(array));
}

static void start(int argc, char **argv, size_t words) {
  if (argc > 1) repeats = atoi(argv[1]);
  for (int i = 2; i < argc; i++) prefixes.push_back(argv[i]);
  size_t bytes = words * sizeof(float);
  float *host = (float *)bench_alloc(bytes);
  for (float **array : {&x, &y}) {
    CUDA_CHECK(cudaMalloc(array, bytes));
    bench_fill_float(host, words, array == &x ? 1 : 2, 255);
    CUDA_CHECK(cudaMemcpy(*array, host, bytes, cudaMemcpyHostToDevice));
  }
  CUDA_CHECK(cudaMalloc(&keys, bytes));
  bench_fill_uint((unsigned *)host, words, 3, ~0U);
  CUDA_CHECK(cudaMemcpy(keys, host, bytes, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMalloc(&out, bytes));
  CUDA_CHECK(cudaMemset(out, 0, bytes));
  free(host);
}

static bool is_wanted(const std::string &name) {
  for (const std::string &prefix : prefixes)
    if (name.compare(0, prefix.size(), prefix) == 0) return true;
  return prefixes.empty();
}

template <class Work> static void measure(const std::string &name, Work work) {
  if (!is_wanted(name)) return;
  cudaEvent_t before, after;
  CUDA_CHECK(cudaEventCreate(&before));
  CUDA_CHECK(cudaEventCreate(&after));
  work();
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
  std::vector<float> times(repeats);
  for (float &time : times) {
    cudaEventRecord(before);
    work();
    cudaEventRecord(after);
    CUDA_CHECK(cudaEventSynchronize(after));
    CUDA_CHECK(cudaEventElapsedTime(&time, before, after));
  }
  std::sort(times.begin(), times.end());
  printf("%s\t%.2f\n", name.c_str(), repeats ? 1000 * times[repeats / 2] : 0);
  fflush(stdout);
  CUDA_CHECK(cudaEventDestroy(before));
  CUDA_CHECK(cudaEventDestroy(after));
}

#define MEASURE(name, ...) measure(name, [&] { __VA_ARGS__; })

static inline std::string named(const char *name, long number) {
  return name + std::to_string(number);
}
