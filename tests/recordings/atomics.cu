// Correct uses of atomics whose results depend on their order, and one whose result does not.
// An argument spoils the launch with that number.
#include <cstdio>
#include <cstdlib>

constexpr int BLOCKS = 8, THREADS = 64, N = BLOCKS * THREADS;

struct Memory {
  int last, next, head, lock, counts[8];
};

__device__ int me() { return N - 1 - (blockIdx.x * blockDim.x + threadIdx.x); }

__global__ void count(Memory *memory, int step) { atomicAdd(&memory->counts[me() % 8], step); }

__global__ void exchange(Memory *memory, int base) { atomicExch(&memory->last, base + me()); }

__global__ void reserve(int *starts, Memory *memory) {
  starts[me()] = atomicAdd(&memory->next, 1 + me() % 5);
}

__global__ void push(int *links, Memory *memory) { links[me()] = atomicExch(&memory->head, me() + 1); }

__global__ void insert(int *slots, int base) {
  for (int at = me() * 7 % 64 * 16; atomicCAS(&slots[at % (2 * N)], 0, base + me()); at++) {}
}

__global__ void sum_in_shared(float *sums, float scale) {
  __shared__ float sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, scale * ((me() % 2 ? 3e3f : -3e3f) + 0.37f * (me() % 7)));
  __syncthreads();
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

__global__ void announce(Memory *memory) {
  if (threadIdx.x == 0) printf("block %d has ticket %d\n", blockIdx.x, atomicAdd(&memory->lock, 1));
}

template <class T> T *zeros(int count) {
  T *memory;
  cudaMalloc(&memory, count * sizeof(T));
  cudaMemset(memory, 0, count * sizeof(T));
  return memory;
}

int main(int argc, char **argv) {
  int spoiled = argc > 1 ? atoi(argv[1]) : -1;
  Memory *memory = zeros<Memory>(1);
  int *starts = zeros<int>(N), *links = zeros<int>(N), *slots = zeros<int>(2 * N);
  float *sums = zeros<float>(BLOCKS);
  count<<<BLOCKS, THREADS>>>(memory, spoiled == 0 ? 2 : 1);
  exchange<<<BLOCKS, THREADS>>>(memory, spoiled == 1 ? N : 0);
  reserve<<<BLOCKS, THREADS>>>(starts, memory);
  push<<<BLOCKS, THREADS>>>(links, memory);
  insert<<<BLOCKS, THREADS>>>(slots, spoiled == 4 ? 2 : 1);
  sum_in_shared<<<BLOCKS, THREADS>>>(sums, spoiled == 5 ? 2 : 1);
  announce<<<BLOCKS, THREADS>>>(memory);
  cudaDeviceSynchronize();
  return cudaDeviceReset();
}
