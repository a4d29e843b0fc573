// Kernels for test_memory_model.py, which names one on the command line.
#include <cooperative_groups.h>
#include <cstdlib>
#include <string>
namespace cg = cooperative_groups;

__device__ int lock, data, flag, sink;
enum Acquire { NO_FENCE, BLOCK_FENCE, FENCE };

__device__ __noinline__ void take(int *word, Acquire how) {
  while (atomicCAS(word, 0, 1) != 0) {}
  if (how == BLOCK_FENCE) __threadfence_block();
  if (how == FENCE) __threadfence();
}

__global__ void locked(unsigned careless, Acquire how) {
  take(&lock, blockIdx.x == careless ? how : FENCE);
  data += 1;
  __threadfence();
  atomicExch(&lock, 0);
}

// One thread takes the lock for its block, and the others do the work and run the release fence.
__global__ void locked_by_block() {
  if (threadIdx.x == 0) take(&lock, FENCE);
  __syncthreads();
  if (threadIdx.x == 1) data += 1, __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) atomicExch(&lock, 0);
}

// The winner is the first by definition, and so needs no acquire.
__global__ void elected() {
  if (atomicCAS(&lock, 0, 1) == 0) {
    data = 5;
    __threadfence();
    atomicExch(&lock, 2);
  }
  while (atomicAdd(&lock, 0) != 2) {}
  __threadfence();
  atomicAdd(&sink, data);
}

// The relaxed read sees the release, and the acquire sees a later store by a third thread.
__global__ void acquire_pattern() {
  int seen = 0;
  if (blockIdx.x == 0) {
    data = 5;
    asm volatile("st.release.gpu.s32 [%0], 1;" ::"l"(&flag) : "memory");
  } else if (blockIdx.x == 1) {
    while (!seen) asm volatile("ld.relaxed.gpu.s32 %0, [%1];" : "=r"(seen) : "l"(&flag) : "memory");
    atomicExch(&lock, 1);
    while (seen != 2) asm volatile("ld.acquire.gpu.s32 %0, [%1];" : "=r"(seen) : "l"(&flag) : "memory");
    sink = data;
  } else {
    while (!atomicAdd(&lock, 0)) {}
    asm volatile("st.relaxed.gpu.s32 [%0], 2;" ::"l"(&flag) : "memory");
  }
}

__global__ void numbered_barriers(int other) {
  if (threadIdx.x < 32) asm volatile("bar.sync 1;" ::: "memory");
  else asm volatile("bar.sync %0;" ::"r"(other) : "memory");
}

__global__ void block_syncs() {
  if (threadIdx.x < 32) cg::this_thread_block().sync();
  else cg::sync(cg::this_thread_block());
}

__global__ void grid_syncs() {
  if (threadIdx.x < 32) cg::this_grid().sync();
  else cg::this_grid().sync();
}

__global__ void grid_rounds(int *cells, bool syncs_twice) {
  for (int round = 0; round < 2; round++) {
    int theirs = cells[1 - blockIdx.x];
    cg::this_grid().sync();
    cells[blockIdx.x] = theirs + 1;
    if (syncs_twice) cg::this_grid().sync();
  }
}

__global__ void one_block_syncs() {
  if (blockIdx.x == 0) cg::this_grid().sync();
}

__global__ void skipped_barrier() {
  for (unsigned stride = 32; stride; stride /= 2)
    if (threadIdx.x < stride) __syncthreads();
}

__global__ void count(int *counter, bool system) {
  system ? atomicAdd_system(counter, 1) : atomicAdd(counter, 1);
}

__global__ void tell_host(int *cells, bool system) {
  cells[1] = 5;
  system ? __threadfence_system() : __threadfence();
  atomicExch_system(cells, 1);
}

int main(int, char **argv) {
  std::string name = argv[1];
  int a = atoi(argv[2]), b = atoi(argv[3]), *cells;
  cudaMallocManaged(&cells, 2 * sizeof *cells);
  cells[0] = 0;
  if (name == "locked") locked<<<2, 1>>>(a, (Acquire)b);
  if (name == "locked_by_block") locked_by_block<<<3, 2>>>();
  if (name == "elected") elected<<<3, 2>>>();
  if (name == "acquire_pattern") acquire_pattern<<<3, 1>>>();
  if (name == "numbered_barriers") numbered_barriers<<<1, 64>>>(a);
  if (name == "block_syncs") block_syncs<<<1, 64>>>();
  if (name == "grid_syncs") cudaLaunchCooperativeKernel((void *)grid_syncs, 2, 64, nullptr);
  void *arguments[] = {&cells, &a};
  if (name == "grid_rounds") cudaLaunchCooperativeKernel((void *)grid_rounds, 2, 1, arguments);
  if (name == "one_block_syncs") cudaLaunchCooperativeKernel((void *)one_block_syncs, 2, 1, nullptr);
  if (name == "skipped_barrier") skipped_barrier<<<1, 64>>>();
  if (name == "count") {
    count<<<2, 2>>>(cells, a);
    while (__atomic_load_n(cells, __ATOMIC_RELAXED) < 4) {}
  }
  if (name == "tell_host") {
    tell_host<<<1, 1>>>(cells, a);
    while (!__atomic_load_n(cells, __ATOMIC_ACQUIRE)) {}
    cells[1]++;
  }
  cudaDeviceSynchronize();
  cudaFree(cells);
}
