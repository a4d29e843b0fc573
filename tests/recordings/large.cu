// A buffer of 1 GB, in which the last launch changes one word. An argument spoils that word.
#include <cstdio>

constexpr size_t WORDS = size_t(1) << 28, SPACING = 1 << 22;

__global__ void mark(unsigned *words) { words[threadIdx.x * SPACING] = threadIdx.x; }

__global__ void finish(unsigned *words, unsigned value) { words[WORDS - 1] = value; }

int main(int argc, char **) {
  unsigned *words;
  cudaMalloc(&words, WORDS * sizeof *words);
  cudaMemset(words, 7, WORDS * sizeof *words);
  mark<<<1, WORDS / SPACING>>>(words);
  finish<<<1, 1>>>(words, argc);
  printf("%s\n", cudaGetErrorName(cudaFree(words)));
}
