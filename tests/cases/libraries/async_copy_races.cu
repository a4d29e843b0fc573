// Tiles that are used while their asynchronous copies may still be under way.
#include <cooperative_groups/memcpy_async.h>
#include <cuda_pipeline.h>
namespace cg = cooperative_groups;

__device__ int in[128], out[64];

__global__ void own_read_without_wait() {
  __shared__ int tile[64];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], 4); // <- shared-race
  __pipeline_commit();
  out[threadIdx.x] = tile[threadIdx.x]; // <- shared-race
  __pipeline_wait_prior(0);
}

__global__ void barrier_instead_of_wait() {
  __shared__ int tile[64];
  cg::memcpy_async(cg::this_thread_block(), tile, in, sizeof tile); // <- shared-race
  __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x]; // <- shared-race
}

__global__ void barrier_before_wait() {
  __shared__ int tile[64];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], 4); // <- shared-race
  __pipeline_commit();
  __syncthreads();
  __pipeline_wait_prior(0);
  out[threadIdx.x] = tile[(threadIdx.x + 63) % 64]; // <- shared-race
}

__global__ void wait_for_too_few_groups() {
  __shared__ int tiles[2][64];
  __pipeline_memcpy_async(&tiles[0][threadIdx.x], &in[threadIdx.x], 4);
  __pipeline_commit();
  __pipeline_memcpy_async(&tiles[1][threadIdx.x], &in[64 + threadIdx.x], 4); // <- shared-race
  __pipeline_commit();
  __pipeline_wait_prior(1);
  __syncthreads();
  int first = tiles[0][63 - threadIdx.x];
  out[threadIdx.x] = first + tiles[1][threadIdx.x]; // <- shared-race
}

__global__ void wait_without_commit() {
  __shared__ int tile[64];
  unsigned to = __cvta_generic_to_shared(&tile[threadIdx.x]);
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(to), "l"(in)); // <- shared-race
  asm volatile("cp.async.wait_group 0;");
  tile[threadIdx.x] = 1; // <- shared-race
}

__global__ void arrive_without_wait() {
  __shared__ int tile[64];
  __shared__ __mbarrier_t barrier;
  if (threadIdx.x == 0) __mbarrier_init(&barrier, 64);
  __syncthreads();
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], 4); // <- shared-race
  __pipeline_arrive_on(&barrier);
  __mbarrier_arrive(&barrier);
  __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x]; // <- shared-race
}

int main() {
  for (auto kernel : {own_read_without_wait, barrier_instead_of_wait, barrier_before_wait,
                      wait_for_too_few_groups, wait_without_commit, arrive_without_wait})
    kernel<<<1, 64>>>();
  cudaDeviceSynchronize();
}
