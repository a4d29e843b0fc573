// Inputs and one-line summaries for the programs in this folder.
#pragma once
#include <cstdio>
#include <vector>

__host__ __device__ inline int scramble(int i, int range) {
  return int(i * 2654435761u >> 8) % range;
}

template <class T> void show(const char *label, const T *on_device, size_t count) {
  std::vector<unsigned char> bytes(count * sizeof(T));
  cudaError_t status = cudaMemcpy(bytes.data(), on_device, bytes.size(), cudaMemcpyDefault);
  unsigned hash = 0;
  for (unsigned char byte : bytes) hash = (hash ^ hash >> 15) * 31 + byte;
  printf("%-28s %6zu %08x %s\n", label, count, hash, cudaGetErrorName(status));
}

template <class T> T *unwritten(size_t count) {
  T *memory;
  cudaMalloc(&memory, count * sizeof(T));
  return memory;
}

template <class T> T *filled(size_t count, int range) {
  std::vector<T> values(count);
  for (size_t i = 0; i < count; i++) values[i] = T(scramble(i, range));
  T *copy = unwritten<T>(count);
  cudaMemcpy(copy, values.data(), count * sizeof(T), cudaMemcpyHostToDevice);
  return copy;
}
