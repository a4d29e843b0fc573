// Faults that go through the parameters of a kernel or a function.
// says: write to a __grid_constant__ parameter
#include <cstdarg>

struct Settings {
  int values[4];
};
__device__ __noinline__ void clear(const int &value) { const_cast<int &>(value) = 0; } // <- global-oob
__device__ __noinline__ void reset(const int &value) { const_cast<int &>(value) = 0; } // <- global-oob

__global__ void constants(const __grid_constant__ Settings settings, const __grid_constant__ int n,
                          const __grid_constant__ int m) {
  const_cast<Settings &>(settings).values[1] = 1; // <- global-oob
  clear(settings.values[2]);
  const_cast<int &>(n)++; // <- global-oob
  reset(m);
}

__device__ int second(int first, ...) {
  va_list arguments;
  va_start(arguments, first);
  int sum = va_arg(arguments, int);
  sum += va_arg(arguments, int); // <- local-oob
  va_end(arguments);
  return sum;
}
__global__ void too_few(int *out) { *out = second(1, 2); }

__device__ __noinline__ void put(char *at) { *at = 1; } // <- global-oob
__device__ __noinline__ void put_next(char *at) { put(at + 1); }
__global__ void far(char *from, long distance) { put_next(from + distance); }

int main() {
  char *a, *b;
  cudaMalloc(&a, 64);
  cudaMalloc(&b, 64);
  constants<<<1, 1>>>(Settings{}, 1, 2);
  too_few<<<1, 1>>>((int *)a);
  far<<<1, 1>>>(a, b - a);
  cudaFree(a);
  cudaFree(b);
}
