// The kernels of benchmarks/variety, which were written to time cuemu itself.
#include "../variety/launches.h"
#define GLOBAL
#include "../variety/kernels.h"
#include "../variety/fresh.h"
#include "harness.h"

#define AS_MEASUREMENT(name, columns, rows, layers, width, height, depth, n)                       \
  MEASURE(#name, name<<<dim3(columns, rows, layers), dim3(width, height, depth)>>>(keys, x, out, n));

int main(int argc, char **argv) {
  start(argc, argv, WORDS);
  LAUNCHES(AS_MEASUREMENT)
  free_arrays();
}
