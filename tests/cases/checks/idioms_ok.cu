// Ways to synchronise that GPUs honour, and that must give no error.
#include <cstdio>

enum { BLOCKS = 4, THREADS = 48 };
__device__ double total;
__device__ int table[64], lock, guarded[2], next_ticket, arrived, parts[BLOCKS * THREADS], sum;
__device__ volatile int serving;

__device__ void add(double *target, double value) {
  unsigned long long seen = *(unsigned long long *)target, expected;
  do {
    expected = seen;
    seen = atomicCAS((unsigned long long *)target, expected,
                     __double_as_longlong(__longlong_as_double(expected) + value));
  } while (seen != expected);
}

__global__ void compareAndSwap() {
  add(&total, 0.5);
  int expected;
  do expected = table[threadIdx.x % 2];
  while (atomicCAS(&table[threadIdx.x % 2], expected, expected + 1) != expected);
}

__global__ void testThenSet() {
  do
    while (*(volatile int *)&lock) {}
  while (atomicCAS(&lock, 0, 1));
  __threadfence();
  guarded[0]++;
  __threadfence();
  atomicExch(&lock, 0);
}

__global__ void ticketLock() {
  int ticket = atomicAdd(&next_ticket, 1);
  while (serving != ticket) {}
  __threadfence();
  guarded[1]++;
  __threadfence();
  serving = serving + 1;
}

// Every thread fences for itself, and one signals for all.
__global__ void lastBlock() {
  __shared__ bool is_last;
  parts[blockIdx.x * THREADS + threadIdx.x] = 1;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicAdd(&arrived, 1) == BLOCKS - 1;
  __syncthreads();
  for (int i = 0; is_last && i < BLOCKS; i++) atomicAdd(&sum, parts[i * THREADS + threadIdx.x]);
}

// The middle block passes on what it has heard, with no fence of its own.
__global__ void handOn() {
  while (atomicAdd(&table[2 + blockIdx.x], 0) < (blockIdx.x > 0)) {}
  if (blockIdx.x == 0) table[10] = 1, __threadfence();
  if (blockIdx.x == 2) table[1] += table[10];
  atomicExch(&table[3 + blockIdx.x], 1);
}

union Pair { unsigned long long bits; int parts[2]; };
__device__ Pair pair;

__global__ void compareAndSwapUnion() {
  Pair seen = pair, expected, next;
  do {
    next = expected = seen;
    next.parts[1]++;
    seen.bits = atomicCAS(&pair.bits, expected.bits, next.bits);
  } while (seen.bits != expected.bits);
}

// Neither needs more alignment than a float.
__global__ void unalignedOnPurpose(int at) {
  struct Four { float parts[4]; };
  __shared__ float tile[8];
  float4 wide = {};
  memcpy(&tile[at], &wide, sizeof wide);
  Four four = *(Four *)&tile[at];
  sum += four.parts[0];
}

__global__ void show() { printf("%g %d %d %d %d\n", total, table[1], guarded[0], guarded[1], sum); }

int main() {
  compareAndSwap<<<BLOCKS, THREADS>>>();
  testThenSet<<<BLOCKS, 4>>>();
  ticketLock<<<BLOCKS, 4>>>();
  lastBlock<<<BLOCKS, THREADS>>>();
  handOn<<<3, 1>>>();
  compareAndSwapUnion<<<BLOCKS, 4>>>();
  unalignedOnPurpose<<<1, 1>>>(1);
  show<<<1, 1>>>();
  cudaDeviceSynchronize();
}
