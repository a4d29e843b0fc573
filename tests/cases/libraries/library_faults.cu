// Mistakes in the use of libcu++ and CUB are found at the lines that call them.
// needs: cuda/barrier
#include <cooperative_groups.h>
#include <cub/block/block_reduce.cuh>
#include <cuda/barrier>
#include <cuda/pipeline>
namespace cg = cooperative_groups;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

__device__ __align__(16) int in[64];
__device__ int out[64];

__global__ void barrier_not_waited_for() {
  __shared__ Barrier barrier;
  __shared__ __align__(16) int tile[64];
  if (threadIdx.x == 0) init(&barrier, 64);
  __syncthreads();
  cuda::memcpy_async(cg::this_thread_block(), tile, in, cuda::aligned_size_t<16>(sizeof tile), barrier); // <- shared-race
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x]; // <- shared-race
}

__global__ void pipeline_not_waited_for() {
  __shared__ int tile[64];
  auto pipeline = cuda::make_pipeline();
  pipeline.producer_acquire();
  cuda::memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], sizeof(int), pipeline); // <- shared-race
  pipeline.producer_commit();
  out[threadIdx.x] = tile[threadIdx.x]; // <- shared-race
}

__global__ void storage_reused() {
  using Reduce = cub::BlockReduce<int, 64>;
  __shared__ Reduce::TempStorage storage;
  int first = Reduce(storage).Sum(in[threadIdx.x]); // <- shared-race
  int second = Reduce(storage).Sum(int(threadIdx.x)); // <- shared-race
  if (threadIdx.x == 0) out[0] = first + second;
}

__global__ void scope_too_narrow() {
  cuda::atomic_ref<int, cuda::thread_scope_block>(out[0]).fetch_add(1); // <- global-race
}

__global__ void relaxed_flag() {
  cuda::atomic_ref<int, cuda::thread_scope_device> flag(in[0]);
  if (blockIdx.x == 0) {
    out[1] = 5; // <- global-race
    flag.store(1, cuda::memory_order_relaxed);
  } else {
    flag.wait(0, cuda::memory_order_relaxed);
    out[2] = out[1]; // <- global-race
  }
}

__global__ void one_short() {
  __shared__ Barrier barrier;
  if (threadIdx.x == 0) init(&barrier, blockDim.x + 1);
  __syncthreads();
  barrier.arrive_and_wait(); // <- deadlock
}

int main() {
  for (auto kernel : {barrier_not_waited_for, pipeline_not_waited_for, storage_reused}) kernel<<<1, 64>>>();
  scope_too_narrow<<<2, 1>>>();
  relaxed_flag<<<2, 1>>>();
  one_short<<<1, 64>>>();
  cudaDeviceSynchronize();
}
