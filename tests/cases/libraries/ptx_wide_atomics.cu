// Atomics of 128 bits never show half of one value with half of another.
#include <cstdio>

__device__ __align__(16) unsigned long long pair[2];
__device__ unsigned torn;

__global__ void count() {
  unsigned long long low, high, seen_low, seen_high;
  asm volatile("{ .reg .b128 v; ld.relaxed.gpu.b128 v, [%2]; mov.b128 {%0, %1}, v; }"
               : "=l"(seen_low), "=l"(seen_high) : "l"(pair) : "memory");
  do {
    low = seen_low, high = seen_high;
    if (high != 3 * low) atomicAdd(&torn, 1);
    asm volatile("{ .reg .b128 old, fresh; mov.b128 old, {%3, %4}; mov.b128 fresh, {%5, %6};"
                 "atom.cas.relaxed.gpu.b128 old, [%2], old, fresh; mov.b128 {%0, %1}, old; }"
                 : "=l"(seen_low), "=l"(seen_high) : "l"(pair), "l"(low), "l"(high), "l"(low + 1), "l"(high + 3) : "memory");
  } while (seen_low != low);
}

__global__ void show() { printf("%llu %llu, torn %u\n", pair[0], pair[1], torn); }

int main() {
  count<<<5, 40>>>();
  show<<<1, 1>>>();
  cudaDeviceSynchronize();
}
