// Each argument is one thread's script of atomics, in steps of three characters: an operation, a
// word and a value. The program prints what each thread found, and what the words hold at the end.
// The first argument says whether the threads are blocks, or the lanes of one block.
#include <cstdio>
#include <cstring>
#include <cuda/atomic>

struct Scripts {
  char text[4][32];
};

__global__ void follow(Scripts scripts, int *words, int *found) {
  int me = blockIdx.x + threadIdx.x;
  for (const char *step = scripts.text[me]; *step; step += 3) {
    int *word = &words[step[1] - '0'], value = step[2] - '0', old = 0;
    switch (*step) {
    case 'a': atomicAdd(word, value); break;
    case 'b': __syncthreads(); break;
    case 'm': atomicMax(word, value); break;
    case 'f': old = atomicAdd(word, value); break;
    case 'x': old = atomicExch(word, value); break;
    case 'c': old = atomicCAS(word, 0, value); break;
    case 'l':
      old = cuda::atomic_ref<int, cuda::thread_scope_device>(*word).load(cuda::memory_order_relaxed);
      break;
    case 'w':
      do old = atomicAdd(word, 0);
      while (old < value);
      break;
    case 't':
      while (atomicCAS(word, 0, value) != 0) {}
      break;
    }
    found[me] = found[me] * 32 + old;
    __threadfence();
  }
}

int main(int count, char **arguments) {
  Scripts scripts = {};
  int threads = count - 2, *cells;
  for (int i = 0; i < threads; i++) strcpy(scripts.text[i], arguments[i + 2]);
  cudaMallocManaged(&cells, 6 * sizeof(int));
  memset(cells, 0, 6 * sizeof(int));
  bool as_blocks = strcmp(arguments[1], "blocks") == 0;
  follow<<<as_blocks ? threads : 1, as_blocks ? 1 : threads>>>(scripts, cells, cells + 2);
  cudaDeviceSynchronize();
  for (int i = 0; i < 2 + threads; i++) printf("%d ", cells[i]);
  cudaFree(cells);
}
