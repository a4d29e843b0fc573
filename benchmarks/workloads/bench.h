/* Input generation, timing and reporting shared by every benchmark (C and C++).
 *
 * Environment:
 *   BENCH_REPEAT     number of timed launches; the fastest is reported (default 3)
 *   BENCH_NO_WARMUP  if set, skip the untimed first launch
 *   BENCH_TRACE      if set, print each timed launch's wall and CPU time to stderr
 */
#ifndef BENCH_H
#define BENCH_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Upper bounds on SIZE that keep every index within an int. */
#define BENCH_MAX_LENGTH (1 << 28)
#define BENCH_MAX_SIDE (1 << 14)

#define CUDA_CHECK(call)                                                                           \
  do {                                                                                             \
    cudaError_t error_ = (call);                                                                   \
    if (error_ != cudaSuccess) {                                                                   \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(error_));              \
      exit(1);                                                                                     \
    }                                                                                              \
  } while (0)

/* ---- Arguments and memory ---- */

/* Parses a positive multiple of `step` no larger than `max`, or exits. */
static inline int bench_parse(const char *what, const char *text, int step, int max) {
  char *end;
  long value = strtol(text, &end, 10);
  if (*end != '\0' || value < step || value > max || value % step != 0) {
    fprintf(stderr, "%s must be a positive multiple of %d, at most %d\n", what, step, max);
    exit(2);
  }
  return (int)value;
}

static inline int bench_size(int argc, char **argv, int step, int max) {
  if (argc != 2) {
    fprintf(stderr, "usage: %s SIZE\n", argv[0]);
    exit(2);
  }
  return bench_parse("SIZE", argv[1], step, max);
}

static inline void *bench_alloc(size_t bytes) {
  void *memory = malloc(bytes);
  if (!memory) {
    fprintf(stderr, "cannot allocate %zu bytes\n", bytes);
    exit(1);
  }
  return memory;
}

/* ---- Inputs ---- */

/* A pseudo-random word that depends only on the seed and the index. */
static inline uint32_t bench_random(uint32_t seed, size_t index) {
  uint64_t x = ((uint64_t)seed << 32 | index) * 0x9e3779b97f4a7c15ull;
  x = (x ^ x >> 32) * 0x9e3779b97f4a7c15ull;
  return (uint32_t)(x >> 32);
}

/* Both fills give whole numbers from 0 to `mask`, so float arithmetic on them stays exact. */
static inline void bench_fill_uint(unsigned *data, size_t count, uint32_t seed, uint32_t mask) {
  for (size_t i = 0; i < count; i++) data[i] = bench_random(seed, i) & mask;
}

static inline void bench_fill_float(float *data, size_t count, uint32_t seed, uint32_t mask) {
  for (size_t i = 0; i < count; i++) data[i] = (float)(bench_random(seed, i) & mask);
}

/* ---- Checksums ---- */

/* An order-sensitive hash of `count` 32-bit words. */
static inline uint64_t bench_checksum(const void *data, size_t count) {
  uint64_t hash = 0;
  for (size_t i = 0; i < count; i++) {
    uint32_t word;
    memcpy(&word, (const char *)data + 4 * i, 4);
    hash = hash * 0x100000001b3ull + word + 1;
  }
  return hash;
}

/* For inexact results: a position-weighted sum of magnitudes, rounded to four significant
 * digits. Zero if that sum is zero or not finite. */
static inline uint64_t bench_checksum_coarse(const float *data, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; i++)
    sum += (data[i] < 0 ? -data[i] : data[i]) * (double)(i % 7 + 1);
  if (!(sum > 0 && sum < 1e300)) return 0;
  while (sum >= 10000) sum /= 10;
  while (sum < 1000) sum *= 10;
  return (uint64_t)(sum + 0.5);
}

/* ---- Timing ----
 *
 *   bench_timer timer = bench_timer_new();
 *   while (bench_more(&timer)) {
 *       (restore anything the kernel overwrites)
 *       bench_start(&timer);
 *       (launch and synchronise)
 *       bench_stop(&timer);
 *   }
 *   bench_report(name, size, &timer, checksum);
 */

typedef struct {
  int launch; /* -1 during the warm-up, then 0 to repeats - 1 */
  int repeats;
  double wall_start, cpu_start, best;
} bench_timer;

static inline double bench_clock(clockid_t id) {
  struct timespec now;
  clock_gettime(id, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline bench_timer bench_timer_new(void) {
  const char *repeat = getenv("BENCH_REPEAT");
  bench_timer timer = {0, 3, 0, 0, 0};
  if (repeat) timer.repeats = bench_parse("BENCH_REPEAT", repeat, 1, 1000000);
  if (!getenv("BENCH_NO_WARMUP")) timer.launch = -1;
  return timer;
}

static inline int bench_more(const bench_timer *timer) { return timer->launch < timer->repeats; }

static inline void bench_start(bench_timer *timer) {
  timer->cpu_start = bench_clock(CLOCK_PROCESS_CPUTIME_ID);
  timer->wall_start = bench_clock(CLOCK_MONOTONIC);
}

static inline void bench_stop(bench_timer *timer) {
  double wall = bench_clock(CLOCK_MONOTONIC) - timer->wall_start;
  double cpu = bench_clock(CLOCK_PROCESS_CPUTIME_ID) - timer->cpu_start;
  int launch = timer->launch++;
  if (launch < 0) return;
  if (launch == 0 || wall < timer->best) timer->best = wall;
  if (getenv("BENCH_TRACE")) fprintf(stderr, "launch=%d wall=%.6f cpu=%.6f\n", launch, wall, cpu);
}

static inline void bench_report(const char *name, int size, const bench_timer *timer,
                                uint64_t checksum) {
  printf("%s size=%d seconds=%.6f checksum=%llu\n", name, size, timer->best,
         (unsigned long long)checksum);
}

#endif
