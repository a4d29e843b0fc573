// A GPU hands out memory as its last owner left it, and the emulator does not. None of that is a
// difference. An argument makes the kernel skip a store, which is one.
#include <cstdio>
#include <initializer_list>

constexpr int N = 64;

struct Entry {
  char key;  // padding follows
  int value, spare;
};

__global__ void soil(int *words) { words[threadIdx.x] = 0x5a5a5a00 + threadIdx.x; }

__global__ void fill_some(Entry *entries, int skipped) {
  if (threadIdx.x % 2 || threadIdx.x == skipped) return;
  entries[threadIdx.x].key = 'a';
  entries[threadIdx.x].value = threadIdx.x;
}

__global__ void copy_all(Entry *to, const Entry *from) { to[threadIdx.x] = from[threadIdx.x]; }

int main(int argc, char **) {
  int *keeper, *words;
  Entry *entries, *copies, first;
  cudaMalloc(&keeper, 4);  // keeps the page, which would otherwise be cleared
  cudaMalloc(&words, N * sizeof(Entry));
  soil<<<1, N * sizeof(Entry) / sizeof(int)>>>(words);
  cudaFree(words);
  cudaMalloc(&entries, N * sizeof(Entry));
  cudaMalloc(&copies, N * sizeof(Entry));
  fill_some<<<1, N>>>(entries, argc > 1 ? 10 : -1);
  copy_all<<<1, N>>>(copies, entries);
  cudaMemcpy(&first, copies + 2, sizeof first, cudaMemcpyDeviceToHost);
  printf("%c %d\n", first.key, first.value);
  for (void *memory : {(void *)keeper, (void *)entries, (void *)copies}) cudaFree(memory);
}
