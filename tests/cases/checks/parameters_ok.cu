// Correct code that comes close to the faults of parameters_bug.cu.
#include <cstdarg>
#include <cstdio>

struct Settings {
  int values[4];
};
__device__ __noinline__ int get(const int &value) { return value; }
__device__ __noinline__ void clear(int &value) { value = 0; }

// All threads see a __grid_constant__ parameter at one address. Others are each thread's own.
template <class T>
__global__ void constants(const __grid_constant__ T settings, __grid_constant__ const int n,
                          const __grid_constant__ int m, T own, int *out) {
  __shared__ const void *first;
  if (threadIdx.x == 0) first = &settings;
  __syncthreads();
  clear(own.values[threadIdx.x]);
  auto add = [&](int value) { return value + m; };
  out[threadIdx.x] = add(get(settings.values[threadIdx.x]) + get(n) + own.values[0] + (first == &settings));
}

__device__ double sum_list(const char *kinds, va_list arguments) {
  double sum = 0;
  for (; *kinds; kinds++)
    sum += *kinds == 'i'   ? va_arg(arguments, int)
           : *kinds == 'd' ? va_arg(arguments, double)
           : *kinds == 'p' ? *va_arg(arguments, const int *)
                           : va_arg(arguments, Settings).values[3];
  return sum;
}
__device__ double twice(const char *kinds, ...) {
  va_list arguments, again;
  va_start(arguments, kinds);
  va_copy(again, arguments);
  double sum = sum_list(kinds, arguments) + sum_list(kinds, again);
  va_end(again);
  va_end(arguments);
  return sum;
}
__device__ double (*through_pointer)(const char *, ...) = twice;

__global__ void variadic(Settings settings) {
  int local = 100;
  printf("%g %g %g\n", twice(""), twice("idisp", 'a', 0.5f, 2, settings, &local), through_pointer("di", 1.5, 2));
}

__device__ __noinline__ void put(int *before) { before[1] = 7; }
__global__ void near(int *out) { put(out - 1); }

int main() {
  int *out;
  cudaMallocManaged(&out, 2 * sizeof(int));
  Settings settings = {{1, 2, 3, 4}};
  constants<<<1, 2>>>(settings, 10, 100, settings, out);
  cudaDeviceSynchronize();
  printf("%d %d\n", out[0], out[1]);
  variadic<<<1, 1>>>(settings);
  near<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  printf("%d\n", out[0]);
  cudaFree(out);
}
