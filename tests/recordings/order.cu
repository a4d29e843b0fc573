// C++ leaves open in which order a call's arguments are evaluated. GCC begins with the last and
// clang with the first, so the two sides allocate and launch in different orders.
// An argument spoils one launch (0), or leaves one out (1).
#include <cstdio>
#include <cstdlib>

constexpr int N = 32;

__global__ void add(int *to, const int *from) { to[threadIdx.x] += from[threadIdx.x]; }

template <class T> __global__ void square(T *out, T value, const T *error) { *out = value * value + *error; }

template <class T> T *filled(T value) {
  T *memory;
  cudaMallocManaged(&memory, N * sizeof(T));
  for (int i = 0; i < N; i++) memory[i] = value;
  return memory;
}

template <class T> T squared(T value, T error = 0) {
  T *out = filled(T(0)), *errors = filled(error);
  square<<<1, 1>>>(out, value, errors);
  cudaDeviceSynchronize();
  T result = *out;
  cudaFree(out);
  cudaFree(errors);
  return result;
}

void add_and_free(int *to, int *from) {
  add<<<1, N>>>(to, from);
  cudaFree(to);
  cudaFree(from);
}

int main(int argc, char **argv) {
  int spoiled = argc > 1 ? atoi(argv[1]) : -1;
  add_and_free(filled(1), filled(2));
  printf("%d %d %.1f\n", squared(3), squared(4, int(spoiled == 0)), spoiled == 1 ? 25 : squared(5.0));
  // An error that is waiting to be fetched must outlast the recorder's own calls.
  cudaSetDevice(99);
  squared(short(7));
  printf("%s\n", cudaGetErrorName(cudaGetLastError()));
}
