// Correct ways to order accesses, none of which may be called a race.
#include <cstdio>

__device__ int lock, guarded, data[64], flag, relay, ticket, serving, tally, cells[256], sums[8], done;
__device__ unsigned long long widest;

__global__ void spinLock() {
  for (bool waiting = true; waiting;)
    if (atomicCAS(&lock, 0, 1) == 0) {
      __threadfence();
      guarded++;
      __threadfence();
      atomicExch(&lock, 0);
      waiting = false;
    }
}

// One thread takes the lock for its whole block; barriers carry the order to the others.
__global__ void lockForBlock() {
  if (threadIdx.x == 0) {
    while (atomicCAS(&lock, 0, 1)) {}
    __threadfence();
  }
  __syncthreads();
  data[threadIdx.x]++;
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    atomicExch(&lock, 0);
  }
}

__global__ void ticketLock() {
  int mine = atomicAdd(&ticket, 1);
  while (atomicAdd(&serving, 0) != mine) {}
  __threadfence();
  tally += mine;
  __threadfence();
  atomicAdd(&serving, 1);
}

// Block 0 tells block 1, which tells block 2.
__global__ void chain(int *out) {
  if (blockIdx.x == 0) {
    cells[0] = 17;
    __threadfence();
    atomicExch(&flag, 1);
  } else if (blockIdx.x == 1) {
    while (!atomicOr(&flag, 0)) {}
    __threadfence();
    atomicExch(&relay, 1);
  } else {
    while (!atomicOr(&relay, 0)) {}
    __threadfence();
    *out = cells[0];
  }
}

__global__ void blockScoped(int *out) {
  __shared__ int ready, value, count;
  if (threadIdx.x == 0) ready = count = 0;
  __syncthreads();
  atomicAdd_block(&count, 1);
  if (threadIdx.x == 40) {
    value = 5;
    __threadfence_block();
    atomicExch_block(&ready, 1);
  } else if (threadIdx.x == 0) {
    while (!atomicAdd_block(&ready, 0)) {}
    __threadfence_block();
    out[blockIdx.x] = value;
  }
}

__global__ void halfWarps(int *out) {
  __shared__ int slot[32];
  slot[threadIdx.x] = threadIdx.x;
  __syncwarp(threadIdx.x < 16 ? 0xffffu : 0xffff0000u);
  out[threadIdx.x] = slot[threadIdx.x ^ 8];
}

// NVIDIA's idiom: only the writers fence.
__global__ void lastBlock(int *out) {
  __shared__ bool last;
  if (threadIdx.x == 0) {
    sums[blockIdx.x] = blockIdx.x;
    __threadfence();
    last = atomicAdd(&done, 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (last && threadIdx.x < gridDim.x) atomicAdd(out, sums[threadIdx.x]);
}

// The guide's own compare-and-swap loop, with its first read made atomic.
__global__ void casLoop() {
  unsigned long long seen = atomicAdd(&widest, 0), expected;
  do seen = atomicCAS(&widest, expected = seen, max(seen, 3ULL * threadIdx.x));
  while (seen != expected);
}

__global__ void mixedWidths(int *out) {
  __shared__ union { char bytes[64]; short halves[32]; int4 wide[4]; } u;
  u.bytes[threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x < 32) u.halves[threadIdx.x] += 1;
  __syncthreads();
  if (threadIdx.x == 0) *out = u.wide[3].w;
}

template <class T> static long long fetch(T &symbol) {
  T value;
  cudaMemcpyFromSymbol(&value, symbol, sizeof value);
  return value;
}

static int take(int *out) {
  int value;
  cudaMemcpy(&value, out, sizeof value, cudaMemcpyDeviceToHost);
  cudaMemset(out, 0, sizeof value);
  return value;
}

int main() {
  int *out;
  cudaMalloc(&out, 256);
  spinLock<<<3, 40>>>();
  lockForBlock<<<5, 64>>>();
  ticketLock<<<3, 8>>>();
  casLoop<<<2, 33>>>();
  printf("%lld %lld %lld\n", fetch(guarded), fetch(tally), fetch(widest));
  chain<<<3, 1>>>(out);
  printf("%d\n", take(out));
  blockScoped<<<2, 64>>>(out);
  printf("%d\n", take(out));
  halfWarps<<<1, 32>>>(out);
  printf("%d\n", take(out));
  lastBlock<<<8, 32>>>(out);
  printf("%d\n", take(out));
  mixedWidths<<<1, 64>>>(out);
  printf("%x\n", take(out));
  cudaFree(out);
}
