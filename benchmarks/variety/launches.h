/* How each of kernels.h and fresh.h is launched: blocks, threads and `n`. */
#include "../workloads/bench.h"

enum { WORDS = 1 << 23 };

#define LAUNCHES(ROW)                                                                              \
  ROW(grid_stride, 1024, 1, 1, 256, 1, 1, WORDS)                                                   \
  ROW(grey, 192, 192, 1, 16, 16, 1, 3072)                                                          \
  ROW(particles, 8192, 1, 1, 256, 1, 1, WORDS / 4)                                                 \
  ROW(plain_transpose, 125, 125, 1, 16, 16, 1, 2000)                                               \
  ROW(jacobi_8x8, 350, 350, 1, 8, 8, 1, 2800)                                                      \
  ROW(heat_3d, 25, 25, 25, 8, 8, 8, 200)                                                           \
  ROW(blur, 96, 96, 1, 16, 16, 1, 1536)                                                            \
  ROW(convolve, 32, 128, 1, 32, 8, 1, 1024)                                                        \
  ROW(life, 96, 96, 1, 16, 16, 1, 1536)                                                            \
  ROW(plain_matmul, 25, 25, 1, 16, 16, 1, 400)                                                     \
  ROW(register_matmul, 6, 6, 1, 256, 1, 1, 384)                                                    \
  ROW(row_sums, 16, 1, 1, 128, 1, 1, 4000)                                                         \
  ROW(sparse, 1024, 1, 1, 256, 1, 1, 65536)                                                        \
  ROW(dot_product, 128, 1, 1, 256, 1, 1, WORDS / 2)                                                \
  ROW(modulo_reduce, 8192, 1, 1, 256, 1, 1, WORDS / 4)                                             \
  ROW(doubling_scan, 8192, 1, 1, 512, 1, 1, 0)                                                     \
  ROW(softmax, 4096, 1, 1, 128, 1, 1, 1000)                                                        \
  ROW(global_counts, 4096, 1, 1, 256, 1, 1, WORDS / 8)                                             \
  ROW(one_counter, 8192, 1, 1, 256, 1, 1, WORDS / 4)                                               \
  ROW(bitonic_step, 16384, 1, 1, 256, 1, 1, 4)                                                     \
  ROW(rank_sort, 32, 1, 1, 256, 1, 1, 8192)                                                        \
  ROW(insertion_sort, 1024, 1, 1, 128, 1, 1, 15)                                                   \
  ROW(bisect, 2048, 1, 1, 256, 1, 1, 100000)                                                       \
  ROW(nearest_centre, 256, 1, 1, 256, 1, 1, 8)                                                     \
  ROW(mandelbrot, 64, 64, 1, 16, 16, 1, 1024)                                                      \
  ROW(options, 8192, 1, 1, 256, 1, 1, WORDS / 4)                                                   \
  ROW(fourier, 16, 1, 1, 128, 1, 1, 2048)                                                          \
  ROW(double_forces, 24, 1, 1, 128, 1, 1, 3072)                                                    \
  ROW(monte_carlo, 256, 1, 1, 256, 1, 1, 400)                                                      \
  FRESH_LAUNCHES(ROW)

#define FRESH_LAUNCHES(ROW)                                                                        \
  ROW(hadamard, 8192, 1, 1, 256, 1, 1, 0)                                                          \
  ROW(edit_distance, 4096, 1, 1, 32, 1, 1, 0)                                                      \
  ROW(rotate_image, 128, 128, 1, 16, 16, 1, 2048)                                                  \
  ROW(common_divisor, 2048, 1, 1, 256, 1, 1, 0)                                                    \
  ROW(checksums, 1024, 1, 1, 256, 1, 1, 16)                                                        \
  ROW(median_filter, 96, 96, 1, 16, 16, 1, 1536)                                                   \
  ROW(random_walk, 2048, 1, 1, 256, 1, 1, 100000)                                                  \
  ROW(tridiagonal, 1024, 1, 1, 128, 1, 1, 32)

typedef struct {
  const char *name;
  unsigned blocks[3], threads[3];
  int n;
} Launch;

#define AS_LAUNCH(name, x, y, z, width, height, depth, n)                                          \
  {#name, {x, y, z}, {width, height, depth}, n},
static const Launch launches[] = {LAUNCHES(AS_LAUNCH)};
enum { LAUNCH_COUNT = sizeof launches / sizeof *launches };

/* With no arguments, all are. */
static inline int is_wanted(const Launch *launch, int argc, char **argv) {
  for (int i = 1; i < argc; i++)
    if (strcmp(argv[i], launch->name) == 0) return 1;
  return argc == 1;
}
