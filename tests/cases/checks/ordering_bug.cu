// Synchronisation that is nearly enough.
#include <cstdio>

__device__ int lock[4], value[12], flag[4], sink[512];

__global__ void lockWithoutFences() {
  while (atomicCAS(&lock[0], 0, 1)) {}
  value[0]++;  // <- global-race
  atomicExch(&lock[0], 0);
}

__global__ void fenceTooNarrow() {
  if (blockIdx.x == 0) {
    value[1] = 1;  // <- global-race
    __threadfence_block();
    atomicExch(&flag[0], 1);
  } else {
    while (!atomicAdd(&flag[0], 0)) {}
    __threadfence();
    sink[0] = value[1];  // <- global-race
  }
}

__global__ void atomicTooNarrow() {
  atomicAdd_block(&value[2], 1);  // <- global-race
}

__global__ void writeAfterFence() {
  if (blockIdx.x == 0) {
    __threadfence();
    value[3] = 1;  // <- global-race
    atomicExch(&flag[1], 1);
  } else {
    while (!atomicAdd(&flag[1], 0)) {}
    __threadfence();
    sink[1] = value[3];  // <- global-race
  }
}

__global__ void differentLocks() {
  int *mine = &lock[1 + blockIdx.x];
  while (atomicCAS(mine, 0, 1)) {}
  __threadfence();
  value[4]++;  // <- global-race
  __threadfence();
  atomicExch(mine, 0);
}

__global__ void atomicAgainstPlain() {
  if (threadIdx.x == 0) sink[2] = value[5];  // <- global-race
  else atomicAdd(&value[5], 1);  // <- global-race
}

__global__ void shuffleOrdersNothing() {
  __shared__ int slot[32];
  slot[threadIdx.x] = threadIdx.x;  // <- shared-race
  int other = __shfl_xor_sync(~0u, threadIdx.x, 1);
  sink[threadIdx.x] = slot[other];  // <- shared-race
}

__global__ void syncwarpAcrossWarps() {
  __shared__ int slot[64];
  slot[threadIdx.x] = 0;
  __syncthreads();
  slot[threadIdx.x] = threadIdx.x;  // <- shared-race
  __syncwarp();
  sink[threadIdx.x] = slot[threadIdx.x ^ 32];  // <- shared-race
}

// Only the first of many readers is not ordered before the write.
__global__ void oneReaderLeftOut() {
  __shared__ int cell;
  if (threadIdx.x == 0) cell = 1;
  __syncthreads();
  if (threadIdx.x == 0) sink[0] = cell;  // <- shared-race
  if (threadIdx.x >= 32) sink[threadIdx.x] = cell;
  __syncwarp();
  if (threadIdx.x == 63) cell = 2;  // <- shared-race
}

__global__ void oneByteInCommon() {
  __shared__ int word;
  if (threadIdx.x == 0) word = 1;  // <- shared-race
  if (threadIdx.x == 1) ((char *)&word)[3] = 2;  // <- shared-race
}

__global__ void volatileIsNotAtomic() {
  *(volatile int *)&value[6] += 1;  // <- global-race
}

__global__ void fencedCounter() {
  __threadfence();
  *(volatile int *)&value[7] += 1;  // <- global-race
}

__global__ void volatileOutsideTheLock() {
  volatile int *data = &value[11];
  if (blockIdx.x == 1) {
    *data = 1;  // <- global-race
    return;
  }
  while (atomicCAS(&lock[3], 0, 1)) {}
  __threadfence();
  *data = 2;  // <- global-race
  __threadfence();
  atomicExch(&lock[3], 0);
}

__global__ void fenceIsNoBarrier() {
  __shared__ volatile int slot[64];
  slot[threadIdx.x] = 0;
  __syncthreads();
  slot[threadIdx.x] = threadIdx.x;  // <- shared-race
  __threadfence_block();
  sink[threadIdx.x] = slot[threadIdx.x ^ 32];  // <- shared-race
}

__global__ void countsButNeverLooks() {
  if (blockIdx.x == 0) value[10] = 1;  // <- global-race
  __threadfence();
  atomicAdd(&flag[2], 1);
  __threadfence();
  if (blockIdx.x == 1) sink[0] = value[10];  // <- global-race
}

__global__ void readGuardsAtomic() {
  if (value[9] < (int)threadIdx.x)  // <- global-race
    atomicMax(&value[9], threadIdx.x);  // <- global-race
}

__global__ void readsOfAFinishedBlock() {
  if (blockIdx.x < 299) sink[blockIdx.x] = value[8];  // <- global-race
  else value[8] = 1;  // <- global-race
}

int main() {
  lockWithoutFences<<<2, 1>>>();
  fenceTooNarrow<<<2, 1>>>();
  atomicTooNarrow<<<2, 4>>>();
  writeAfterFence<<<2, 1>>>();
  differentLocks<<<2, 1>>>();
  atomicAgainstPlain<<<1, 8>>>();
  shuffleOrdersNothing<<<1, 32>>>();
  syncwarpAcrossWarps<<<1, 64>>>();
  oneReaderLeftOut<<<1, 64>>>();
  oneByteInCommon<<<1, 2>>>();
  volatileIsNotAtomic<<<2, 1>>>();
  fencedCounter<<<2, 1>>>();
  volatileOutsideTheLock<<<2, 1>>>();
  fenceIsNoBarrier<<<1, 64>>>();
  countsButNeverLooks<<<2, 1>>>();
  readGuardsAtomic<<<1, 8>>>();
  readsOfAFinishedBlock<<<300, 1>>>();
}
